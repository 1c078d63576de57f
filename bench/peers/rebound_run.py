"""Time so many of REBOUND's leapfrog steps of 0.001, with direct sums, on a table of bodies."""

import csv
import json
import sys
import time
from pathlib import Path

import rebound


def main() -> None:
    simulation = rebound.Simulation()
    for row in csv.DictReader(Path(sys.argv[1]).read_text().splitlines()):
        simulation.add(**{name: float(value) for name, value in row.items() if name != "id"})
    simulation.integrator = "leapfrog"
    simulation.dt = 1e-3
    start = time.perf_counter()
    simulation.steps(int(sys.argv[2]))
    print(json.dumps({"version": rebound.__version__, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main()

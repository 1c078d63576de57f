"""Time FINUFFT's six transforms of type 3 from a box's dipoles to a grid of directions.

The plan is made beforehand, and the projections are left out. Prints JSON: the fastest setting
whose measured error is within the tolerance.
"""

import argparse
import json
from functools import partial
from importlib.metadata import version
from itertools import product

import finufft
import numpy as np

from peers.dipoles import box_facets, random_dipoles, relative, sphere_frames
from peers.timing import timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", type=float, nargs=3, required=True)
    parser.add_argument("--cell", type=float, required=True)
    parser.add_argument("--steps", type=int, nargs=2, required=True)
    parser.add_argument("--tolerance", type=float, required=True)
    given = parser.parse_args()

    centres, u, v = box_facets(given.sides, given.cell)
    angles = np.linspace(0, 180, given.steps[0] + 1), np.linspace(0, 360, given.steps[1] + 1)
    waves = 2 * np.pi * sphere_frames(*angles)[0]
    strengths = np.ascontiguousarray(np.hstack(random_dipoles(u, v)).T, np.complex64)
    sample = slice(None, None, len(waves) // 100)
    exact = strengths @ np.exp(1j * centres @ waves[sample].T)
    runs = []
    for factor, upsampling in product([10, 3, 1, 0.3], [1.25, 2.0]):
        eps = factor * given.tolerance
        plan = finufft.Plan(3, 3, 6, eps, 1, "complex64", upsampfac=upsampling)
        plan.setpts(*[np.ascontiguousarray(each, np.float32) for each in (*centres.T, *waves.T)])
        seconds, found = timed(partial(plan.execute, strengths), 5)
        runs.append({"seconds": seconds, "error": relative(found[:, sample], exact)})
    best = min((run for run in runs if run["error"] <= given.tolerance), key=lambda r: r["seconds"])
    pairs = len(centres) * len(waves)
    print(json.dumps(best | {"version": version("finufft"), "pairs": pairs}))


if __name__ == "__main__":
    main()

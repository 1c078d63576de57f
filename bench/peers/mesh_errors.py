"""Print the L1 error of a plotfile, which yt reads, or of Athena++'s cells."""

import itertools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import yt


def read(path: str) -> tuple[float, Any, Any, Any]:
    """The time, and each leaf's centre, side and first field."""
    if path.endswith(".bin"):
        rows = np.fromfile(path).reshape(-1, 5).T
        return 0.05, rows[:3], rows[3], rows[4]
    plot = yt.load(path)
    leaves = plot.all_data()
    field = next(each for each in plot.field_list if each[1] in ("rho", "q", "phi"))
    centres = np.array([leaves["index", axis].d for axis in "xyz"[: plot.dimensionality]])
    return float(plot.current_time), centres, leaves["index", "dx"].d, leaves[field].d


def sedov(table: str, time: float) -> Callable[[Any], Any]:
    rows = np.loadtxt(table, delimiter=",", skiprows=1)
    radius = (time**2 / 0.8510719) ** 0.2
    return lambda x: np.interp(
        np.linalg.norm(x, axis=0) / radius, rows[:, 0], 6 * rows[:, 2], right=1
    )


def swirl(time: float) -> Callable[[Any], Any]:
    def flow(x: Any) -> Any:
        once, twice = np.sin(np.pi * x) ** 2, np.sin(2 * np.pi * x)
        return np.array([-once[0] * twice[1], once[1] * twice[0]])

    def height(x: Any) -> Any:
        step = -2 / np.pi * np.sin(np.pi * time / 2) / 100
        for _ in range(100):
            a = flow(x)
            b = flow(x + step / 2 * a)
            c = flow(x + step / 2 * b)
            x = x + step / 6 * (a + 2 * b + 2 * c + flow(x + step * c))
        return 1 + np.exp(-100 * ((x[0] - 0.5) ** 2 + (x[1] - 0.75) ** 2))

    return height


def main(problem: str, path: str, more: str) -> None:
    yt.set_log_level("error")
    time, centres, sides, values = read(path)
    exact = sedov(more, time) if problem == "blast" else swirl(time)
    nodes, weights = np.polynomial.legendre.leggauss(4 if problem == "blast" else int(more))
    mean = sum(
        np.prod(weights[list(at)] / 2) * exact(centres + np.outer(nodes[list(at)] / 2, sides))
        for at in itertools.product(range(len(nodes)), repeat=len(centres))
    )
    print(np.average(abs(values - mean), weights=sides ** len(centres)))


if __name__ == "__main__":
    main(*sys.argv[1:])

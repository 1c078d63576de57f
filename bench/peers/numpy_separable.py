"""Time a separable fit of 5040² cells in NumPy: two products and the sum of squares.

Prints JSON. Making the orthonormal polynomials, once for both axes, is timed apart.
"""

import json
from functools import partial
from typing import Any

import numpy as np

from peers.timing import timed

SIDE = 5040


def polynomials(degree: int) -> Any:
    """Lanczos's steps, each made orthogonal to all before it twice."""
    nodes = np.linspace(-1, 1, SIDE)
    rows = np.full((degree + 1, SIDE), SIDE**-0.5)
    for k in range(1, degree + 1):
        row = nodes * rows[k - 1]
        for _ in range(2):
            row -= rows[:k] @ row @ rows[:k]
        rows[k] = row / np.linalg.norm(row)
    return rows


def rmse(z: Any, basis: Any, x_first: bool) -> float:
    coefficients = basis @ (z @ basis.T) if x_first else basis @ z @ basis.T
    return float(np.sqrt((np.vdot(z, z) - np.vdot(coefficients, coefficients)) / z.size))


def main() -> None:
    z = np.random.default_rng(0).standard_normal((SIDE, SIDE))
    found: dict[str, Any] = {"peer": f"NumPy {np.__version__}"}
    for degree in (3, 40, 500):
        making, basis = timed(partial(polynomials, degree), 3)
        found["peer"] += f"; {making:.4f} s more for the polynomials of degree {degree}"
        runs = [timed(partial(rmse, z, basis, x_first), 5)[0] for x_first in (True, False)]
        found[f"terrain/grid-{degree:03}"] = min(runs)
    print(json.dumps(found))


if __name__ == "__main__":
    main()

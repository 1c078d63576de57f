"""Time FMM3D's Maxwell product from the dipoles on a plate to a plane four wavelengths above it.

Prints JSON: the loosest setting whose measured error is within the tolerance.
"""

import argparse
import json
import time
from importlib.metadata import version

import fmm3dpy
import numpy as np

from peers.dipoles import box_facets, random_dipoles, relative


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=float, required=True)
    parser.add_argument("--count", type=float, required=True)
    parser.add_argument("--tolerance", type=float, required=True)
    given = parser.parse_args()

    side = given.side
    centres, u, v = box_facets([side, side, 2], np.sqrt(side * (2 * side + 8) / given.count))
    x, y = np.meshgrid(*2 * [np.linspace(-side, side, int(np.ceil(np.sqrt(given.count))))])
    targets = np.array([x.ravel(), y.ravel(), np.full(x.size, 5.0)])
    p, m = random_dipoles(u, v)
    k = 2 * np.pi
    # The charges' term is left out, which spares the peer a part of the work.
    job = {"zk": k, "sources": centres.T, "h_current": m.T, "e_current": p.T, "ifE": 1}
    sample = slice(None, None, x.size // 100)
    gaps = targets.T[sample, None] - centres
    distance = np.linalg.norm(gaps, axis=2, keepdims=True)
    g = np.exp(1j * k * distance) / (4 * np.pi * distance)
    exact = (g * (p + (1j * k - 1 / distance) * np.cross(gaps, m) / distance)).sum(axis=1).T
    for eps in given.tolerance * np.array([100, 10, 1, 0.1]):
        start = time.perf_counter()
        found = fmm3dpy.emfmm3d(eps=eps, targets=targets, **job).E
        seconds = time.perf_counter() - start
        if (error := relative(found.reshape(3, -1)[:, sample], exact)) <= given.tolerance:
            break
    pairs = len(centres) * x.size
    result = {"version": version("fmm3dpy"), "seconds": seconds, "error": error, "pairs": pairs}
    print(json.dumps(result))


if __name__ == "__main__":
    main()

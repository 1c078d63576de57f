"""Time one Helmholtz product of FMM3D on a unit sphere, from dipoles to normal derivatives.

Each triangle is one point, so this is less than a boundary-element product, which also integrates
its near field. Prints JSON: the fastest setting whose measured error is within the tolerance.
"""

import argparse
import json
import time
from importlib.metadata import version

import fmm3dpy
import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, required=True)
    parser.add_argument("--wavenumber", type=float, required=True)
    parser.add_argument("--tolerance", type=float, required=True)
    arguments = parser.parse_args()

    index = np.arange(arguments.points)
    z = 1 - (2 * index + 1) / arguments.points
    ring = np.sqrt(1 - z * z) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * index)
    points = np.array([ring.real, ring.imag, z])
    k = arguments.wavenumber
    dipoles = points * np.exp(1j * k * z)
    sample = index[:: arguments.points // 200]
    direct = fmm3dpy.h3ddir(zk=k, sources=points, dipvec=dipoles, targets=points[:, sample], pgt=2)
    exact = (direct.gradtarg * points[:, sample]).sum(axis=0)

    for eps in arguments.tolerance * np.array([100, 10, 1, 0.1]):
        start = time.perf_counter()
        fast = fmm3dpy.hfmm3d(eps=eps, zk=k, sources=points, dipvec=dipoles, pg=2)
        seconds = time.perf_counter() - start
        got = (fast.grad * points).sum(axis=0)[sample]
        error = float(np.linalg.norm(got - exact) / np.linalg.norm(exact))
        if error <= arguments.tolerance:
            break
    print(
        json.dumps({"version": version("fmm3dpy"), "eps": eps, "seconds": seconds, "error": error})
    )


if __name__ == "__main__":
    main()

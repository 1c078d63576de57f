"""Time a tree code's accelerations on a table of bodies, at several settings, and print JSON.

Each time is the best of three, tree included. The error is the 99th percentile of a sample.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

Settings = dict[str, Callable[[], Any]]


def sample_of(count: int) -> Any:
    """Telar's sample, where there are 100,000 bodies."""
    return np.arange(0, count, count * 97 // 100_000)


def exact_pulls(positions: Any, masses: Any) -> Any:
    pulls = []
    for index in sample_of(len(masses)):
        d = positions - positions[index]
        squared = np.einsum("ij,ij->i", d, d)
        squared[index] = 1
        pulls.append(masses / (squared * np.sqrt(squared)) @ d)
    return np.array(pulls)


def percentile(pulls: Any, exact: Any) -> float:
    errors = np.linalg.norm(pulls[sample_of(len(pulls))] - exact, axis=1)
    return float(np.sort(errors / np.linalg.norm(exact, axis=1))[len(exact) * 99 // 100])


def pyfalcon(peer: Any, positions: Any, masses: Any) -> Settings:
    def pulls(theta: float) -> Any:
        return peer.gravity(positions, masses, 0.0, theta=theta, kernel=0)[0]

    return {f"theta {theta}": partial(pulls, theta) for theta in (0.6, 0.3, 0.2)}


def pytreegrav(peer: Any, positions: Any, masses: Any) -> Settings:
    pulls = partial(peer.Accel, positions, masses, method="tree")
    return {
        "theta 0.7": partial(pulls, theta=0.7),
        "theta 0.4, quadrupole": partial(pulls, theta=0.4, quadrupole=True),
    }


def fmm3dpy(peer: Any, positions: Any, masses: Any) -> Settings:
    def pulls(eps: float) -> Any:
        return 4 * np.pi * peer.lfmm3d(eps=eps, sources=positions.T, charges=masses, pg=2).grad.T

    return {f"eps {eps:g}": partial(pulls, eps) for eps in (1e-3, 1e-4, 1e-6)}


def main() -> None:
    package, path = sys.argv[1:]
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    positions, masses = table[:, 2:5].copy(), table[:, 1].copy()
    exact = exact_pulls(positions, masses)
    settings = {each.__name__: each for each in (pyfalcon, pytreegrav, fmm3dpy)}[package]
    lines = []
    for setting, evaluate in settings(import_module(package), positions, masses).items():
        seconds = []
        for _ in range(3):
            start = time.perf_counter()
            pulls = evaluate()
            seconds.append(time.perf_counter() - start)
        lines.append(
            {"setting": setting, "seconds": min(seconds), "error": percentile(pulls, exact)}
        )
    print(json.dumps(lines))


if __name__ == "__main__":
    main()

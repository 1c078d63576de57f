"""Facets, samples and the dipoles' fields in NumPy. Lengths are in wavelengths."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def box_facets(sides: list[float], cell: float) -> tuple[Array, Array, Array]:
    """The centres and the two tangents, times the root of the area, on a box about the origin."""
    counts = [int(np.ceil(side / cell * (1 - 1e-9))) for side in sides]
    parts = []
    for normal in range(3):
        first, second = (normal + 1) % 3, (normal + 2) % 3
        a, b = np.meshgrid(*[(np.arange(counts[k]) + 0.5) / counts[k] for k in (first, second)])
        root = np.sqrt(sides[first] * sides[second] / a.size)
        for end in (0, 1):
            at = np.zeros((a.size, 3))
            at[:, normal], at[:, first], at[:, second] = end, a.ravel(), b.ravel()
            tangents = [np.tile(root * np.eye(3)[k], (a.size, 1)) for k in (first, second)]
            parts.append([(at - 0.5) * sides, *tangents])
    centres, u, v = (np.concatenate(each) for each in zip(*parts, strict=True))
    return centres, u, v


def sphere_frames(theta: Array, phi: Array) -> tuple[Array, Array, Array]:
    """The radial, θ and φ unit vectors on the grid of these angles, in degrees."""
    t, p = (np.radians(each).ravel() for each in np.meshgrid(theta, phi, indexing="ij"))
    return (
        np.stack([np.sin(t) * np.cos(p), np.sin(t) * np.sin(p), np.cos(t)], axis=1),
        np.stack([np.cos(t) * np.cos(p), np.cos(t) * np.sin(p), -np.sin(t)], axis=1),
        np.stack([-np.sin(p), np.cos(p), 0 * p], axis=1),
    )


def random_dipoles(u: Array, v: Array) -> tuple[Array, Array]:
    x = np.exp(2j * np.pi * np.random.default_rng(1).random((4, len(u), 1)))
    return x[0] * u + x[1] * v, x[2] * u + x[3] * v


def relative(found: Array, exact: Array) -> float:
    return float(np.linalg.norm(found - exact) / np.linalg.norm(exact))

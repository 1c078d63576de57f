"""Time the thesis's imaging in NumPy and SciPy, with a stored matrix in single precision.

The matrices are filled by all cores. The solve is the faster of SciPy's LSQR for each wave and a
CGNR of all waves at once. Prints JSON.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse.linalg import LinearOperator, lsqr

from peers.dipoles import Array, box_facets, sphere_frames
from peers.timing import timed

ITERATIONS = 12
CHUNK = 32


def rows(points: Array, axes: list[Array], centres: Array, tangents: list[Array]) -> Array:
    """What each axis at each point reads of both kinds of dipole along each tangent."""
    gap = points.T[:, :, None] - centres.T[:, None, :]
    distance = np.sqrt((gap * gap).sum(axis=0))
    gap /= distance
    phase = np.float32(2 * np.pi) * distance
    t = 1 / phase
    g = t * np.cos(phase) - np.complex64(1j) * (t * np.sin(phase))
    crossed = g - np.complex64(1j) * t * g
    parallel = crossed - t * t * g
    radial = 2 * g - 3 * parallel
    along = [radial * (gap * tangent.T[:, None, :]).sum(axis=0) for tangent in tangents]
    block = np.empty((len(points), len(axes), 2, len(tangents), len(centres)), np.complex64)
    for i, axis in enumerate(axes):
        seen = (gap * axis.T[:, :, None]).sum(axis=0)
        for j, tangent in enumerate(tangents):
            block[:, i, 0, j] = parallel * (axis @ tangent.T) + along[j] * seen
            curl = (
                np.cross(axis, points) @ tangent.T - axis @ np.cross(centres, tangent).T
            ) / distance
            block[:, i, 1, j] = crossed * -curl
    return block.reshape(len(points) * len(axes), -1)


def cgnr(matrix: Array, b: Array) -> Array:
    x, r = np.zeros((matrix.shape[1], b.shape[1]), b.dtype), b.copy()
    d, gamma = x.copy(), np.ones(b.shape[1], np.float32)
    for _ in range(ITERATIONS):
        s = (matrix.T @ r.conj()).conj()
        before, gamma = gamma, (abs(s) ** 2).sum(axis=0)
        d = s + gamma / before * d
        q = matrix @ d
        alpha = gamma / (abs(q) ** 2).sum(axis=0)
        x += alpha * d
        r -= alpha * q
    return x


def each_by_lsqr(matrix: Array, b: Array) -> Array:
    operator = LinearOperator(
        matrix.shape,
        matvec=lambda x: matrix @ x.astype(np.complex64),
        rmatvec=lambda y: (y.astype(np.complex64).conj() @ matrix).conj(),
        dtype=np.complex64,
    )
    return np.array(
        [lsqr(operator, each, atol=0, btol=0, iter_lim=ITERATIONS)[0] for each in b.T]
    ).T


def main() -> None:
    centres, *tangents = (each.astype(np.float32) for each in box_facets([4, 4, 4], 4 / 17))
    frames = sphere_frames(np.arange(1.5, 180, 3), np.arange(0, 360, 6))
    weights = np.sqrt(np.hypot(frames[0][:, :1], frames[0][:, 1:2]))
    samples = (10 * frames[0]).astype(np.float32)
    axes = [(weights * each).astype(np.float32) for each in frames[1:]]
    scatterers = np.array([[-0.75, 0.25, 0], [1, -0.5, -0.5], [1, 0.75, -0.5]], np.float32)
    arrivals = sphere_frames(np.array([90]), np.arange(0, 360, 30))[0]
    lit = np.exp(2j * np.pi * scatterers @ arrivals.T).astype(np.complex64)
    b = rows(samples, axes, scatterers, [np.tile(np.float32([0, 0, 1]), (3, 1))])[:, :3] @ lit
    voxels = np.stack(np.meshgrid(*3 * [0.135 * np.arange(-13, 14)]), -1).reshape(-1, 3)
    pool = ThreadPoolExecutor(int(os.environ["OMP_NUM_THREADS"]))

    def fill() -> Array:
        parts = [slice(first, first + CHUNK) for first in range(0, len(samples), CHUNK)]
        blocks = pool.map(
            lambda part: rows(samples[part], [each[part] for each in axes], centres, tangents),
            parts,
        )
        return np.concatenate(list(blocks))

    def power(points: Array) -> Array:
        units = [np.tile(unit, (len(points), 1)) for unit in np.eye(3, dtype=np.float32)]
        fields = rows(points.astype(np.float32), units, centres, tangents) @ x
        return np.asarray((abs(fields) ** 2).reshape(len(points), -1).mean(axis=1))

    filling, matrix = timed(fill, 1)
    together, x = timed(lambda: cgnr(matrix, b), 1)
    apart, _ = timed(lambda: each_by_lsqr(matrix, b), 1)
    chunks = np.array_split(voxels, len(voxels) // CHUNK)
    imaging, _ = timed(lambda: list(pool.map(power, chunks)), 1)
    residual = np.linalg.norm(matrix @ x[:, 0] - b[:, 0]) / np.linalg.norm(b[:, 0])
    seconds = {"fill": filling, "solve": min(together, apart), "lsqr": apart, "voxels": imaging}
    print(json.dumps(seconds | {"residual": float(residual), "version": np.__version__}))


if __name__ == "__main__":
    main()

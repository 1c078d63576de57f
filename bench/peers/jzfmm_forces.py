"""Time jz-fmm on so many bodies, in a cube and in a Plummer sphere, and print JSON.

Each time is the median of five, tree included, with the bodies on the card. The error is the 99th
percentile of 1,000 bodies.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import jax
import jzfmm
import numpy as np

SETTINGS = [(3, 0.8), (5, 0.8), (6, 0.7)]
SAMPLE = 1000


def models(count: int) -> dict[str, Any]:
    random = np.random.default_rng(1)
    masses = jax.numpy.asarray(random.uniform(0.5, 1.5, count) / count)
    rays = random.normal(size=(count, 3))
    radii = 3 * np.pi / 16 / np.sqrt(random.uniform(0, 0.999, count) ** (-2 / 3) - 1)
    sphere = rays * (radii / np.linalg.norm(rays, axis=1))[:, None]
    positions = {"cube": random.uniform(-1, 1, (count, 3)), "plummer": sphere}
    return {
        name: jzfmm.data.PosMass(pos=jax.numpy.asarray(each), mass=masses)
        for name, each in positions.items()
    }


def exact_pulls(bodies: Any) -> Any:
    def pull(at: Any) -> Any:
        d = bodies.pos - at
        squared = (d * d).sum(axis=1)
        return (jax.numpy.where(squared > 0, bodies.mass * squared**-1.5, 0)[:, None] * d).sum(
            axis=0
        )

    return np.asarray(jax.lax.map(pull, bodies.pos[:SAMPLE]))


def evaluate(bodies: Any, order: int, theta: float) -> Any:
    config = jzfmm.FMMConfig(
        p=order,
        opening=jzfmm.OpeningByAngle(theta=theta),
        kernel=jzfmm.PlummerKernel(softening=1e-8),
        alloc_fac_ilist=300.0,
    )
    return jzfmm.fmm.fast_multipole_method.jit(bodies, cfg_fmm=config).values.block_until_ready()


def seconds_of(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    results: dict[str, list[Any]] = {}
    for name, bodies in models(int(sys.argv[1])).items():
        exact = exact_pulls(bodies)
        for order, theta in SETTINGS:
            work = partial(evaluate, bodies, order, theta)
            gaps = np.linalg.norm(np.asarray(work()[:SAMPLE, 1:4]) + exact, axis=1)
            errors = np.sort(gaps / np.linalg.norm(exact, axis=1))
            results.setdefault(name, []).append(
                {
                    "setting": f"p {order}, theta {theta}",
                    "seconds": median(seconds_of(work) for _ in range(5)),
                    "error": float(errors[SAMPLE * 99 // 100]),
                }
            )
    print(json.dumps(results))


if __name__ == "__main__":
    main()

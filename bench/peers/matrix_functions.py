"""Time a product, exp, cos and Horner's rule: by NumPy and SciPy, or on a GPU by PyTorch and CuPy.

The matrices are made as Telar's cases make theirs, and lie where the library computes. Prints JSON:
the seconds of each case, under Telar's name for it.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from peers.timing import timed


def random_matrix(kind: str, size: int, norm: float) -> Any:
    entries = np.random.default_rng(0).standard_normal((size, size))
    if kind == "symmetric":
        entries = np.tril(entries) + np.tril(entries, -1).T
    if kind == "markov":
        entries = np.abs(entries)
        entries -= np.diag(entries.sum(axis=1))
    return entries * (norm / np.abs(entries).sum(axis=0).max())


def horner(library: Any, x: Any) -> Any:
    """Degree 20 in 19 products, into two arrays that are used in turn."""
    coefficients = np.random.default_rng(1).standard_normal(21)
    total, spare = coefficients[-1] * x, library.empty_like(x)
    total.reshape(-1)[:: len(x) + 1] += coefficients[-2]
    for coefficient in coefficients[-3::-1]:
        total, spare = library.matmul(x, total, out=spare), total
        total.reshape(-1)[:: len(x) + 1] += coefficient
    return total


def one_product(size: int, repeats: int) -> dict[str, Any]:
    a = random_matrix("general", size, 1)
    work = partial(np.matmul, a, a.copy(), out=np.empty_like(a))
    return {"peer": f"NumPy {np.__version__}", "dense/gemm": timed(work, repeats)[0]}


def on_cores(size: int, repeats: int) -> dict[str, Any]:
    import scipy.linalg

    def seconds(function: Callable[[Any], Any], kind: str, norm: float) -> float:
        return timed(partial(function, random_matrix(kind, size, norm)), repeats)[0]

    found: dict[str, Any] = {
        "peer": f"SciPy {scipy.__version__}, NumPy {np.__version__}",
        "matrix/poly-20": seconds(partial(horner, np), "general", 10),
    }
    for norm in (1, 10, 100):
        found[f"matrix/cos-{norm:03}"] = seconds(scipy.linalg.cosm, "general", norm)
        for kind in ("general", "symmetric", "markov"):
            found[f"matrix/exp-{kind}-{norm:03}"] = seconds(scipy.linalg.expm, kind, norm)
    for side in (4, 16, 64):
        stack = np.random.default_rng(2).standard_normal((2 + 2**22 // side**2, side, side))
        stack /= side**0.5
        found[f"matrix/batch-{side:02}"] = timed(partial(scipy.linalg.expm, stack), 1)[0]
    return found


def on_card(size: int, repeats: int) -> dict[str, Any]:
    import cupy
    import torch

    def seconds(function: Callable[[Any], Any], matrix: Any) -> float:
        return timed(lambda: (function(matrix), torch.cuda.synchronize()), repeats)[0]

    x = cupy.asarray(random_matrix("general", size, 10))
    product = cupy.empty_like(x)
    found = {
        "peer": f"PyTorch {torch.__version__}, CuPy {cupy.__version__}",
        "dense/gemm": seconds(lambda a: cupy.matmul(a, a, out=product), x),
        "matrix/poly-20": seconds(partial(horner, cupy), x),
        "matrix/from-host": seconds(
            lambda a: torch.linalg.matrix_exp(a.cuda()).cpu(), torch.from_numpy(x.get())
        ),
    }
    for kind in ("general", "symmetric", "markov"):
        unit = torch.from_numpy(random_matrix(kind, size, 1)).cuda()
        for norm in (1, 10, 100):
            found[f"matrix/exp-{kind}-{norm:03}"] = seconds(torch.linalg.matrix_exp, norm * unit)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--repeats", type=int, required=True)
    parser.add_argument("--product", type=int, help="only one product, of this size")
    given = parser.parse_args()
    if given.product:
        print(json.dumps(one_product(given.product, given.repeats)))
        return
    found = on_card(8192, given.repeats) if given.gpu else on_cores(2048, given.repeats)
    found["matrix/poly-20-blocks"] = found["matrix/poly-20"]
    print(json.dumps(found))


if __name__ == "__main__":
    main()

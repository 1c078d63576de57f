"""Products, matrix functions and the separable fit, beside libraries for Python."""

from typing import Any

from .setup import CORES, Setup


def side_by_side(setup: Setup, theirs: dict[str, Any], *options: str) -> None:
    peer = theirs.pop("peer")
    job = ["bench", *theirs, *options]
    print(f"{'case':<26} {'Telar':>8} {'error':>8} {'peer':>8} {'ratio':>6}  against {peer}")
    for ours in setup.report(*job)["result"]["records"]:
        seconds = theirs[ours["name"]]
        print(
            f"{ours['name']:<26} {ours['seconds']:8.4f} {ours['error']:8.0e} {seconds:8.4f} "
            f"{seconds / ours['seconds']:6.2f}  {ours['remark']}",
            flush=True,
        )


def openblas(setup: Setup) -> None:
    """Products of three sizes on all cores, beside NumPy's threaded OpenBLAS."""
    for factor in (1, 2, 4):
        repeats = str(max(1, 8 * setup.repeats // factor**2))
        job = ["--repeats", repeats, "--product", str(2048 * factor)]
        theirs = setup.ask("scipy", "matrix_functions.py", *job, threads=CORES)
        side_by_side(setup, theirs, "--gpus", "0", "--size", str(factor), "--repeats", repeats)


def scipy(setup: Setup) -> None:
    """From the host's array to the host's array, on all cores."""
    job = ["--repeats", str(setup.repeats)]
    theirs = setup.ask("scipy", "matrix_functions.py", *job, threads=CORES)
    side_by_side(setup, theirs, "--gpus", "0", *job)


def pytorch(setup: Setup) -> None:
    """With the matrices on the card. It takes --python, with PyTorch and CuPy."""
    if not setup.python or setup.report("info")["choices"]["gpus"] == 0:
        print("pytorch: skipped; it needs a GPU, and --python with PyTorch and CuPy")
        return
    job = ["--repeats", str(setup.repeats)]
    theirs = setup.ask("torch", "matrix_functions.py", "--gpu", *job)
    side_by_side(setup, theirs, "--gpus", "1", *job)


def separable(setup: Setup) -> None:
    """Telar's time includes making its polynomials, and NumPy's does not."""
    theirs = setup.ask("scipy", "numpy_separable.py", threads=CORES)
    side_by_side(setup, theirs, "--gpus", "0", "--repeats", str(5 * setup.repeats))

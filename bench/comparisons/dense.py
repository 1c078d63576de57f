"""Products, matrix functions and the separable fit, beside libraries for Python."""

from typing import Any

from .setup import CORES, Setup


def side_by_side(setup: Setup, theirs: dict[str, Any], gpus: int) -> None:
    peer = theirs.pop("peer")
    job = ["bench", *theirs, "--gpus", str(gpus), "--repeats", str(setup.repeats)]
    print(f"{'case':<26} {'Telar':>8} {'error':>8} {'peer':>8} {'ratio':>6}  against {peer}")
    for ours in setup.report(*job)["result"]["records"]:
        seconds = theirs[ours["name"]]
        print(
            f"{ours['name']:<26} {ours['seconds']:8.4f} {ours['error']:8.0e} {seconds:8.4f} "
            f"{seconds / ours['seconds']:6.2f}  {ours['remark']}",
            flush=True,
        )


def scipy(setup: Setup) -> None:
    """From the host's array to the host's array, on all cores."""
    job = ["--repeats", str(setup.repeats)]
    side_by_side(setup, setup.ask("scipy", "matrix_functions.py", *job, threads=CORES), 0)


def pytorch(setup: Setup) -> None:
    """With the matrices on the card. It takes --python, with PyTorch and CuPy."""
    if not setup.python or setup.report("info")["choices"]["gpus"] == 0:
        print("pytorch: skipped; it needs a GPU, and --python with PyTorch and CuPy")
        return
    job = ["--gpu", "--repeats", str(setup.repeats)]
    side_by_side(setup, setup.ask("torch", "matrix_functions.py", *job), 1)


def separable(setup: Setup) -> None:
    """Telar's time includes making its polynomials, and NumPy's does not."""
    side_by_side(setup, setup.ask("scipy", "numpy_separable.py", threads=CORES), 0)

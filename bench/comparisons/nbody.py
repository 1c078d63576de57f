"""N-body forces and runs beside their peers. Equal error is an equal 99th percentile."""

from pathlib import Path
from typing import Any

from .setup import Setup, compute_seconds

ONE_CORE = ["--cpus", "1", "--gpus", "0"]


def record(setup: Setup, case: str, *options: str) -> Any:
    report = setup.report("bench", case, "--repeats", str(setup.repeats), *options)
    return report["result"]["records"][0]


def model_file(setup: Setup, count: int) -> Path:
    """The bodies of the benchmark's Plummer spheres."""
    path = setup.folder / "bodies.csv"
    setup.report("nbody", "convert", f"plummer:{count}", "--mass-range", "3", "-o", path)
    return path


def rebound(setup: Setup) -> None:
    """Direct sums and NBabel's run on one core."""
    theirs = setup.ask("rebound", "rebound_run.py", model_file(setup, 2048), "200")
    rate = 200 * 2048 * 2047 / theirs["seconds"]
    print(f"direct sums on one core: REBOUND {theirs['version']} {rate:.3g} interactions/s")
    for precision in ["double", "mixed", "single"]:
        ours = record(setup, f"nbody/direct-{precision}", *ONE_CORE)
        print(
            f"Telar, {precision}: {ours['rate']:.3g}, error {ours['error']:.1e}, "
            f"ratio {ours['rate'] / rate:.1f}"
        )
    if not setup.data:
        print("NBabel: name the folder of reference data with --data")
        return
    bodies = setup.folder / "nbabel.csv"
    setup.report("nbody", "convert", setup.data / "nbody/nbabel_1k.txt", "-o", bodies)
    seconds = setup.ask("rebound", "rebound_run.py", bodies, "10000")["seconds"]
    job = ["--until", "10", "--step", "1e-3", "--integrator", "dkd", *ONE_CORE]
    ours = compute_seconds(
        [setup.report("nbody", "run", bodies, *job) for _ in range(setup.repeats)]
    )
    print(
        f"NBabel to t = 10: REBOUND {seconds:.1f} s, Telar {ours:.2f} s, ratio {seconds / ours:.1f}"
    )


def match(setup: Setup, theirs: Any, case: str, *options: str) -> None:
    """Print each of a peer's results beside the loosest tolerance that errs no more."""
    print("setting                   seconds     error    Telar s     error   ratio")
    for line in theirs:
        tolerance = min(0.1, 4 * line["error"])
        while (ours := record(setup, case, "--tolerance", str(tolerance), *options))[
            "error"
        ] > line["error"]:
            tolerance *= 0.9 * line["error"] / ours["error"]
        print(
            f"{line['setting']:<22} {line['seconds']:10.4f} {line['error']:9.1e} "
            f"{ours['seconds']:10.4f} {ours['error']:9.1e} {line['seconds'] / ours['seconds']:7.1f}"
            f"  {ours['remark']}",
            flush=True,
        )


def on_one_core(setup: Setup, package: str) -> None:
    theirs = setup.ask(package, "tree_forces.py", package, model_file(setup, 100_000))
    print(f"{package}, a Plummer sphere of 100,000, tree included, one core")
    match(setup, theirs, "nbody/fmm-plummer", *ONE_CORE)


def falcon(setup: Setup) -> None:
    if setup.python:
        on_one_core(setup, "pyfalcon")
    else:
        print("falcON: name an interpreter that has pyfalcon with --python")


def pytreegrav(setup: Setup) -> None:
    on_one_core(setup, "pytreegrav")


def laplace3d(setup: Setup) -> None:
    on_one_core(setup, "fmm3dpy")


def jzfmm(setup: Setup) -> None:
    """Both with their bodies on the card. The peer draws its own, from the same distributions."""
    if not setup.python or setup.report("info")["choices"]["gpus"] == 0:
        print("jz-fmm: it needs a GPU, and an interpreter that has it, named with --python")
        return
    for model, theirs in setup.ask("jzfmm", "jzfmm_forces.py", "4000000").items():
        print(f"jz-fmm, {model} of 4 million, tree included")
        match(setup, theirs, f"nbody/fmm-{model}", "--size", "40", "--cpus", "0", "--gpus", "1")

"""Acoustics beside NumCalc and FMM3D."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from peers import numcalc as projects

from .setup import Setup


def time_project(setup: Setup, project: Path, command: Sequence[str | Path]) -> float:
    """The whole process on one core, in the project's folder, from no output each time."""
    core = min(os.sched_getaffinity(0))
    seconds = []
    for _ in range(setup.repeats):
        shutil.rmtree(project / "be.out", ignore_errors=True)
        start = time.perf_counter()
        done = subprocess.run(
            command,
            cwd=project,
            preexec_fn=lambda: os.sched_setaffinity(0, {core}),
            capture_output=True,
            text=True,
            check=False,
        )
        seconds.append(time.perf_counter() - start)
        if done.returncode != 0:
            sys.exit(done.stdout + done.stderr)
    return median(seconds)


def numcalc(setup: Setup) -> None:
    """Both programs on the same Mesh2HRTF project, each error against the same reference."""
    if not setup.numcalc:
        print("NumCalc: name its program with --numcalc")
        return

    def read_mesh(*arguments: str | Path) -> projects.Mesh:
        path = setup.folder / "mesh.off"
        setup.report("acoustics", "refine", *arguments, "--longest-edge", "1", "-o", path)
        return projects.read_off(path)

    mesh = read_mesh("sphere:32")
    cases = [("sphere at ka = 25", mesh, projects.sphere(mesh, 25))]
    if setup.data:
        mesh = read_mesh(setup.data / "acoustics/head.ply", "--scale", "0.001")
        cases.append(("head at 4 kHz", mesh, projects.head(setup.data / "acoustics")))
    else:
        print("head at 4 kHz: name the folder of reference data with --data")
    ours: list[str | Path] = [setup.telar, "acoustics", "solve", ".", "--cpus", "1", "--gpus", "0"]
    runs: dict[str, list[str | Path]] = {
        "NumCalc": [setup.numcalc],
        "Telar": ours,
        "Telar, residual 1e-9": [*ours, "--residual", "1e-9", "--precision", "double"],
    }
    for name, mesh, case in cases:
        project = setup.folder / name.split()[0]
        projects.write_project(project, mesh, case)
        print(f"{name}, {len(mesh.triangles)} triangles, one core, whole process")
        print("program                 seconds   surface error   field error   ratio")
        seconds: dict[str, float] = {}
        for label, command in runs.items():
            seconds[label] = time_project(setup, project, command)
            surface, field = projects.errors(project, case)
            print(
                f"{label:<22} {seconds[label]:8.2f} {100 * surface:13.3f} % {100 * field:11.3f} % "
                f"{seconds['NumCalc'] / seconds[label]:7.1f}",
                flush=True,
            )


def fmm3d(setup: Setup) -> None:
    """One product on one core, at no more than the same error."""
    job = ["bench", "acoustics/product-100k", "--cpus", "1", "--gpus", "0"]
    ours = setup.report(*job, "--repeats", str(setup.repeats))["result"]["records"][0]
    points = round(ours["rate"] * ours["seconds"])
    problem = ["--points", str(points), "--wavenumber", "55", "--tolerance", "1e-3"]
    theirs = setup.ask("fmm3dpy", "fmm3d_product.py", *problem)
    print(f"one product, {points} unknowns at ka = 55, one core")
    print(f"Telar {ours['seconds']:.3f} s, error {ours['error']:.1e}")
    print(
        f"fmm3dpy {theirs['version']} at eps = {theirs['eps']:g}: {theirs['seconds']:.2f} s, "
        f"error {theirs['error']:.1e}, ratio {theirs['seconds'] / ours['seconds']:.0f}"
    )

"""Adaptive meshes on one core, beside Athena++ and AMReX. Each time is the whole process's."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from .setup import Setup

ATHENA_INPUT = """
<job>
problem_id = octant
<time>
cfl_number = 0.3
nlim = -1
tlim = 0.05
integrator = vl2
xorder = 2
ncycle_out = 0
<mesh>
{axes}
refinement = {refinement}
numlevel = {levels}
derefine_count = 5
<meshblock>
nx1 = {block}
nx2 = {block}
nx3 = {block}
<hydro>
gamma = 1.4
<problem>
threshold = 0.3
"""
ATHENA_AXIS = "nx{0} = {1}\nx{0}min = 0\nx{0}max = 0.5\nix{0}_bc = reflecting\nox{0}_bc = outflow"
AMREX_INPUT = """
max_step = 100000
geometry.prob_lo = 0 0
geometry.prob_hi = 1 1
geometry.is_periodic = 1 1
amr.ref_ratio = 2 2 2 2
amr.blocking_factor = 8
amr.regrid_int = 2
adv.cfl = 0.7
adv.phierr = 1.01 1.1 1.5
amr.do_tracers = 0
amr.plot_int = 100000
"""


def seconds_of(command: Sequence[str | Path], folder: Path, repeats: int) -> float:
    core = min(os.sched_getaffinity(0))
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(
            command,
            cwd=folder,
            preexec_fn=lambda: os.sched_setaffinity(0, {core}),
            capture_output=True,
            check=True,
        )
        seconds.append(time.perf_counter() - start)
    return median(seconds)


def ours(setup: Setup, options: str) -> float:
    command = [str(setup.telar), "amr", "run", *options.split(), "--gpus", "0", "-o", "ours"]
    return seconds_of(command, setup.folder, setup.repeats)


def error_of(setup: Setup, *arguments: str | Path) -> float:
    return float(setup.ask("yt", "mesh_errors.py", *arguments))


def athena(setup: Setup) -> None:
    if not setup.athena or not setup.data:
        print("Athena++: name its program with --athena, and the tables with --data")
        return
    table = setup.data / "amr/sedov_d3_g1.4.csv"
    for cells, more, levels, block in (
        (32, 0, 0, 32),
        (32, 8, 0, 40),
        (64, 0, 0, 64),
        (32, 0, 1, 16),
    ):
        (setup.folder / "athinput").write_text(
            ATHENA_INPUT.format(
                axes="\n".join(ATHENA_AXIS.format(axis, cells + more) for axis in (1, 2, 3)),
                refinement="adaptive" if levels else "none",
                levels=levels + 1,
                block=block,
            )
        )
        theirs = seconds_of([setup.athena, "-i", "athinput"], setup.folder, setup.repeats)
        own = ours(setup, f"--problem blast --cells {cells} --levels {levels}")
        errors = [error_of(setup, "blast", setup.folder / x, table) for x in ("ours", "cells.bin")]
        print(
            f"blast, {cells}³ and {levels} more: Telar {own:.3g} s, L1 {errors[0]:.4f}; "
            f"Athena++ on {cells + more}³ {theirs:.3g} s, L1 {errors[1]:.4f}; "
            f"ratio {theirs / own:.1f}"
        )


def amrex(setup: Setup) -> None:
    if not setup.amrex:
        print("AMReX: name its example's program with --amrex")
        return
    (setup.folder / "inputs").write_text(AMREX_INPUT)
    for cells, levels, box in (256, 0, 256), (256, 0, 64), (64, 2, 64):
        errors = []
        for until in 1, 2:
            name = f"plt-{cells}-{box}-{until}-"
            settings = (
                f"inputs stop_time={until} amr.max_level={levels} amr.max_grid_size={box} "
                f"amr.plot_file={name}"
            )
            command = [str(setup.amrex), *settings.split(), f"amr.n_cell={cells} {cells}"]
            seconds = seconds_of(command, setup.folder, setup.repeats)
            last = max(setup.folder.glob(name + "[0-9]" * 5))
            errors.append(error_of(setup, "swirl", last, "1"))
        print(
            f"swirl, AMReX, {cells}² and {levels} more, boxes of {box}: {seconds:.3g} s, "
            f"L1 {errors[0]:.2g} at t = 1 and {errors[1]:.2g} at t = 2"
        )
    for scheme, cells in ("centred", 96), ("upwind", 128):
        errors = []
        for until in 1, 2:
            options = f"--problem swirl --scheme {scheme} --cells {cells} --until {until}"
            seconds = ours(setup, options)
            samples = "1" if scheme == "centred" else "3"
            errors.append(error_of(setup, "swirl", setup.folder / "ours", samples))
        print(
            f"swirl, Telar, {cells}², {scheme}: {seconds:.3g} s, "
            f"L1 {errors[0]:.2g} at t = 1 and {errors[1]:.2g} at t = 2"
        )

"""Prism gravity beside Harmonica, and the engine measured on it."""

import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from .setup import Setup, compute_seconds

NINE = "g_e,g_n,g_z,g_ee,g_nn,g_zz,g_en,g_ez,g_nz"


def harmonica(setup: Setup) -> None:
    """Random prisms on the same cores, with each error measured against the same reference."""
    cores = setup.report("info", "--gpus", "0")["choices"]["cpus"]

    def ask(*arguments: str) -> Any:
        return setup.ask(
            "harmonica", "harmonica_gravity.py", setup.folder, *arguments, threads=cores
        )

    version = ask("generate", "--prisms", str(2500 * cores), "--stations", "2500")
    print(f"Harmonica {version}, {2500 * cores} prisms at 2500 stations, {cores} cores")
    print("fields  tolerance   Telar s (process)    error   Harmonica s    error   ratio")
    for label, fields in [("g_z", "g_z"), ("nine", NINE)]:
        theirs = ask("time", "--fields", fields, "--repeats", str(setup.repeats))
        job: list[str | Path] = ["gravity", "forward", "--gpus", "0", "--fields", fields]
        job += ["--prisms", setup.folder / "prisms.csv", "-o", setup.folder / "telar.csv"]
        job += ["--stations", setup.folder / "stations.csv"]
        reports = [setup.report(*job) for _ in range(setup.repeats)]
        ours = compute_seconds(reports)
        process = median(report["seconds"]["process"] for report in reports)
        print(
            f"{label:<7} {'1e-9':<9} {ours:9.4f} ({process:7.4f}) "
            f"{ask('check', '--fields', fields):8.1e} {theirs['seconds']:13.3f} "
            f"{theirs['error']:8.1e} {theirs['seconds'] / ours:7.1f}"
        )


def scaling(setup: Setup) -> None:
    """The seven spheres' direct sum on all cores against one."""
    job = ["bench", "gravity/spheres-nine", "--gpus", "0", "--repeats"]
    reports = [setup.report(*job, str(setup.repeats)), setup.report(*job, "0", "--cpus", "1")]
    many, one = (report["result"]["records"][0]["seconds"] for report in reports)
    cores = reports[0]["choices"]["cpus"]
    print(f"seven spheres: 1 core {one:.3f} s, {cores} cores {many:.3f} s, {one / many:.2f}x")


def hybrid(setup: Setup) -> None:
    """Cores beside the GPU against the GPU alone. Each run is a first run, with an empty cache."""
    if setup.report("info")["choices"]["gpus"] == 0:
        print("cores beside a GPU: there is no GPU")
        return
    for case, size in [("spheres-nine", "1"), ("random-nine", "10")]:
        records: dict[bool, list[Any]] = {True: [], False: []}
        for _ in range(setup.repeats):
            for alone, results in records.items():
                job = ["bench", case, "--size", size, *(["--cpus", "0"] if alone else [])]
                cache = Path(tempfile.mkdtemp(dir=setup.folder))
                results += setup.report(*job, cache=cache)["result"]["records"]
        for label, key in [("first run", "first_seconds"), ("later runs", "seconds")]:
            gpu, both = (median(record[key] for record in each) for each in records.values())
            print(
                f"{case}, {label}: GPU alone {gpu:.4f} s, with cores {both:.4f} s, "
                f"{100 * (both / gpu - 1):+.1f} %"
            )


def startup(setup: Setup) -> None:
    """The whole process, for help and for a job of one pair."""
    prism = setup.folder / "one.csv"
    prism.write_text("west,east,south,north,bottom,top,density\n0,100,0,100,-200,-100,500\n")
    tiny = ["gravity", "forward", "--prisms", str(prism), "--grid", "0,500,0,500,2,2,0"]
    for label, arguments in [("telar --help", ["--help"]), ("one prism", tiny)]:
        seconds = []
        for _ in range(7 * setup.repeats):
            start = time.perf_counter()
            subprocess.run([setup.telar, *arguments], capture_output=True, check=True)
            seconds.append(time.perf_counter() - start)
        print(f"{label}: {1e3 * median(seconds):.1f} ms")

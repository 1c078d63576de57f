"""Meshes and inversion beside SimPEG, and terrain beside Harmonica. The peers run once."""

from pathlib import Path
from statistics import median
from typing import Any

from .setup import Setup, compute_seconds


def ask_simpeg(setup: Setup, *arguments: str) -> Any:
    cores = setup.report("info", "--gpus", "0")["choices"]["cpus"]
    return setup.ask("simpeg[choclo]", "simpeg_gravity.py", setup.folder, *arguments, threads=cores)


def forward_job(setup: Setup, model: str) -> list[str | Path]:
    job: list[str | Path] = ["gravity", "forward", "--gpus", "0", "-o", setup.folder / "telar.csv"]
    job += ["--mesh", setup.folder / "mesh.msh", "--model", setup.folder / model]
    return [*job, "--stations", setup.folder / "stations.csv"]


def simpeg(setup: Setup) -> None:
    """A full mesh of random densities at scattered stations, to 1e-9."""
    version = ask_simpeg(setup, "generate", "--stations", "2000")
    print(f"SimPEG {version}, 200,000 cells at 2000 stations")
    for fields in ("g_z", "tensor"):
        times = {}
        for method in ("direct", "auto"):
            job = [*forward_job(setup, "random.den"), "--fields", fields, "--method", method]
            reports = [setup.report(*job) for _ in range(setup.repeats)]
            times[reports[0]["choices"]["method"]] = compute_seconds(reports)
        theirs = ask_simpeg(setup, "forward", "--fields", fields)
        ours = ", ".join(f"{k} {v:.3f} s ({theirs['seconds'] / v:.1f}x)" for k, v in times.items())
        apart = f"{theirs['difference']:.1e} apart"
        print(f"{fields}: SimPEG {theirs['seconds']:.2f} s; {ours}; {apart}")


def inversion(setup: Setup) -> None:
    """200,000 cells from 5000 stations, until the misfit meets the noise."""
    ask_simpeg(setup, "generate", "--stations", "5000")
    setup.report(*forward_job(setup, "bodies.den"))
    ask_simpeg(setup, "noise")
    job: list[str | Path] = ["gravity", "invert", "--gpus", "0", "-o", setup.folder / "inverted"]
    job += ["--mesh", setup.folder / "mesh.msh", "--data", setup.folder / "data.csv"]
    runs = [[setup.report(*job) for _ in range(setup.repeats)]]
    theirs = ask_simpeg(setup, "invert")
    # SimPEG stops at the first step that passes its target, so Telar goes as far too.
    further = [*job, "--misfit", str(theirs["misfit"])]
    runs.append([setup.report(*further) for _ in range(setup.repeats)])
    print(
        f"SimPEG: misfit {theirs['misfit']:.2f}, {theirs['seconds']:.1f} s, "
        f"{theirs['bytes'] / 1e6:.0f} MB; the models correlate with the bodies by "
        f"{theirs['likeness']:.2f}, and Telar's first by {theirs['our_likeness']:.2f}"
    )
    for reports in runs:
        seconds = median(report["seconds"]["process"] for report in reports)
        size = reports[0]["peak_memory_bytes"]
        print(
            f"Telar, whole process: misfit {reports[0]['result']['misfit']:.2f}, {seconds:.2f} s "
            f"({theirs['seconds'] / seconds:.1f}x), {size / 1e6:.0f} MB "
            f"({theirs['bytes'] / size:.0f}x)"
        )


def bushveld(setup: Setup) -> None:
    """The topographic effect of the reference data's DEM at its stations, to 1e-6."""
    if not setup.data:
        print("bushveld: give --data")
        return
    dem, result = setup.data / "gravity/bushveld_dem.grd", setup.folder / "terrain.csv"
    job: list[str | Path] = ["gravity", "terrain", "--gpus", "0", "--dem", dem, "-o", result]
    job += ["--stations", setup.data / "gravity/bushveld_stations.csv"]
    reports = [setup.report(*job) for _ in range(setup.repeats)]
    ours = compute_seconds(reports)
    process = median(report["seconds"]["process"] for report in reports)
    cores = reports[0]["choices"]["cpus"]
    theirs = setup.ask("harmonica", "harmonica_terrain.py", dem, result, threads=cores)
    print(
        f"Bushveld: Telar {ours:.3f} s (process {process:.3f}), Harmonica {theirs['seconds']:.1f} "
        f"s, ratio {theirs['seconds'] / ours:.0f}, {theirs['difference']:.1e} apart"
    )

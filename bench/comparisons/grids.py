"""Whole processes, from files to files, beside GMT's grdtrend and GDAL's gdal_grid."""

import math
import random
import shutil
import subprocess
import time
from array import array
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from .setup import CORES, Setup


def run(setup: Setup, *command: str | Path) -> float:
    """A program leaves its file with the system, which is made to write it out before the next."""
    subprocess.run(["sync"], check=True)
    start = time.perf_counter()
    subprocess.run(command, cwd=setup.folder, check=True, capture_output=True)
    return time.perf_counter() - start


def seconds(setup: Setup, output: str, *command: str | Path) -> float:
    """OUTPUT in the command stands for its output, which is a new file each time."""
    times = []
    for _ in range(setup.repeats + 1):
        (setup.folder / output).unlink(missing_ok=True)
        times.append(run(setup, *[str(word).replace("OUTPUT", output) for word in command]))
    return median(times[1:])


def cells(setup: Setup, name: str, band: int = 1) -> Sequence[float]:
    """A coarse sample of a raster."""
    sample = ["-b", str(band), "-outsize", "200", "200", "-ot", "Float64", "-of", "ENVI"]
    run(setup, "gdal_translate", *sample, name, "sample.raw")
    return array("d", (setup.folder / "sample.raw").read_bytes())


def error(found: Sequence[float], exact: Sequence[float]) -> float:
    """The largest, as a share of the range."""
    return max(abs(a - b) for a, b in zip(found, exact, strict=True)) / (max(exact) - min(exact))


def grdtrend(setup: Setup) -> None:
    """A cubic through 5040² floats. GMT reads and writes classic netCDF, its fastest format."""
    if not shutil.which("gmt"):
        print("grdtrend: skipped; it needs the package gmt")
        return
    classic = "--IO_NC4_CHUNK_SIZE=classic"
    relief = "X 700 DIV SIN Y 450 DIV COS MUL 400 MUL 0 30 NRAND ADD Y 9 DIV ADD"
    region = ["-R0/5040/0/5040", "-I1", "-r"]
    run(setup, "gmt", "grdmath", *region, *relief.split(), "=", "dem.nc", classic)
    run(setup, "gdal_translate", "dem.nc", "dem.tif")
    fit: list[str | Path] = [setup.telar, "terrain", "fit", "--degree", "3"]
    theirs = seconds(setup, "gmt.nc", "gmt", "grdtrend", "dem.nc", "-N10", "-TOUTPUT", classic)
    print(f"grdtrend: {theirs:.2f} s")
    for precision, source, trend in [
        ("double", "dem.tif", "exact.tif"),
        ("single", "dem.tif", "trend.tif"),
        ("single", "dem.nc", "trend.nc"),
    ]:
        ours = seconds(setup, trend, *fit, source, "--precision", precision, "-o", "OUTPUT")
        print(f"Telar, {source} to {precision} precision: {ours:.2f} s; ratio {theirs / ours:.1f}")
    exact = cells(setup, "exact.tif")
    print(
        f"errors: GMT {error(cells(setup, 'gmt.nc'), exact):.0e}, "
        f"Telar in single {error(cells(setup, 'trend.tif'), exact):.0e}"
    )


def write_stations(folder: Path, days: int) -> None:
    """One day for GDAL, which takes no stack, and all days for Telar."""
    draw = random.Random(1)
    places = [(draw.uniform(0, 4e5), draw.uniform(0, 4e5)) for _ in range(467)]
    rows = [
        f"{x},{y},{15 + 10 * math.sin(x / 4e4 + day) + draw.random():.2f},"
        f"{date(2021, 1, 1) + timedelta(day)}\n"
        for day in range(days)
        for x, y in places
    ]
    (folder / "day.csv").write_text("x,y,z,date\n" + "".join(rows[: len(places)]))
    (folder / "days.csv").write_text("x,y,z,date\n" + "".join(rows))
    (folder / "day.vrt").write_text(
        '<OGRVRTDataSource><OGRVRTLayer name="day"><SrcDataSource>day.csv</SrcDataSource>'
        '<GeometryField encoding="PointFromColumns" x="x" y="y" z="z"/>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )


def gdal_grid(setup: Setup) -> None:
    """467 stations. The time of a loop over 365 days is 365 times the median of one call."""
    write_stations(setup.folder, 365)
    for label, side, days, exponent, precision, nearest in [
        ("one map", 4000, 1, 2, "single", 0),
        ("one map", 2000, 1, 3.3, "double", 0),
        ("12 nearest", 2000, 1, 2, "double", 12),
        ("365 days", 1000, 365, 2, "single", 0),
        ("365 days", 1000, 365, 3.3, "double", 0),
    ]:
        method = f"invdistnn:radius=1e5:max_points={nearest}" if nearest else "invdist"
        window = f"-txe 0 4e5 -tye 4e5 0 -outsize {side} {side} --config GDAL_NUM_THREADS {CORES}"
        kind = "Float32" if precision == "single" else "Float64"
        peer = ["gdal_grid", "-a", f"{method}:power={exponent}", "-ot", kind, *window.split()]
        theirs = days * seconds(setup, "gdal.tif", *peer, "day.vrt", "OUTPUT")
        grid = f"--extent 0,4e5,0,4e5 --size {side},{side} --exponent {exponent} --gpus 0"
        own: list[str | Path] = [setup.telar, "climate", "map", *grid.split()]
        own += ["--nearest", str(nearest), "--radius", "1e5"] if nearest else []
        run(setup, *own, "day.csv", "-o", "exact.tif", *([] if nearest else ["--method", "direct"]))
        source = "days.csv" if days > 1 else "day.csv"
        ours = seconds(setup, "telar.tif", *own, source, "--precision", precision, "-o", "OUTPUT")
        exact = cells(setup, "exact.tif")
        print(
            f"{label}, {side}², exponent {exponent}, {precision}: Telar {ours:.2f} s, error "
            f"{error(cells(setup, 'telar.tif'), exact):.0e}; gdal_grid {theirs:.2f} s, error "
            f"{error(cells(setup, 'gdal.tif'), exact):.0e}; ratio {theirs / ours:.1f}",
            flush=True,
        )

"""Time pyflwdir, RichDEM and WhiteboxTools on one core: conditioning, and accumulation.

With `make FOLDER [DEM]` it writes the DEMs. With `time DEM TELAR_FOLDER REPEATS` it prints JSON.
All accumulate Telar's directions. RichDEM's time leaves out its directions, and WhiteboxTools's is
what it reports without its files. It has one thread at work but any core, as on one core its
fill fails.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pyflwdir
import rasterio
import richdem
from scipy import ndimage

from peers.timing import timed

SIDE = 4000
STRIDE = 101  # of the counts that are compared


def write(path: Path, cells: Any) -> None:
    place = rasterio.Affine(10, 0, 5e5, 0, -10, 4e6)
    rows, columns = cells.shape
    with rasterio.open(
        path, "w", "GTiff", columns, rows, 1, "EPSG:32617", place, cells.dtype
    ) as file:
        file.write(cells, 1)


def read(path: Path) -> Any:
    with rasterio.open(path) as file:
        return file.read(1)


def make(folder: Path, real: Path | None) -> None:
    draw = np.random.default_rng(1)
    hills = np.linspace(0.2 * SIDE, 0, SIDE)[:, None] + np.zeros(SIDE)
    for side in 2 ** np.arange(9):
        knots = draw.random((SIDE // side + 1,) * 2)
        hills += 0.3 * side * ndimage.zoom(knots, side, order=1)[:SIDE, :SIDE]
    write(folder / "hills.tif", hills.astype("f4"))
    if real:
        cells = read(real).astype("f4")
        write(
            folder / "mirrored.tif", np.pad(cells, [(0, SIDE - n) for n in cells.shape], "reflect")
        )
        write(folder / "zoomed.tif", ndimage.zoom(cells, 10, order=3))


def whitebox(folder: Path, repeats: int, tool: str, source: Path, *options: str) -> float:
    """A copy of the program runs, as it saves its options beside itself."""
    program = shutil.copy(Path(sys.executable).parent / "whitebox_tools", folder)
    command = ["taskset", "-c", f"0-{os.cpu_count()}", str(program), "--max_procs=1", "-v"]
    command += [f"-r={tool}", f"-i={source}", f"-o={folder / tool}.tif", *options]
    times = []
    for _ in range(repeats):
        said = subprocess.check_output(command, text=True)
        found = re.findall(r"excluding I/O\): (?:(\d+)min )?(\d+)\.(\d+)s", said)[-1]
        times.append(60 * int(found[0] or 0) + int(found[1]) + int(found[2]) / 1000)
    return median(times)


def compare(path: Path, folder: Path, repeats: int) -> dict[str, Any]:
    dem, codes = read(path), read(folder / "directions.tif")
    filled, counts = read(folder / "filled.tif"), read(folder / "accumulation.tif")

    def entry(fill: tuple[float, Any], gather: tuple[float, Any]) -> dict[str, float]:
        return {
            "condition": fill[0],
            "accumulate": gather[0],
            "height_difference": float(np.abs(fill[1] - filled).max()),
            "other_counts": float(np.mean(gather[1] != counts.flat[::STRIDE])),
        }

    def pyflwdir_counts() -> Any:
        network = pyflwdir.from_array(codes, ftype="d8", check_ftype=False)
        return network.upstream_area("cell").flat[::STRIDE]

    def richdem_fill() -> Any:
        grid = richdem.rdarray(dem.copy(), no_data=-9999, geotransform=(0, 10, 0, 0, 0, -10))
        richdem.FillDepressions(grid, in_place=True)
        level = np.array(grid)
        richdem.ResolveFlats(grid, in_place=True)
        return level

    steps = np.log2(np.maximum(codes, 1)).astype("u1")
    own = richdem.rdarray(np.where(codes > 0, (steps + 4) % 8 + 1, 0).astype("f8"), no_data=255)

    wrapped = own.wrap()
    seconds, sums = timed(lambda: richdem._richdem.flow_accumulation_from_d8(wrapped), repeats)
    sample = np.array([sums(at) for at in range(0, codes.size, STRIDE)])
    found = {
        f"pyflwdir {pyflwdir.__version__}": entry(
            timed(lambda: pyflwdir.dem.fill_depressions(dem)[0], repeats),
            timed(pyflwdir_counts, repeats),
        ),
        "RichDEM": entry(timed(richdem_fill, repeats), (seconds, sample)),
    }
    network = (folder / "directions.tif", "--pntr", "--esri_pntr", "--out_type=cells")
    gather = whitebox(folder, repeats, "D8FlowAccumulation", *network)
    for tool in ("FillDepressions", "FillDepressionsWangAndLiu"):
        fill = whitebox(folder, repeats, tool, path, "--fix_flats")
        fill += whitebox(folder, repeats, "D8Pointer", folder / f"{tool}.tif")
        found[f"WhiteboxTools, {tool}"] = entry(
            (fill, read(folder / f"{tool}.tif")),
            (gather, read(folder / "D8FlowAccumulation.tif").flat[::STRIDE]),
        )
    return found


if __name__ == "__main__":
    paths = [Path(word) for word in sys.argv[2:4]]
    if sys.argv[1] == "make":
        make(paths[0], paths[1] if paths[1:] else None)
        print("{}")
    else:
        # RichDEM prints its own messages.
        with os.fdopen(os.dup(1), "w") as answer:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            json.dump(compare(paths[0], paths[1], int(sys.argv[4])), answer)

"""Harmonica's side of bench/compare: makes the input, times Harmonica, and measures errors."""

import argparse
import itertools
import json
import time
from pathlib import Path
from statistics import median
from typing import Any

import harmonica
import numpy as np

Array = Any
SAMPLE = slice(None, None, 80)


def generate(folder: Path, prisms: int, stations: int) -> None:
    """Sides of 20 to 300 m, down to 2 km under a 5 km square, and stations 100 m above it."""
    random = np.random.default_rng(2027)
    sides = random.uniform(20, 300, (prisms, 3))
    low = random.uniform([0, 0, -2000], [5000, 5000, 0] - sides)
    bounds = np.stack([low, low + sides], axis=2).reshape(prisms, 6)
    table = np.column_stack([bounds, random.uniform(-500, 500, prisms)])
    points = random.uniform([0, 0, 100], [5000, 5000, 100], (stations, 3))
    for name, values, header in [
        ("prisms.csv", table, "west,east,south,north,bottom,top,density"),
        ("stations.csv", points, "easting,northing,upward"),
    ]:
        np.savetxt(folder / name, values, delimiter=",", header=header, comments="")


def load(path: Path) -> Array:
    return np.loadtxt(path, delimiter=",", skiprows=1)


def reference(prisms: Array, stations: Array) -> dict[str, Array]:
    """The corner formula in long double, in mGal and Eötvös with the vertical down."""
    prisms = prisms.astype(np.longdouble)
    fields: dict[str, Array] = {}
    for corner in itertools.product((0, 1), repeat=3):
        x, y, z = (prisms[:, 2 * a + corner[a]] - stations[:, a, None] for a in range(3))
        r = np.sqrt(x * x + y * y + z * z)
        lx, ly, lz = np.log(x + r), np.log(y + r), np.log(z + r)
        ax, ay, az = (np.arctan(b * c / (a * r)) for a, b, c in [(x, y, z), (y, z, x), (z, x, y)])
        weight = 6.6743e-11 * prisms[:, 6] * (1 if sum(corner) % 2 else -1)
        for name, scale, term in [
            ("g_e", 1e5, x * ax - y * lz - z * ly),
            ("g_n", 1e5, y * ay - z * lx - x * lz),
            ("g_z", -1e5, z * az - x * ly - y * lx),
            ("g_ee", -1e9, ax),
            ("g_nn", -1e9, ay),
            ("g_zz", -1e9, az),
            ("g_en", 1e9, lz),
            ("g_ez", -1e9, ly),
            ("g_nz", -1e9, lx),
        ]:
            fields[name] = fields.get(name, 0) + scale * (term * weight).sum(axis=1)
    return fields


def error(folder: Path, found: dict[str, Array]) -> float:
    """The worst error at the sample, over each field's peak."""
    exact = reference(load(folder / "prisms.csv"), load(folder / "stations.csv")[SAMPLE])
    return max(
        float(np.abs(values[SAMPLE] - exact[name]).max() / np.abs(values).max())
        for name, values in found.items()
    )


def time_harmonica(folder: Path, fields: list[str], repeats: int) -> dict[str, float]:
    prisms, stations = load(folder / "prisms.csv"), load(folder / "stations.csv")

    def run(count: int | None) -> dict[str, Array]:
        points = tuple(np.ascontiguousarray(stations[:count].T))
        boxes, densities = np.ascontiguousarray(prisms[:, :6]), np.ascontiguousarray(prisms[:, 6])
        return {
            field: harmonica.prism_gravity(points, boxes, densities, field, disable_checks=True)
            for field in fields
        }

    found = run(4)  # compiles its kernels
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        found = run(None)
        seconds.append(time.perf_counter() - start)
    return {"seconds": median(seconds), "error": error(folder, found)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("action", choices=["generate", "time", "check"])
    parser.add_argument("--fields", type=lambda text: text.split(","))
    for name in ("--prisms", "--stations", "--repeats"):
        parser.add_argument(name, type=int)
    options = parser.parse_args()
    answer: object
    if options.action == "generate":
        generate(options.folder, options.prisms, options.stations)
        answer = harmonica.__version__
    elif options.action == "time":
        answer = time_harmonica(options.folder, options.fields, options.repeats)
    else:
        columns = load(options.folder / "telar.csv")[:, 3:].T
        answer = error(options.folder, dict(zip(options.fields, columns, strict=True)))
    print(json.dumps(answer))


if __name__ == "__main__":
    main()

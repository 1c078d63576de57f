"""Harmonica's topographic effect of a Surfer grid, and its difference from Telar's."""

import argparse
import json
import time
from pathlib import Path

import harmonica
import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dem", type=Path)
    parser.add_argument("result", type=Path, help="what telar gravity terrain wrote")
    options = parser.parse_args()
    numbers = np.array(options.dem.read_text().split()[1:], dtype=float)
    columns, rows = numbers[:2].astype(int)
    axes = np.linspace(*numbers[2:4], columns), np.linspace(*numbers[4:6], rows)
    heights = numbers[8:].reshape(rows, columns)
    density = np.where(heights < 0, 1040.0 - 2670, 2670)
    layer = harmonica.prism_layer(axes, heights, 0, {"density": density}).prism_layer
    table = np.loadtxt(options.result, delimiter=",", skiprows=1, usecols=range(4))
    layer.gravity(tuple(np.ascontiguousarray(table[:2, :3].T)), "g_z")  # compiles its kernels
    start = time.perf_counter()
    effect = layer.gravity(tuple(np.ascontiguousarray(table[:, :3].T)), "g_z")
    seconds = time.perf_counter() - start
    difference = float(np.abs(effect - table[:, 3]).max() / np.abs(effect).max())
    print(json.dumps({"seconds": seconds, "difference": difference}))


if __name__ == "__main__":
    main()

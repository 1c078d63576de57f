"""Mesh2HRTF projects that NumCalc and Telar both run, and the errors of their output.

The files have the time factor exp(-iwt); the references, and all values here, have exp(+jwt).
"""

import cmath
import csv
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

SPEED = 343.0
Point = tuple[float, ...]


@dataclass
class Mesh:
    vertices: list[Point]
    triangles: list[tuple[int, ...]]

    def centroids(self) -> list[Point]:
        return [
            tuple(sum(self.vertices[corner][axis] for corner in triangle) / 3 for axis in range(3))
            for triangle in self.triangles
        ]


@dataclass
class Case:
    frequency: float
    source: Point
    plane_wave: bool  # The source is a direction of travel, and else a position.
    receivers: list[Point]
    surface: dict[int, complex]  # The total pressure, by triangle.
    incident: list[complex]
    scattered: list[complex]


def read_off(path: Path) -> Mesh:
    rows = [line.split() for line in path.read_text().splitlines()[1:] if line.strip()]
    count = int(rows[0][0])
    return Mesh(
        [tuple(map(float, row[:3])) for row in rows[1 : 1 + count]],
        [tuple(map(int, row[1:4])) for row in rows[1 + count :]],
    )


def hankel(x: float, count: int) -> list[complex]:
    """Spherical, of the second kind. Its real part loses its digits beyond the order x."""
    values = [1j * cmath.exp(-1j * x) / x, (1j / x - 1) * cmath.exp(-1j * x) / x]
    for n in range(1, count):
        values.append((2 * n + 1) / x * values[n] - values[n - 1])
    return values


def legendre_sum(terms: Sequence[complex], cosine: float) -> complex:
    total, previous, current = 0j, 0.0, 1.0
    for n, term in enumerate(terms):
        total += term * current
        previous, current = current, ((2 * n + 1) * cosine * current - n * previous) / (n + 1)
    return total


def sphere(mesh: Mesh, ka: float) -> Case:
    """The rigid unit sphere in a wave along +z, by its series, with receivers at radius 3."""
    count = int(ka + 6 * ka ** (1 / 3) + 3)
    near, far = hankel(ka, count), hankel(3 * ka, count)
    slopes = [n / ka * near[n] - near[n + 1] for n in range(count)]
    weights = [(2 * n + 1) * (-1j) ** n / slopes[n] for n in range(count)]
    on_surface = [-1j / ka**2 * weight for weight in weights]
    in_fluid = [-weights[n] * slopes[n].real * far[n] for n in range(count)]
    angles = [math.radians(degrees) for degrees in range(0, 360, 5)]
    return Case(
        ka * SPEED / (2 * math.pi),
        (0, 0, 1),
        True,
        [(3 * math.sin(angle), 0, 3 * math.cos(angle)) for angle in angles],
        {
            index: legendre_sum(on_surface, at[2] / math.hypot(*at))
            for index, at in enumerate(mesh.centroids())
        },
        [cmath.exp(-3j * ka * math.cos(angle)) for angle in angles],
        [legendre_sum(in_fluid, math.cos(angle)) for angle in angles],
    )


def head(data: Path) -> Case:
    """The head at 4 kHz, against the dense solution of the reference data."""

    def rows(name: str) -> list[dict[str, str]]:
        return list(csv.DictReader((data / name).read_text().splitlines()))

    def phasor(row: dict[str, str], name: str) -> complex:
        return complex(float(row[f"{name}_re"]), float(row[f"{name}_im"]))

    field = rows("head_field.csv")
    return Case(
        4000,
        (0.1, 0.5, 0.2),
        False,
        [tuple(float(row[axis]) for axis in "xyz") for row in field],
        {8 * index: phasor(row, "p") for index, row in enumerate(rows("head_surface.csv"))},
        [phasor(row, "pinc") for row in field],
        [phasor(row, "ps") for row in field],
    )


def write_project(folder: Path, mesh: Mesh, case: Case) -> None:
    """One step, for NumCalc's multilevel method with its default solver and preconditioner."""

    def write_list(name: str, rows: Sequence[Sequence[float]]) -> None:
        lines = (" ".join(map(str, [number, *row])) for number, row in enumerate(rows))
        (folder / name).write_text(f"{len(rows)}\n" + "\n".join(lines) + "\n")

    first = len(mesh.vertices)
    nodes = mesh.vertices + case.receivers
    elements = [(*triangle, 0, 0, 0) for triangle in mesh.triangles]
    elements += [(at, at + 1, at + 2, 2, 0, 1) for at in range(first, len(nodes) - 2)]
    folder.mkdir(parents=True)
    write_list("Nodes.txt", nodes)
    write_list("Elements.txt", elements)
    lines = [
        "Mesh2HRTF 1.0.0",
        "Comparison",
        "0 0 0 0 7 0",
        "1 1 1 0 1 0 0",
        "0 2",
        "0 0 0",
        f"1 {case.frequency} 0",
        f"2 {len(elements)} {len(nodes)} 0 0 2 1 4 0",
        f"{int(case.plane_wave)} {int(not case.plane_wave)} 0 0 0 0 0",
        "0 0 0 0",
        f"{SPEED} 1.2 1 0 0 0 0",
        "NODES\nNodes.txt\nELEMENTS\nElements.txt\nBOUNDARY\nRETU",
        "PLANE WAVES" if case.plane_wave else "POINT SOURCES",
        f"0 {' '.join(map(str, case.source))} 1 -1 0 -1",
        "POST PROCESS\nEND\n",
    ]
    (folder / "NC.inp").write_text("\n".join(lines))


def errors(folder: Path, case: Case) -> tuple[float, float]:
    """The relative L2 errors of the surface pressure and of the scattered field."""

    def pressures(name: str) -> list[complex]:
        rows = map(str.split, (folder / "be.out/be.1" / name).read_text().splitlines()[3:])
        return [complex(float(real), -float(imaginary)) for _, real, imaginary in rows]

    def error(exact: dict[int, complex], found: Callable[[int], complex]) -> float:
        wrong = math.hypot(*(abs(found(index) - value) for index, value in exact.items()))
        return wrong / math.hypot(*map(abs, exact.values()))

    surface, field = pressures("pBoundary"), pressures("pEvalGrid")
    return (
        error(case.surface, lambda index: surface[index]),
        error(dict(enumerate(case.scattered)), lambda index: field[index] - case.incident[index]),
    )

"""SimPEG's side of bench/compare: makes a mesh and a survey, and times its forward and inverse."""

import argparse
import contextlib
import json
import resource
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import simpeg
from discretize import TensorMesh
from simpeg.potential_fields import gravity

Array = Any
# Telar's name and the sign that turns z down, for each of SimPEG's components.
FIELDS = {
    "g_z": {"gz": ("g_z", -1)},
    "tensor": {
        "gxx": ("g_ee", 1),
        "gyy": ("g_nn", 1),
        "gzz": ("g_zz", 1),
        "gxy": ("g_en", 1),
        "gxz": ("g_ez", -1),
        "gyz": ("g_nz", -1),
    },
}


def generate(folder: Path, stations: int) -> None:
    """100 by 100 by 20 cells with random densities, and with a block and a sphere."""
    random = np.random.default_rng(2027)
    mesh = TensorMesh([[(25, 100)], [(25, 100)], [(20, 20)]], origin=[0, 0, -400])
    at = mesh.cell_centers
    block = np.all((at > [500, 625, -240]) & (at < [1000, 1125, -80]), axis=1)
    sphere = np.linalg.norm(at - [1750, 1625, -200], axis=1) < 120
    models = {
        "random.den": random.uniform(-0.5, 0.5, mesh.n_cells),
        "bodies.den": 0.3 * block + 0.5 * sphere,
    }
    mesh.write_UBC("mesh.msh", models, directory=str(folder))
    points = random.uniform([0, 0, 1], [2500, 2500, 21], (stations, 3))
    np.savetxt(folder / "stations.csv", points, delimiter=",", header="x,y,z", comments="")


def load(path: Path) -> Array:
    return np.loadtxt(path, delimiter=",", skiprows=1)


def simulation(mesh: Any, points: Array, components: list[str], **options: Any) -> Any:
    receivers = gravity.receivers.Point(points, components=components)
    return gravity.Simulation3DIntegral(
        mesh,
        survey=gravity.Survey(gravity.sources.SourceField([receivers])),
        rhoMap=simpeg.maps.IdentityMap(nP=mesh.n_cells),
        engine="choclo",
        **options,
    )


def warm_up(components: list[str], **options: Any) -> None:
    """Compile the kernels."""
    small = TensorMesh([2, 2, 2])
    simulation(small, np.array([[0.3, 0.4, 5.0]]), components, **options).dpred(np.ones(8))


def forward(folder: Path, fields: str) -> dict[str, float]:
    """The time, and the worst difference from telar.csv over each field's peak."""
    mesh = TensorMesh.read_UBC(str(folder / "mesh.msh"))
    model = mesh.read_model_UBC(str(folder / "random.den"))
    components = list(FIELDS[fields])
    options = {"store_sensitivities": "forward_only", "sensitivity_dtype": np.float64}
    warm_up(components, **options)
    points = load(folder / "stations.csv")
    start = time.perf_counter()
    values = simulation(mesh, points, components, **options).dpred(model)
    seconds = time.perf_counter() - start
    values = values.reshape(len(points), -1) * [sign for _, sign in FIELDS[fields].values()]
    difference = np.abs(values - load(folder / "telar.csv")[:, 3:]).max(axis=0)
    return {"seconds": seconds, "difference": float((difference / np.abs(values).max(0)).max())}


def add_noise(folder: Path) -> None:
    """Turn telar.csv into data.csv, with noise of 1 % of the peak."""
    table = load(folder / "telar.csv")
    error = 0.01 * np.abs(table[:, 3]).max()
    table[:, 3] += np.random.default_rng(1).normal(0, error, len(table))
    table = np.column_stack([table, np.full(len(table), error)])
    np.savetxt(folder / "data.csv", table, delimiter=",", header="x,y,z,g_z,error", comments="")


def invert(folder: Path) -> dict[str, float]:
    """Smooth and depth-weighted as Telar's is, with the matrix in memory in single precision."""
    mesh = TensorMesh.read_UBC(str(folder / "mesh.msh"))
    table = load(folder / "data.csv")
    warm_up(["gz"])
    start = time.perf_counter()
    survey = simulation(mesh, table[:, :3], ["gz"])
    data = simpeg.data.Data(survey.survey, dobs=-table[:, 3], standard_deviation=table[:, 4])
    misfit = simpeg.data_misfit.L2DataMisfit(data=data, simulation=survey)
    depth = simpeg.utils.depth_weighting(mesh, table[:, :3], exponent=2, threshold=10)
    lengths = {f"length_scale_{axis}": 2.5 for axis in "xyz"}
    measure = simpeg.regularization.WeightedLeastSquares(
        mesh, weights={"depth": depth**2}, reference_model=np.zeros(mesh.n_cells), **lengths
    )
    solver = simpeg.optimization.ProjectedGNCG(maxIter=40, cg_maxiter=20, cg_rtol=0.05, tolF=0)
    steps = [
        simpeg.directives.BetaEstimate_ByEig(beta0_ratio=0.1, random_seed=1),
        simpeg.directives.BetaSchedule(coolingFactor=8, coolingRate=1),
        simpeg.directives.UpdatePreconditioner(),
        simpeg.directives.TargetMisfit(chifact=1),
    ]
    problem = simpeg.inverse_problem.BaseInvProblem(misfit, measure, solver)
    model = simpeg.inversion.BaseInversion(problem, steps).run(np.zeros(mesh.n_cells))
    seconds = time.perf_counter() - start
    truth = mesh.read_model_UBC(str(folder / "bodies.den"))
    ours = mesh.read_model_UBC(str(folder / "inverted/model.den"))
    return {
        "seconds": seconds,
        "misfit": float(misfit(model)) / len(table),
        "bytes": 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
        "likeness": float(np.corrcoef(model, truth)[0, 1]),
        "our_likeness": float(np.corrcoef(ours, truth)[0, 1]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("action", choices=["generate", "forward", "noise", "invert"])
    parser.add_argument("--fields", choices=FIELDS)
    parser.add_argument("--stations", type=int)
    options = parser.parse_args()
    answer: object = simpeg.__version__
    with contextlib.redirect_stdout(sys.stderr):
        if options.action == "generate":
            generate(options.folder, options.stations)
        elif options.action == "forward":
            answer = forward(options.folder, options.fields)
        elif options.action == "noise":
            add_noise(options.folder)
        else:
            answer = invert(options.folder)
    print(json.dumps(answer))


if __name__ == "__main__":
    main()

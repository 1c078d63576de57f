"""The antenna's operators and imaging beside FINUFFT, FMM3D and NumPy, on all cores."""

from typing import Any

from .setup import CORES, Setup

TOLERANCE = "1e-4"


def record(setup: Setup, case: str) -> Any:
    job = ["bench", f"antenna/{case}", "--gpus", "0", "--repeats", str(5 * setup.repeats)]
    return setup.report(*job)["result"]["records"][0]


def show(label: str, ours: Any, seconds: float, peer: str, theirs: Any) -> None:
    assert round(ours["rate"] * ours["seconds"]) == theirs["pairs"], "the two jobs differ"
    print(
        f"{label}: Telar {seconds:.4f} s, error {ours['error']:.0e}; {peer} {theirs['version']} "
        f"{theirs['seconds']:.4f} s, error {theirs['error']:.0e}; "
        f"ratio {theirs['seconds'] / seconds:.1f}",
        flush=True,
    )


def finufft(setup: Setup) -> None:
    """One product to far-field samples, without the set-up of either."""
    station, helix = 1.6 / 49 * 1.8e9 / 299792458, 0.2 / 109 * 4.5e9 / 299792458
    cases = {
        "station": (station, [9, 9, 49], ["180", "120"]),
        "helix": (helix, [40, 40, 109], ["180", "120"]),
        "cube": (18 / 92, [92, 92, 92], ["158", "316"]),
    }
    for name, (cell, counts, steps) in cases.items():
        ours = record(setup, f"product-far-{name}")
        job = ["--sides", *[str(cell * count) for count in counts], "--cell", str(cell)]
        job += ["--steps", *steps, "--tolerance", TOLERANCE]
        theirs = setup.ask("finufft", "finufft_far.py", *job, threads=CORES)
        show(name, ours, ours["seconds"], "FINUFFT", theirs)


def maxwell(setup: Setup) -> None:
    """One product to a close plane, with the set-up of both."""
    ours = record(setup, "product-plate")
    job = ["--side", "20", "--count", "2.2e4", "--tolerance", TOLERANCE]
    theirs = setup.ask("fmm3dpy", "fmm3d_dipoles.py", *job, threads=CORES)
    show("plate", ours, ours["first_seconds"], "fmm3dpy", theirs)


def imaging(setup: Setup) -> None:
    """The thesis's sizes, from the samples to the image."""
    ours = record(setup, "imaging")
    theirs = setup.ask("scipy", "numpy_imaging.py", threads=CORES)
    seconds = theirs["fill"] + theirs["solve"] + theirs["voxels"]
    print(f"imaging: Telar {ours['seconds']:.3f} s; {ours['remark']}")
    print(
        f"NumPy {theirs['version']}: {seconds:.2f} s (fill {theirs['fill']:.2f}, solve "
        f"{theirs['solve']:.2f}, or {theirs['lsqr']:.2f} by SciPy's LSQR, voxels "
        f"{theirs['voxels']:.2f}); residual {theirs['residual']:.1e}; "
        f"ratio {seconds / ours['seconds']:.1f}"
    )

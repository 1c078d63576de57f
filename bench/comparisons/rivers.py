"""Drainage on one core, beside pyflwdir, RichDEM and WhiteboxTools."""

import os
from statistics import median

from .setup import Setup


def drainage(setup: Setup) -> None:
    if not setup.python or not (setup.python.parent / "whitebox_tools").exists():
        print(
            "drainage: skipped; give --python of an environment with conda-forge's pyflwdir, "
            "richdem, whitebox_tools and rasterio"
        )
        return
    real = [setup.data / "land/dem/jacksboro.tif"] if setup.data else []
    folder = setup.folder / "dems"
    folder.mkdir()
    setup.ask("pyflwdir", "drainage.py", "make", folder, *real)
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    for dem in sorted(folder.glob("*.tif")):
        results = [
            setup.report("river", "drainage", dem, "-o", folder / "out", "--gpus", "0")["result"]
            for _ in range(setup.repeats)
        ]
        cells = results[0]["valid"]
        ours = {
            stage: median(result["seconds"][stage] for result in results)
            for stage in ("condition", "accumulate")
        }
        rates = ", ".join(f"{stage} {cells / time:.3g} cells/s" for stage, time in ours.items())
        print(f"{dem.stem}, {results[0]['raised_cells'] / cells:.0%} raised: Telar {rates}")
        peers = setup.ask(
            "pyflwdir", "drainage.py", "time", dem, folder / "out", str(setup.repeats)
        )
        for peer, found in peers.items():
            ratios = ", ".join(
                f"{stage} {cells / found[stage]:.3g} (ratio {found[stage] / time:.1f})"
                for stage, time in ours.items()
            )
            print(
                f"  {peer}: {ratios}; heights within {found['height_difference']:.1g} m, "
                f"{found['other_counts']:.2%} of the counts differ"
            )
    os.sched_setaffinity(0, cores)

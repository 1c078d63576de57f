"""The N-body thesis's comparison: one case on each way to use this machine."""

from typing import Any

from .setup import Setup


def joules_of(setup: Setup, timed: Any) -> tuple[float | None, str]:
    """Of one run, and what was measured."""
    if setup.meter:
        begin, end = map(str, timed["window"])
        report = setup.report("info", "--meter", setup.meter, "--from", begin, "--to", end)
        return report["result"]["joules"] / timed["runs"], "external meter"
    for part, label in [
        ("total", "all counters"),
        ("gpu", "the GPU alone"),
        ("cpu", "the CPU alone"),
    ]:
        if timed["joules"][part] is not None:
            return timed["joules"][part] / timed["runs"], label
    return None, timed["joules"]["reason"]


def machines(setup: Setup) -> None:
    """A speed-up is over one core. Efficiency is over the cores, or over one GPU on one rank."""
    info = setup.report("info")
    cores, gpus = info["machine"]["cores"], info["choices"]["gpus"]
    # Ranks, and the cores and the GPUs of each.
    layouts = {"one core": (1, 1, 0), "threads": (1, cores, 0), "MPI": (cores, 1, 0)}
    if cores >= 4:
        layouts["MPI with threads"] = (2, cores // 2, 0)
    if gpus > 0:
        layouts |= {"GPU": (1, 0, 1), "MPI with GPU": (max(2, gpus), 0, 1)}
    print(f"five steps of 256,000 bodies on {info['machine']['cpu']}")
    print(
        "workers           ranks    seconds  speed-up  efficiency    joules   watts  interactions/J"
    )
    seconds: dict[str, float] = {}
    for name, (ranks, cpus, cards) in layouts.items():
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", str(ranks)]
        # A GPU's counter of joules needs a window of seconds; one core needs a minute a run.
        repeats = setup.repeats * (25 if cards else ranks * cpus > 1)
        job = [
            "thesis/nbody-256000",
            "--cpus",
            str(cpus),
            "--gpus",
            str(cards),
            "--repeats",
            str(repeats),
        ]
        record = setup.report("bench", *job, launcher=launcher if ranks > 1 else [])["result"][
            "records"
        ][0]
        own = seconds[name] = record["seconds"]
        ideal = seconds["GPU"] / min(ranks, gpus) if cards else seconds["one core"] / (ranks * cpus)
        joules, source = joules_of(setup, record["timed"])
        energy = (
            f"{joules:9.1f} {joules / own:7.0f} {record['rate'] * own / joules:15.3g}"
            if joules
            else f"{'-':>9}"
        )
        print(
            f"{name:<17} {ranks:5} {own:10.4g} {seconds['one core'] / own:9.1f} "
            f"{100 * ideal / own:9.0f} % {energy}  {source}",
            flush=True,
        )

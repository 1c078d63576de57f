"""What every comparison uses: the programs, and a folder to work in."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

PEERS = Path(__file__).resolve().parents[1] / "peers"
CORES = len(os.sched_getaffinity(0))


@dataclass
class Setup:
    telar: Path
    python: Path | None
    repeats: int
    folder: Path
    numcalc: Path | None
    data: Path | None
    meter: Path | None
    athena: Path | None
    amrex: Path | None

    def report(
        self, *arguments: str | Path, cache: Path | None = None, launcher: Sequence[str] = ()
    ) -> Any:
        """Run Telar and return its report, with the whole process's time added."""
        path = self.folder / "report.json"
        environment = os.environ | ({"XDG_CACHE_HOME": str(cache)} if cache else {})
        start = time.perf_counter()
        done = subprocess.run(
            [*launcher, self.telar, *arguments, "--report", path],
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            sys.exit(done.stderr)
        report = json.loads(path.read_text())
        report["seconds"]["process"] = seconds
        return report

    def peer_python(self, package: str) -> Path:
        """The interpreter that was given, or else one of our own with the package installed."""
        if self.python:
            return self.python
        cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        home = cache / "telar" / f"peer-{package}"
        if not (home / "complete").exists():
            print(f"installing {package} in {home}", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", home], check=True)
            subprocess.run([home / "bin/pip", "install", "--quiet", package], check=True)
            (home / "complete").touch()
        return home / "bin/python"

    def ask(self, package: str, script: str, *arguments: str | Path, threads: int = 1) -> Any:
        """Run a script of the folder peers, and return the JSON that it prints."""
        environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
        environment |= dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS"], str(threads))
        environment["PYTHONPATH"] = str(PEERS.parent)
        command = [self.peer_python(package), PEERS / script, *arguments]
        return json.loads(subprocess.check_output(command, env=environment))


def compute_seconds(reports: Sequence[Any]) -> float:
    return float(median(report["seconds"]["compute"] for report in reports))

"""Runs each job of jobs.py on Polars and on frazil, and prints a table: compare.py [NAME ...]."""

import importlib.metadata
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from jobs import JOBS

ROOT = Path(__file__).resolve().parents[3]
SCRIPT = str(Path(__file__).with_name("jobs.py").resolve())
# These find frazil through Narwhals, so they are run without the switch too.
NEED_NO_SWITCH = {"plotly", "altair"}
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "MARIMO_SKIP_UPDATE_CHECK": "1",
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
}


def register_entry_point(folder):
    """As installing frazil's wheel would."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    module = project["entry-points"]["narwhals.plugins"]["frazil"]
    (about := Path(folder, "frazil-0.dist-info")).mkdir()
    (about / "METADATA").write_text("Name: frazil\nVersion: 0\n")
    (about / "entry_points.txt").write_text(f"[narwhals.plugins]\nfrazil = {module}\n")


def result_of(*arguments):
    """The last line that the job prints, or None if it fails."""
    with tempfile.TemporaryDirectory() as folder:
        register_entry_point(folder)
        paths = {"PYTHONPATH": os.pathsep.join([str(ROOT / "python"), folder]), "HOME": folder}
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | NO_TELEMETRY | paths,
            capture_output=True,
            text=True,
            timeout=300,
        )
    if done.returncode != 0:
        print(*arguments, done.stderr[-2000:], file=sys.stderr)
        return None
    return done.stdout.splitlines()[-1]


def verdict(name):
    theirs, ours = result_of(SCRIPT, name), [result_of("-m", "frazil", SCRIPT, name)]
    if name in NEED_NO_SWITCH:
        ours.append(result_of(SCRIPT, name, "frazil"))
    if None in ours:
        return "fails"
    if theirs is None:
        return "runs, and Polars fails"
    for own in set(ours) - {theirs}:
        start = max(len(os.path.commonprefix([own, theirs])) - 80, 0)
        print(name, own[start:][:300], theirs[start:][:300], sep="\n", file=sys.stderr)
        return "differs"
    return "same, also without the switch" if name in NEED_NO_SWITCH else "same"


if __name__ == "__main__":
    print("| Library | Version | Job | Result beside Polars |\n|---|---|---|---|")
    verdicts = []
    for name in sys.argv[1:] or JOBS:
        verdicts.append(verdict(name))
        version = importlib.metadata.version(name)
        print(f"| {name} | {version} | {JOBS[name].__doc__} | {verdicts[-1]} |", flush=True)
    sys.exit("fails" in verdicts or "differs" in verdicts)

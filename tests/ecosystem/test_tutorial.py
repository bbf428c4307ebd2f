"""The tutorial runs from top to bottom, and prints what it shows."""

import contextlib
import io
import os
import pty
import re
import subprocess
import termios
import tty
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

import frazil as pl

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("FRAZIL_BUILD_FOLDER", ROOT / "build/dev"))
TEXT = (ROOT / "docs/tutorial.md").read_text("utf-8")
# A block of code, and the block of output after it if it prints anything.
STEP = re.compile(r"^```(python|sh)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.M | re.S)
STEPS = STEP.findall(TEXT)


def printed_by_python(code, names):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(compile(code, "tutorial.py", "exec"), names)
    return output.getvalue()


def printed_at_a_terminal(commands):
    screen, terminal = pty.openpty()
    tty.setraw(terminal)
    termios.tcsetwinsize(terminal, (50, 100))
    environment = {"PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}", "NO_COLOR": "1"}
    # Messages go to a pipe, since a slow machine would draw a progress bar on a terminal.
    done = subprocess.run(
        ["sh", "-e", "-c", commands],
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        stdout=terminal,
        stderr=subprocess.PIPE,
        timeout=120,
    )
    os.close(terminal)
    output = b""
    # Linux ends a terminal's output with an error.
    with open(screen, "rb", buffering=0) as file, contextlib.suppress(OSError):
        while part := file.read(4096):
            output += part
    assert done.returncode in ((2,) if done.stderr else (0, 1)), commands
    return (output + done.stderr).decode()


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """What a reader has at the end: each step's output, the variables and the folder."""
    folder, names = tmp_path_factory.mktemp("tutorial"), {}
    with contextlib.chdir(folder), pl.Config():
        outputs = [
            printed_by_python(code, names) if language == "python" else printed_at_a_terminal(code)
            for language, code, _ in STEPS
        ]
    return SimpleNamespace(outputs=outputs, names=names, folder=folder)


def test_every_block_is_part_of_a_step():
    assert {language for language, _, _ in STEPS} == {"python", "sh"}
    assert "```" not in STEP.sub("", TEXT)


@pytest.mark.parametrize("step", range(len(STEPS)))
def test_a_step_prints_what_is_shown(followed, step):
    shown, printed = STEPS[step][2], followed.outputs[step]
    if "…" in shown:
        # Messages are shown with their long lines broken.
        fixed = (re.escape(" ".join(part.split())) for part in shown.split("…"))
        assert re.fullmatch(".*".join(fixed), " ".join(printed.split())), printed
    else:
        assert printed == shown


def test_the_limited_query_spills_and_has_the_unlimited_answer(followed):
    customers = followed.names["customers"]
    with contextlib.chdir(followed.folder):
        assert pl.read_parquet("customers.parquet").equals(customers.collect())
        _, figures = customers.head(1_000_000).profile(memory_limit="64MB")
    assert figures["spilled_bytes"].sum() > 0


def test_the_image_is_of_the_chart(followed):
    """To draw it again, install vl-convert-python and call `chart.save("docs/tutorial.svg")`."""
    totals = pl.DataFrame(followed.names["chart"].data).sort("city", "month")
    paths = ElementTree.parse(ROOT / "docs/tutorial.svg").findall(".//{*}path")
    lines = [path for path in paths if path.get("aria-roledescription") == "line mark"]
    drawn = [float(y) for line in lines for y in re.findall(r",([\d.]+)", line.get("d"))]
    # Heights are measured from the top, so they fall as totals rise.
    heights = totals.select(pl.corr("total", pl.lit(pl.Series(drawn))))
    assert heights.item() == pytest.approx(-1, abs=1e-8)
    assert "Tromsø" in lines[-1].get("aria-label")
    assert (followed.folder / "monthly.html").stat().st_size > 0

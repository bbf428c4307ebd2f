"""The `frazil` command at a terminal, which a pseudo-terminal stands for."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

import pytest

import frazil as pl

pytestmark = pytest.mark.once

PROMPT = "frazil> "
STYLE = re.compile(r"\x1b\[[012]m")


class Terminal:
    def __init__(self, *command, columns=100, **environment):
        self.screen, own = os.openpty()
        fcntl.ioctl(own, termios.TIOCSWINSZ, struct.pack("HHHH", 30, columns, 0, 0))
        settings = os.environ | {"TERM": "xterm", "LC_ALL": "C"} | environment
        # It becomes the controlling terminal, so that Ctrl-C is a signal.
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command], stdin=own, stdout=own, stderr=own, env=settings
        )
        os.close(own)
        self.unread = b""

    def _read(self):
        assert select.select([self.screen], [], [], 60)[0], self.unread.decode()
        try:
            self.unread += os.read(self.screen, 1 << 16)
        except OSError:
            return False
        return True

    def until(self, text):
        while text.encode() not in self.unread:
            assert self._read(), self.unread.decode()
        shown, _, self.unread = self.unread.partition(text.encode())
        return STYLE.sub("", shown.decode())

    def type(self, keys):
        os.write(self.screen, keys.encode())

    def prompt(self, text=PROMPT):
        """What it shows until it waits for keys."""
        shown = self.until(text)
        while termios.tcgetattr(self.screen)[3] & termios.ICANON:
            time.sleep(0.005)
        return shown

    def enter(self, line):
        self.type(line + "\r")
        return self.until("\r\n") + self.prompt()

    def finish(self, status=0):
        while self._read():
            pass
        os.close(self.screen)
        assert self.process.wait(60) == status
        return self.unread.decode()


@pytest.fixture
def shell(program):
    Path("sales.csv").write_text("shop,unit price,größe\neast,3,1\nwest,4,2\n")
    terminal = Terminal(program)
    assert ".help" in terminal.prompt()
    yield terminal
    terminal.process.kill()
    terminal.process.wait()


def test_a_table_is_the_default_and_obeys_no_color(program):
    Path("a.csv").write_text("x\n1\n")
    assert "\x1b[1mx\x1b[0m" in Terminal(program, "a.csv").finish()
    plain = Terminal(program, "a.csv", NO_COLOR="1").finish()
    assert "│   1 │" in plain and "\x1b" not in plain


@pytest.mark.parametrize("name", ["table", "csv", "json", "ndjson", "markdown"])
@pytest.mark.parametrize("command", ["", "stats", "freq", "schema"])
def test_control_characters_never_reach_it(program, command, name):
    evil = "\x1b]0;t\x07\r\n\x9b2J\x7f\u202e"
    pl.DataFrame({evil: [evil], "s": [{evil: [evil]}]}).write_parquet("evil.parquet")
    arguments = [*command.split(), "evil.parquet", "-f", name]
    shown = Terminal(program, *arguments, columns=500, NO_COLOR="1").finish()
    assert "u001b" in shown
    assert not re.search("[\x00-\x1f\x7f-\x9f\u202e]", shown.replace("\r\n", ""))


def test_bytes_are_not_written_to_it(program):
    Path("a.csv").write_text("x\n1\n")
    assert "not text" in Terminal(program, "convert", "a.csv", "-", "--to", "parquet").finish(2)


def test_several_lines_timing_and_errors(shell):
    shell.type("SELECT 'grüße;東京'\r")
    shell.prompt("...> ")
    shown = shell.enter("AS a;")
    assert "│ grüße;東京 │" in shown and re.search(r"\d\.\d{3} s", shown)
    assert "no_table" in shell.enter("FROM no_table;")
    assert ".tables" in shell.enter(".help")
    shell.type("\x04")
    shell.finish()


def test_completion(shell):
    shell.enter("CREATE TABLE purchases AS FROM 'sal\t;")
    shown = shell.enter("SELE\t unit\t + grö\t AS total FROM purc\t ORDER BY 1;")
    assert re.findall(r"│ +(\d) │", shown) == ["4", "6"]
    Path("other.csv").write_text("quantity\n77\n")
    assert "77" in shell.enter("FROM 'other.csv' SELECT quan\t;")
    assert "purchases" in shell.enter(".tab\t")


def test_ctrl_c_stops_only_the_query(shell):
    shell.enter("CREATE TABLE kept AS SELECT 41 + 1 AS answer;")
    shell.type("SELECT count(*) FROM range(1000000000000) t(i) WHERE i * 3 % 7 = 9;\r")
    shell.until("% [")
    shell.type("\x03")
    assert "stopped" in shell.prompt()
    shell.type("SELECT half\r")
    shell.prompt("...> ")
    shell.type("\x03")
    shell.prompt()
    assert "42" in shell.enter("FROM kept;")


def test_history_is_kept_without_secrets(shell, program):
    shell.enter("SELECT 6 * 7 AS answer;")
    shell.enter("SELECT 'https://host/a.csv?sig=hidden';")
    shell.type(".quit\r")
    shell.finish()
    history = Path(".local/state/frazil/history")
    assert "hidden" not in history.read_text() and history.stat().st_mode & 0o077 == 0
    again = Terminal(program)
    again.prompt()
    assert "42" in again.enter("\x1b[A\x1b[A")
    again.type("\x04")
    again.finish()

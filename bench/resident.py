"""Another process's memory, seen from outside."""

from pathlib import Path

SAMPLE_SECONDS = 0.002


def anonymous_bytes(process: int | None) -> int:
    """What it has in memory that no file backs; zero once it has ended."""
    status = Path(f"/proc/{process}/status").read_text()
    lines = [line for line in status.splitlines() if line.startswith("RssAnon")]
    return int(lines[0].split()[1]) * 1024 if lines else 0

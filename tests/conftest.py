"""Makes each folder's shared modules importable, and leaves out what awaits a feature."""

import sys
from pathlib import Path

AWAITING = Path(__file__).with_name("awaiting_features.txt")

sys.path += sorted({str(path.parent) for path in Path(__file__).parent.glob("*/*.py")})


def pytest_addoption(parser):
    parser.addoption("--awaiting", action="store_true", help=f"run only what {AWAITING.name} lists")


def pytest_collection_modifyitems(config, items):
    lines = AWAITING.read_text(encoding="utf-8").splitlines()
    listed = {line for line in lines if line and not line.startswith("#")}
    kept, dropped = [], []
    for item in items:
        is_listed = item.nodeid.split("[")[0] in listed
        (kept if is_listed == config.getoption("--awaiting") else dropped).append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept

"""The decorator by which docstrings share the descriptions of arguments."""

import inspect
import subprocess
import sys

import pytest

from frazil._docstrings import with_arguments_of

pytestmark = pytest.mark.once


def read(source, *, columns=None, name=None, offset=0, limit=None):
    """Reads.

    Args:
        source: A path. This goes on:
            in a second line.
        columns: Which ones.
        name, offset: Of an index.
        limit: How many rows.

    Examples:
        >>> read("a")
    """


def test_it_takes_what_the_signature_has_and_its_own_text_wins():
    class Reader:
        @with_arguments_of(read)
        def scan(self, source, *, limit=None, cache=True, name=None, offset=0):
            """Scans.

            Args:
                cache: Unused.
                limit: How many files.

            Examples:
                >>> scan("a")
            """

    assert inspect.getdoc(Reader.scan).splitlines() == [
        "Scans.",
        "",
        "Args:",
        "    source: A path. This goes on:",
        "        in a second line.",
        "    limit: How many files.",
        "    cache: Unused.",
        "    name, offset: Of an index.",
        "",
        "Examples:",
        '    >>> scan("a")',
    ]


def test_frazil_imports_without_docstrings():
    script = "import frazil; print(frazil.scan_csv.__doc__)"
    assert subprocess.check_output([sys.executable, "-B", "-OO", "-c", script]).strip() == b"None"

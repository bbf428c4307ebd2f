"""The most used names, and all that Polars lacks, explain their arguments and have an example.

Every example in a docstring runs in an empty folder, with only `pl` imported.
"""

import doctest
import inspect
import re
from pathlib import Path

import polars
import polars.testing
import pytest

import frazil as pl
import frazil.testing

pytestmark = pytest.mark.once

NAMESPACES = ("arr", "bin", "cat", "dt", "ext", "list", "map", "meta", "name", "str", "struct")
MOST_USED = Path(__file__).with_name("most_used_names.txt").read_text("utf-8").split()
# Polars has these too, in another module or under a spelling that it has removed.
NOT_OUR_OWN = re.compile(
    r"pl\.(\w+Type|DataTypeClass)|\w+\.(melt|with_row_count|fetch|count)"
    r"|Expr\.(str\.concat|cat\.get_categories)"
)


def owners(library):
    column, when = library.col("a"), library.when(True)
    classes = ("Config", "DataFrame", "LazyFrame", "Series", "Expr", "Schema", "SQLContext")
    return {
        "pl": library,
        **{
            name: getattr(library, name)
            for name in (*classes, "selectors", "testing", "exceptions")
        },
        **{f"Expr.{name}": type(getattr(column, name)) for name in NAMESPACES},
        "GroupBy": type(library.DataFrame({"a": [1]}).group_by("a")),
        "LazyGroupBy": type(library.LazyFrame().group_by("a")),
        "When": type(when),
        "Then": type(when.then(1)),
    }


def public_members():
    found = {}
    for title, owner in (owners(pl) | {"Rejects": pl.Rejects, "RayEngine": pl.RayEngine}).items():
        for name in dir(owner):
            member = None if name.startswith("_") else getattr(owner, name)
            module = getattr(member, "__module__", None) or ""
            if isinstance(member, property) or module.startswith("frazil"):
                found[f"{title}.{name}"] = member
    return found


MEMBERS = public_members()
THEIRS = {f"{title}.{name}" for title, owner in owners(polars).items() for name in dir(owner)}
OUR_OWN = [
    name
    for name in MEMBERS.keys() - THEIRS
    if not NOT_OUR_OWN.fullmatch(name) and not name.startswith(("Rejects.", "RayEngine."))
]
# Names may share a docstring, as the methods of both kinds of frame do.
WITH_EXAMPLES = {
    text: name
    for name, member in MEMBERS.items()
    if ">>> " in (text := inspect.getdoc(member) or "")
}


def arguments_of(member):
    is_ours = not inspect.isclass(member) or inspect.isfunction(member.__init__)
    if not callable(member) or not is_ours:
        return []
    return [name for name in inspect.signature(member).parameters if name != "self"]


@pytest.mark.parametrize("name", sorted({*MOST_USED, *OUR_OWN}))
def test_it_explains_its_arguments_and_has_an_example(name):
    text = inspect.getdoc(MEMBERS[name]) or ""
    explanation, heading, examples = text.partition("\nExamples:\n")
    assert heading and ">>> " in examples
    listed = " ".join(re.findall(r"^    ([*\w, ]+):", explanation.partition("\nArgs:\n")[2], re.M))
    assert set(re.findall(r"\w+", listed)) == set(arguments_of(MEMBERS[name]))


@pytest.mark.parametrize("text", WITH_EXAMPLES, ids=WITH_EXAMPLES.values())
def test_its_examples_print_what_they_show(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(text, {"pl": pl}, WITH_EXAMPLES[text], None, 0)
    report = []
    with pl.Config():
        failed, _ = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, out=report.append)
    assert failed == 0, "".join(report)

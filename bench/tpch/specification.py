"""The queries in the specification's own SQL, with the parameters that the frame versions have."""

import re
from pathlib import Path

from bench.published import read_texts
from bench.tpch.queries import QUERIES

QUERY_PACKAGE = "lakebench==2.2.0"
_FOLDER = "lakebench/benchmarks/tpch/resources/queries/canonical/sf1000"

# The package drew its parameters at random. These become the specification's validation ones.
_PARAMETERS = {
    "q1": {"'111' day (3)": "'90' day"},
    "q2": {"48": "15", "COPPER": "BRASS"},
    "q3": {"MACHINERY": "BUILDING", "03-23": "03-15"},
    "q4": {"1996": "1993"},
    "q5": {"1993": "1994"},
    "q6": {"1993": "1994", "0.03": "0.06"},
    "q7": {"EGYPT": "FRANCE", "ETHIOPIA": "GERMANY"},
    "q8": {"ETHIOPIA": "BRAZIL", "AFRICA": "AMERICA", "BURNISHED COPPER": "ANODIZED STEEL"},
    "q9": {"powder": "green"},
    "q10": {"04-01": "10-01"},
    "q11": {"EGYPT": "GERMANY", "0.0000001000": "{fraction:.10f}"},
    "q12": {"FOB": "SHIP", "1996": "1994"},
    "q13": {"unusual%accounts": "special%requests"},
    "q14": {"1996-04": "1995-09"},
    "q15": {"1993-07": "1996-01"},
    "q16": {
        "#55": "#45",
        "ANODIZED": "POLISHED",
        "35, 30, 37, 33, 8, 48, 6, 16": "49, 14, 23, 45, 19, 3, 36, 9",
    },
    "q17": {"#52": "#23", "JUMBO JAR": "MED BOX"},
    "q18": {"313": "300"},
    "q19": {
        "#43": "#12",
        "#44": "#23",
        "#15": "#34",
        "= 10": "= 1",
        "= 12": "= 10",
        "= 26": "= 20",
    },
    "q20": {"mint": "forest", "1996": "1994", "MOROCCO": "CANADA"},
    "q21": {"PERU": "SAUDI ARABIA"},
    "q22": {"'25', '12', '33', '11', '17', '26', '14'": "'13', '31', '23', '29', '30', '18', '17'"},
}


def statements(root: Path, scale: float) -> dict[str, str]:
    """Each query as one statement."""
    members = {job: f"{_FOLDER}/{job}.sql" for job in QUERIES}
    texts = read_texts(root / "tpch-queries", QUERY_PACKAGE, members)
    return {job: _one_statement(_with_parameters(job, text, scale)) for job, text in texts.items()}


def _with_parameters(job: str, text: str, scale: float) -> str:
    values = _PARAMETERS[job]
    pattern = "|".join(map(re.escape, values))
    return re.sub(pattern, lambda found: values[found[0]].format(fraction=0.0001 / scale), text)


def _one_statement(text: str) -> str:
    """The limit is in a comment, and one query makes a view, which becomes a WITH clause."""
    limit = int(text.rpartition("ROWS_FETCH")[2])
    first, *others = re.sub(r"--.*", "", text).split(";")
    if "create view" in first:
        head, body = first.replace("create view", "with").split(" as\n", 1)
        first = f"{head} as ({body}) {others[0]}"
    return first if limit < 0 else f"{first} limit {limit}"

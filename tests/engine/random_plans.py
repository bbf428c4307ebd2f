"""Seeded random queries, as source that runs on frazil and on Polars.

The source names `ORDER`, `RIGHT_ORDER` and `KEEP` where an order is otherwise left open. Polars gets
the order that frazil fixes by itself wherever a later step reads it.
"""

import math
import random

WORDS = ["", "ash", "birch", "a name that is too long to be inline", "cedar", "ähre"]
# Every frame has these columns, so that any step can follow any other.
SCHEMA = "{'k': pl.Int64, 'j': pl.Int32, 'x': pl.Float64, 's': pl.String, 'b': pl.Boolean}"
COLUMNS = "'k', 'j', 'x', 's', 'b'"


class Generator:
    def __init__(self, seed, max_rows=60):
        self.random = random.Random(seed)
        self.max_rows = max_rows
        self.lines = []

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def name(self, source):
        self.lines.append(f"f{len(self.lines)} = {source}")
        return f"f{len(self.lines) - 1}"

    def table(self):
        rows = self.pick(0, 1, 5, *[self.random.randrange(self.max_rows)] * 7)
        span = self.pick(1, 4, 30)
        stride = self.pick(1, 1, 10**12)
        draws = {
            "k": lambda: self.random.randrange(span) * stride,
            "j": lambda: self.random.randrange(-2, 6),
            "x": lambda: self.random.randrange(-40, 40) / 4,
            "s": lambda: self.random.choice(WORDS),
            "b": lambda: self.random.random() < 0.6,
        }
        data = {}
        for column, draw in draws.items():
            nulls = self.pick(0, 0, 0, 0.2, 0.2, 0.2, 0.2, 1)
            data[column] = [None if self.random.random() < nulls else draw() for _ in range(rows)]
        return self.name(f"pl.LazyFrame({data}, schema={SCHEMA})")

    def key_names(self):
        return self.random.sample(["k", "j", "s", "b"], self.pick(1, 1, 2, 3))

    def number(self, depth=2):
        if depth == 0:
            return self.pick("c('x')", "c('j').cast(pl.Float64)")

        def inner():
            return self.number(depth - 1)

        return self.pick(
            inner,
            lambda: f"({inner()} {self.pick('+', '-')} {self.pick(inner, '2')})",
            lambda: f"pl.when({self.test(depth - 1)}).then({inner()}).otherwise({inner()})",
            lambda: f"{inner()}.fill_null(1.5)",
            lambda: f"(c('x') - {self.reduction(depth - 1)})",
            lambda: f"{self.reduction(0)}.over({self.key_names()})",
            lambda: f"c('x').{self.pick('reverse()', 'sort()')}.over({self.key_names()})",
            lambda: f"{self.number(0)}.reverse()",
        )

    def reduction(self, depth):
        values = self.number(depth)
        if self.random.random() < 0.2:
            values += f".filter({self.test(0)})"
        return f"{values}.{self.pick('sum', 'min', 'max', 'first', 'last', 'median')}()"

    def test(self, depth=2):
        leaves = [
            lambda: f"(c('j') {self.pick('<', '>=', '==', '!=')} {self.random.randrange(5)})",
            lambda: f"(c('k') {self.pick('<', '>=')} {self.random.randrange(5)})",
            lambda: f"(c('s') != {self.random.choice(WORDS)!r})",
            lambda: f"c({self.key_names()[0]!r}).is_not_null()",
            "c('b')",
        ]
        if depth == 0:
            return self.pick(*leaves)
        return self.pick(
            *leaves,
            lambda: f"({self.test(depth - 1)} {self.pick('&', '|', '|')} {self.test(depth - 1)})",
            lambda: f"({self.number(depth - 1)} > 0)",
        )

    def join(self, left, right):
        how = self.pick("inner", "inner", "inner", "left", "right", "full", "semi", "anti", "cross")
        if how == "cross":
            joined = f"{left}.head(9).join({right}.head(7), how='cross', maintain_order=ORDER)"
            test = self.pick("c('j') == c('j_right')", "c('x') < c('x_right')", "c('b')")
            return f"{joined}.filter({test}).select('k', 'j', x='x_right', s='s', b='b_right')"
        keys = self.key_names()
        order = "RIGHT_ORDER" if how == "right" else self.pick("ORDER", "ORDER", "'left_right'")
        joined = (
            f"{left}.join({right}, on={keys}, how={how!r}, coalesce=True, "
            f"nulls_equal={self.pick(False, False, False, True)}, maintain_order={order})"
        )
        if how in ("semi", "anti"):
            return joined
        sources = {
            name: name if name in keys else self.pick(name, f"{name}_right") for name in "kjxsb"
        }
        if self.random.random() < 0.3:
            joined += ".filter((c('x') > 0) & (c('x_right') < 5) | (c('x') < -2) & c('b'))"
        limit = self.pick("", "", ".head(300)")
        return f"{joined}.select(**{sources}){limit}"

    def group(self, frame):
        keys = self.key_names()
        values = {
            "k": self.pick("c('k').max()", "c('k').last()"),
            "j": self.pick("pl.len()", "c('s').n_unique()", "c('b').sum()") + ".cast(pl.Int32)",
            "x": self.reduction(0),
            "s": self.pick("c('s').min()", "c('s').first()"),
            "b": self.pick("c('b').any()", "c('b').all()"),
        }
        listed = ", ".join(f"{name}={value}" for name, value in values.items() if name not in keys)
        order = self.pick("KEEP", "True")
        return f"{frame}.group_by({keys}, maintain_order={order}).agg({listed}).select({COLUMNS})"

    def sort(self, frame):
        keys = self.key_names()
        descending, nulls_last = ([self.random.random() < 0.5 for _ in keys] for _ in range(2))
        return f"{frame}.sort({keys}, {descending=}, {nulls_last=}, maintain_order=True)"

    def frame(self, depth):
        if depth == 0:
            return self.table()
        frame = self.frame(depth - 1)

        def other():
            return self.pick(self.table, self.table, frame, lambda: self.frame(depth // 2))

        keep = self.pick("first", "last", "none")
        return self.name(
            self.pick(
                lambda: f"{frame}.filter({self.test()})",
                lambda: f"{frame}.filter({self.test()})",
                lambda: f"{frame}.with_columns(x={self.number()}, b={self.test()})",
                lambda: f"{frame}.slice({self.pick(0, 2, -12)}, {self.pick(0, 4, 25, 25, None)})",
                lambda: (
                    f"{frame}.with_row_index().with_columns(j=c('index').cast(pl.Int32))"
                    ".drop('index')"
                ),
                lambda: self.join(frame, other()),
                lambda: self.join(other(), frame),
                lambda: self.join(frame, other()),
                lambda: self.group(frame),
                lambda: self.sort(frame),
                lambda: f"{self.sort(frame)}.head(11)",
                lambda: f"{frame}.unique({self.key_names()}, {keep=}, maintain_order=True)",
                lambda: f"pl.concat([{frame}, {other()}])",
            )
        )


def random_query(seed, max_rows=60):
    """Source that sets `query`."""
    generator = Generator(seed, max_rows)
    last = generator.frame(generator.random.randint(1, 5))
    ending = generator.pick("", "", ".with_row_index()", ".select('x', 's')", ".select(pl.len())")
    return "\n".join([*generator.lines, f"query = {last}{ending}"])


def build(pl, source):
    """The LazyFrame that the source describes."""
    is_peer = pl.__name__ == "polars"
    names = {"pl": pl, "c": pl.col, "KEEP": is_peer}
    names["ORDER"], names["RIGHT_ORDER"] = ("left_right", "right_left") if is_peer else (None, None)
    exec(source, names)
    return names["query"]


def answer(frame):
    """The schema and the rows, in an order of their own."""

    def plain(value):
        return repr(value + 0.0 if isinstance(value, float) and not math.isnan(value) else value)

    types = [(name, str(dtype)) for name, dtype in frame.schema.items()]
    return types, sorted(tuple(map(plain, row)) for row in frame.rows())

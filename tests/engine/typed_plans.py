"""Seeded random queries over all operators and many types, in a form that can be shrunk.

Every frame has a column of each kind, so any step can follow any other, or be left out.
"""

import random
from dataclasses import dataclass, replace

from typed_expressions import KINDS, NESTED, Expressions

STORAGE = ["memory"] * 4 + ["parquet", "ipc"]


@dataclass(frozen=True)
class Plan:
    types: dict
    tables: dict  # For each name, its storage and its rows.
    steps: list  # Each is source that makes the next `q`.

    def build(self, pl, folder, scan_writer):
        """The query in frazil or Polars. `scan_writer` is the library that writes its files."""
        is_peer = pl.__name__ == "polars"
        names = {"pl": pl, "c": pl.col, "KEEP": is_peer, "ALL": list(KINDS)}
        names["ORDER"] = "left_right" if is_peer else None
        for name, (storage, rows) in self.tables.items():
            maker = pl if storage == "memory" else scan_writer
            schema = {kind: eval(source, {"pl": maker}) for kind, source in self.types.items()}
            columns = {kind: [row[kind] for row in rows] for kind in schema}
            names[name] = maker.DataFrame(columns, schema).lazy()
            if storage != "memory":
                sizes = {"row_group_size" if storage == "parquet" else "record_batch_size": 7}
                path = folder / f"{name}.{storage}"
                if not path.exists():
                    getattr(names[name], f"sink_{storage}")(path, **sizes)
                names[name] = getattr(pl, f"scan_{storage}")(path)
        names["q"] = names["a"]
        for step in self.steps:
            names["q"] = eval(step, names)
        return names["q"]

    def smaller(self):
        """Plans with one step or some rows fewer, or a table in memory."""
        for i in range(len(self.steps)):
            yield replace(self, steps=self.steps[:i] + self.steps[i + 1 :])
        for name, (storage, rows) in self.tables.items():
            variants = [("memory", rows)] if storage != "memory" else []
            size = len(rows)
            while size:
                variants += [
                    (storage, rows[:i] + rows[i + size :]) for i in range(0, len(rows), size)
                ]
                size //= 2
            for variant in variants:
                yield replace(self, tables=self.tables | {name: variant})

    def __str__(self):
        used = [kind for kind in KINDS if any(f"'{kind}'" in step for step in self.steps)] or KINDS
        lines = [f"{kind}: {self.types[kind]}" for kind in used]
        for name, (storage, rows) in self.tables.items():
            lines += [
                f"{name} in {storage}: { ({kind: [row[kind] for row in rows] for kind in used}) }"
            ] * bool(rows)
        return "\n".join([*lines, *(f"q = {step}" for step in self.steps)])


class _Steps:
    def __init__(self, rng):
        self.rng = rng
        self.make = Expressions(rng)
        self.pick = lambda *choices: rng.choice(choices)

    def keys(self):
        return self.rng.sample([*KINDS], self.pick(1, 1, 1, 2, 3))

    def other(self):
        return self.pick("b", "b", "a", "q", f"b.filter({self.make.of('bool', 2)})")

    def filter(self):
        return (
            f"q.filter({self.pick(self.make.of('bool', 3), self.make.column('bool', self.keys()))})"
        )

    def with_columns(self):
        values = (f"{kind}={self.make.column(kind, self.keys())}" for kind in self.keys())
        return f"q.with_columns({', '.join(values)})"

    def group_by(self):
        keys = self.keys()
        values = ", ".join(
            f"{kind}="
            + (self.make.reduction(kind) if self.rng.random() < 0.25 else f"c({kind!r}).first()")
            for kind in KINDS
            if kind not in keys
        )
        return f"q.group_by({keys}, maintain_order={self.pick('KEEP', True)}).agg({values}).select(ALL)"

    def join(self):
        how, keys = self.pick("inner", "inner", "left", "full", "semi", "anti"), self.keys()
        joined = (
            f"q.join({self.other()}, on={keys}, how={how!r}, coalesce=True, maintain_order=ORDER, "
            f"nulls_equal={self.pick(False, False, True)})"
        )
        taken = {kind: f"{kind}_right" for kind in self.keys() if kind not in keys}
        return (
            joined
            if how in ("semi", "anti")
            else f"{joined}.with_columns(**{taken}).select(ALL).head(200)"
        )

    def join_where(self):
        tests = ", ".join(
            f"c({kind!r}) {self.pick('<', '>=', '==')} c('{kind}_right')"
            for kind in self.rng.sample(["int", "float", "day", "text"], 2)
        )
        sides = f"q.head(20).with_row_index('i').join_where({self.other()}.with_row_index('j'), {tests})"
        return f"{sides}.sort('i', 'j').with_columns(list='list_right').select(ALL)"

    def join_asof(self):
        on = self.pick("int", "float", "day")
        left, right = (
            f"{side}.drop_nulls({on!r}).sort({on!r}, maintain_order=True)" for side in ("q", "b")
        )
        options = (
            f"by={self.pick(None, 'bool', 'text')!r}, strategy={self.pick('backward', 'forward')!r}"
        )
        return f"{left}.join_asof({right}, on={on!r}, {options}).with_columns(bytes='bytes_right').select(ALL)"

    def sort(self):
        keys = self.keys()
        # Polars lets these flags reach into nested values too.
        flags = [[kind not in NESTED and self.rng.random() < 0.5 for kind in keys] for _ in "dn"]
        return f"q.sort({keys}, descending={flags[0]}, nulls_last={flags[1]}, maintain_order=True){self.pick('', '.head(7)')}"

    def unique(self):
        return f"q.unique({self.keys()}, keep={self.pick('first', 'last', 'none')!r}, maintain_order=True)"

    def rearrange(self):
        return self.pick(
            f"q.slice({self.pick(0, 3, -9)}, {self.pick(0, 5, 25, None)})",
            "q.reverse()",
            "q.gather_every(2, 1)",
            "q.shift(2)",
            f"q.drop_nulls({self.keys()})",
            f"pl.concat([q, {self.other()}])",
            "pl.concat([q.drop('text'), b.select('text')], how='horizontal_extend').select(ALL)",
            "q.with_row_index().with_columns(int=c('index').cast(pl.Int64)).drop('index')",
            "q.with_columns(int='list').explode('int')",
            "q.with_columns(one='deep').explode('one').with_columns(int=c('one').struct.field('n'))"
            ".drop('one')",
            "q.unnest('record').with_columns(record=pl.struct(n='int', t='t')).select(ALL)",
            "q.with_columns(t='text', u=c('label').cast(pl.String)).unpivot(['t', 'u'], index=ALL)"
            ".with_columns(text='value').select(ALL)",
        )

    def time_windows(self):
        rows = "q.drop_nulls('day').sort('day', maintain_order=True)"
        others = "pl.exclude('day', 'int').last()"
        window = self.pick(
            "group_by_dynamic('day', every='1w', period='10d')", "rolling('day', period='9d')"
        )
        return f"{rows}.{window}.agg({others}, int={self.make.reduction('int', 1)}).select(ALL)"

    def wide(self):
        """Carries many more columns through a step that keeps them, and then adds them up."""
        more = "[(c('float') * (i % 5)).alias(f'w{i}') for i in range(120)]"
        step = self.pick(self.sort, self.unique, self.filter, self.with_columns)()
        total = "pl.sum_horizontal(c('^w[0-9]+$'))"
        return f"(lambda q: {step})(q.with_columns({more})).with_columns(float={total}).select(ALL)"

    def sql(self):
        key, by = self.rng.sample(["int", "small", "text", "day", "bool"], 2)
        window = f'count("{by}") OVER (PARTITION BY "{key}")'
        text = (
            f'SELECT *, {window} AS w FROM self WHERE "{by}" IS NOT NULL OR "float" > 0 ORDER BY i'
        )
        return f"q.with_row_index('i').sql({text!r}).with_columns(int=c('w').cast(pl.Int64)).select(ALL)"

    def any(self):
        common = [
            self.filter,
            self.with_columns,
            self.group_by,
            self.join,
            self.sort,
            self.rearrange,
        ]
        return self.pick(
            *common * 3,
            self.unique,
            self.unique,
            self.join_where,
            self.join_asof,
            self.time_windows,
            self.wide,
            self.sql,
        )()


def typed_plan(seed):
    rng = random.Random(seed)
    tables = {}
    for name in "ab":
        nulls = {kind: rng.choice([0, 0, 0.2, 0.2, 0.2, 0.2, 0.2, 1]) for kind in KINDS}
        rows = [
            {
                kind: None if rng.random() < nulls[kind] else draw(rng)
                for kind, (_, draw) in KINDS.items()
            }
            for _ in range(rng.choice([0, 1, *[rng.randrange(40)] * 10]))
        ]
        tables[name] = rng.choice(STORAGE), rows
    steps = _Steps(rng)
    chain = [steps.any() for _ in range(rng.randint(1, 4))]
    chain += rng.choice(
        [
            [],
            [],
            [f"q.select({steps.keys()})"],
            [f"q.select({steps.make.reduction(rng.choice([*KINDS]))}.alias('x'))"],
        ]
    )
    return Plan({kind: rng.choice(sources) for kind, (sources, _) in KINDS.items()}, tables, chain)

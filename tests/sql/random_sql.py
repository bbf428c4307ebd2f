"""Seeded random SQL, and its answers from frazil and DuckDB.

`python tests/sql/random_sql.py FIRST END` tries those seeds, and prints each statement that fails.
The statements keep to what both dialects define alike: the order of nulls is always given, and
whatever picks rows has a total order.
"""

import random
import sys
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

import duckdb

import frazil as pl

TYPES = ["int", "int", "int", "text"]
COMPARISONS = ["=", "=", "=", "<>", "<", "<=", ">", ">="]
BASE_COLUMNS = [("a", "int"), ("b", "int"), ("c", "int"), ("s", "text")]


def random_tables(rng):
    def values(choices, rows):
        nulls = rng.choice([0, 0.2, 0.5])
        return [None if rng.random() < nulls else rng.choice(choices) for _ in range(rows)]

    tables = {}
    for name in ("t", "u", "v"):
        rows = rng.choice([0, 1, 3, 5, 8, 12])
        tables[name] = pl.DataFrame(
            {
                "a": pl.Series(values(range(4), rows), dtype=pl.Int64),
                "b": pl.Series(values(range(-2, 6), rows), dtype=pl.Int64),
                "c": pl.Series(values(range(3), rows), dtype=pl.Int32),
                "s": pl.Series(values(["x", "y", "xy", ""], rows), dtype=pl.String),
            }
        )
    return tables


@dataclass
class Scope:
    """What an expression may read, as (text, type) pairs."""

    own: list
    outer: list = field(default_factory=list)

    def for_subquery(self):
        return self.own + self.outer


class Generator:
    def __init__(self, rng):
        self.rng = rng
        self.tables = dict.fromkeys("tuv", BASE_COLUMNS)
        self.names = 0
        self.subqueries_left = rng.choice([1, 2, 3, 5])

    def chance(self, share):
        return self.rng.random() < share

    def pick(self, *choices):
        return self.rng.choice(choices)

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def may_nest(self, share):
        if self.subqueries_left == 0 or not self.chance(share):
            return False
        self.subqueries_left -= 1
        return True

    def constant(self, kind):
        if self.chance(0.08):
            return "NULL::INTEGER" if kind == "int" else "NULL::TEXT"
        return (
            str(self.rng.randrange(4)) + "::INTEGER" if kind == "int" else self.pick("'x'", "'y'")
        )

    def column(self, columns, kind):
        fitting = [text for text, own in columns if own == kind]
        return self.rng.choice(fitting) if fitting else self.constant(kind)

    def value(self, scope, kind, depth=2, nests=True):
        if nests and self.may_nest(0.1):
            return f"({self.scalar_query(scope.for_subquery(), kind)})"
        if depth == 0 or self.chance(0.6):
            if self.chance(0.1):
                return self.constant(kind)
            return self.column(scope.outer if scope.outer and self.chance(0.2) else scope.own, kind)
        first, second = (self.value(scope, kind, depth - 1, nests) for _ in range(2))
        if self.chance(0.25):
            return f"CASE WHEN {self.test(scope, depth - 1, nests)} THEN {first} ELSE {second} END"
        if self.chance(0.3):
            return f"{self.pick('coalesce', 'nullif')}({first}, {second})"
        return f"({first} {self.pick('+', '-', '%') if kind == 'int' else '||'} {second})"

    def test(self, scope, depth=2, nests=True):
        kind = self.rng.choice(TYPES)
        if nests and self.may_nest(0.35):
            return self.subquery_test(scope)
        if depth > 0 and self.chance(0.35):
            first, second = (self.test(scope, depth - 1, nests) for _ in range(2))
            return (
                f"{self.pick('', '', '', 'NOT ')}({first} {self.pick('AND', 'AND', 'OR')} {second})"
            )
        left = self.value(scope, kind, min(depth, 1), nests)
        if self.chance(0.12):
            return f"({left} IS {self.pick('', 'NOT ')}NULL)"
        if self.chance(0.08):
            values = ", ".join(self.constant(kind) for _ in range(self.rng.randint(1, 3)))
            return f"({left} {self.pick('', 'NOT ')}IN ({values}))"
        right = self.value(scope, kind, min(depth, 1), nests)
        if scope.outer and self.chance(0.6):
            right = self.column(scope.outer, kind)
        symbol = self.pick(*COMPARISONS, "IS NOT DISTINCT FROM")
        return f"({left} {symbol} {right})"

    def subquery_test(self, scope):
        outer = scope.for_subquery() if self.chance(0.75) else []
        kind = self.rng.choice(TYPES)
        negation = self.pick("", "NOT ")
        if self.chance(0.35):
            return f"{negation}EXISTS ({self.query(outer, [kind])})"
        left = self.value(scope, kind, 1, nests=False)
        if self.chance(0.6):
            return f"({left} {negation}IN ({self.query(outer, [kind])}))"
        quantifier = f"{self.rng.choice(COMPARISONS)} {self.pick('ANY', 'ALL')}"
        return f"({left} {quantifier} ({self.query(outer, [kind])}))"

    def scalar_query(self, outer, kind):
        outer = outer if self.chance(0.8) else []
        if self.chance(0.3):
            return f"{self.select(outer, [kind])} ORDER BY 1 {self.direction()} LIMIT 1"
        tables, columns = self.from_clause(outer)
        scope = Scope(columns, outer)
        return f"SELECT {self.aggregate(scope, kind)} FROM {tables}{self.where(scope)}"

    def aggregate(self, scope, kind):
        # An aggregate of outer columns alone would belong to the outer query.
        own = Scope(scope.own)
        argument = self.value(own, kind, 1, nests=False)
        rows = f" FILTER (WHERE {self.test(own, 0, nests=False)})" if self.chance(0.15) else ""
        if self.chance(0.25):
            return self.rarer_aggregate(own, kind, argument, rows)
        if kind == "text":
            return f"{self.pick('min', 'max')}({argument}){rows}"
        if self.chance(0.25):
            return f"count(*){rows}"
        distinct = "DISTINCT " if self.chance(0.2) else ""
        return f"{self.pick('sum', 'count', 'min', 'max')}({distinct}{argument}){rows}"

    def rarer_aggregate(self, scope, kind, argument, rows):
        order = f"ORDER BY {argument} {self.direction()}"
        if self.chance(0.3):
            return f"{self.pick('first', 'last', 'any_value')}({argument} {order}){rows}"
        if self.chance(0.3):
            return f"quantile({argument}, {self.pick(0, 0.25, 0.5, 1)}){rows}"
        distinct = self.pick("", "DISTINCT ")
        if kind == "text":
            return f"string_agg({distinct}{argument}, '-' {order}){rows}"
        if self.chance(0.25):
            return f"({self.pick('bool_and', 'bool_or')}({self.test(scope, 0, False)}){rows})::INT"
        if self.chance(0.25):
            return f"regr_count({argument}, {self.column(scope.own, 'int')}){rows}::BIGINT"
        if self.chance(0.5):
            return f"{self.pick('bit_and', 'bit_or', 'bit_xor')}({distinct}{argument}){rows}"
        return self.whole(f"{self.pick('avg', 'median', 'var_pop')}({distinct}{argument}){rows}")

    @staticmethod
    def whole(fraction):
        return f"({fraction} * 100 + 0.0001)::DECIMAL(18, 0)::BIGINT"

    def direction(self):
        return f"{self.pick('ASC', 'DESC')} NULLS {self.pick('FIRST', 'LAST')}"

    def frame(self, scope, units):
        def offset():
            varying = f"abs(coalesce({self.column(scope.own, 'int')}, 1))"
            return varying if self.chance(0.2) else self.rng.randrange(4)

        if self.chance(0.25):
            return ""
        edges = ["UNBOUNDED PRECEDING", "{} PRECEDING", "CURRENT ROW", "{} FOLLOWING"]
        edges.append("UNBOUNDED FOLLOWING")
        start = self.rng.randrange(4)
        end = self.rng.randrange(max(start, 1), 5)
        text = f"{edges[start].format(offset())} AND {edges[end].format(offset())}"
        exclusion = self.pick("NO OTHERS", "NO OTHERS", "CURRENT ROW", "GROUP", "TIES")
        return f"{self.pick(*units)} BETWEEN {text} EXCLUDE {exclusion}"

    def positional_call(self, scope, kind):
        if kind == "int" and self.chance(0.3):
            return self.pick("row_number()", f"ntile({self.rng.randint(1, 4)})")
        value = self.value(Scope(scope.own), kind, 1, nests=False)
        nulls = self.pick("", " IGNORE NULLS")
        if self.chance(0.4):
            rest = self.pick("", ", 2", f", 1, {self.constant(kind)}")
            return f"{self.pick('lag', 'lead')}({value}{rest}{nulls})"
        if self.chance(0.4):
            return f"nth_value({value}, {self.rng.randint(1, 3)}{nulls})"
        return f"{self.pick('first_value', 'last_value')}({value}{nulls})"

    def window(self, scope, kind):
        keys = [self.column(scope.own, "int") for _ in range(self.pick(0, 0, 1, 1, 2))]
        partition = "PARTITION BY " + ", ".join(keys) if keys else ""
        numbers = [column for column in scope.own if column[1] == "int"]

        def over(call, columns, frame=""):
            order = ", ".join(f"{text} {self.direction()}" for text, _ in columns)
            return f"{call} OVER ({partition} {'ORDER BY ' + order if order else ''} {frame})"

        def aggregate():
            # OVER must follow the call itself, not a cast of it.
            while (call := self.aggregate(scope, kind)).endswith("INT"):
                pass
            return call

        if self.chance(0.15):
            return over(aggregate(), [])
        if self.chance(0.5) or not numbers:
            # Rows that tie in all columns are alike, so their order cannot show.
            columns = self.rng.sample(scope.own, len(scope.own))
            call = self.positional_call(scope, kind) if self.chance(0.5) else aggregate()
            return over(call, columns, self.frame(scope, ["ROWS", "ROWS", "GROUPS"]))
        if kind == "int" and self.chance(0.3):
            name = self.pick("rank", "dense_rank", "percent_rank", "cume_dist")
            columns = self.rng.sample(scope.own, min(2, len(scope.own)))
            return self.whole(over(f"{name}()", columns))
        return over(aggregate(), [self.rng.choice(numbers)], self.frame(scope, ["RANGE", "GROUPS"]))

    def table(self, outer):
        alias = self.name("r")
        if self.may_nest(0.2):
            kinds = [self.rng.choice(TYPES) for _ in range(self.rng.randint(1, 3))]
            names = [f"c{i}" for i in range(len(kinds))]
            text = f"({self.query(outer, kinds)}) {alias}({', '.join(names)})"
            columns = list(zip(names, kinds, strict=True))
        else:
            name = self.rng.choice(list(self.tables))
            text, columns = f"{name} {alias}", self.tables[name]
        return text, [(f"{alias}.{name}", kind) for name, kind in columns]

    def from_clause(self, outer):
        text, columns = self.table(outer)
        for _ in range(self.pick(0, 0, 0, 1, 1, 2)):
            kind = self.pick(
                "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "CROSS"
            )
            is_inner = kind in ("INNER", "CROSS")
            is_lateral = is_inner and self.chance(0.4)
            table, added = self.table(outer + columns if is_lateral else outer if is_inner else [])
            text += f" {kind} JOIN {'LATERAL ' if is_lateral and table[0] == '(' else ''}{table}"
            if kind != "CROSS":
                # DuckDB takes outer columns and subqueries only in the condition of an inner join.
                both = Scope(columns + added, outer if is_inner else [])
                terms = [self.test(both, 1, nests=is_inner) for _ in range(self.pick(0, 0, 1))]
                if not terms or self.chance(0.7):
                    symbol = self.rng.choice(COMPARISONS)
                    terms.append(
                        f"{self.column(columns, 'int')} {symbol} {self.column(added, 'int')}"
                    )
                text += " ON " + " AND ".join(terms)
            if kind not in ("SEMI", "ANTI"):
                columns = columns + added
        return text, columns

    def where(self, scope):
        terms = [
            self.test(scope) for _ in range(self.pick(1, 1, 2) if scope.outer else self.pick(0, 1))
        ]
        return " WHERE " + " AND ".join(terms) if terms else ""

    def group_by(self, scope):
        """The clause, and what the groups have: their keys and some aggregates."""
        keys = self.rng.sample(scope.own, self.rng.randint(0, min(3, len(scope.own))))
        listed = ", ".join(text for text, _ in keys)
        values = keys + [(self.aggregate(scope, kind), kind) for kind in ("int", "int", "text")]
        if not keys:
            return " GROUP BY ()", values
        if scope.outer or self.chance(0.65):
            return f" GROUP BY {listed}", values
        values.append((f"grouping({listed})", "int"))
        sets = f"GROUPING SETS (({listed}), ({keys[-1][0]}), ({self.pick('', keys[0][0])}))"
        return " GROUP BY " + self.pick(f"ROLLUP ({listed})", f"CUBE ({listed})", sets), values

    def select(self, outer, kinds):
        tables, columns = self.from_clause(outer)
        scope = Scope(columns, outer)
        rest = f"FROM {tables}{self.where(scope)}"
        is_grouped = self.chance(0.3)
        if is_grouped:
            clause, values = self.group_by(scope)
            scope = Scope(values, outer)
            rest += clause
            if self.chance(0.3):
                rest += f" HAVING {self.test(scope, 1, nests=False)}"
        items = [self.value(scope, kind, nests=not is_grouped) for kind in kinds]
        if not is_grouped and self.chance(0.35):
            items[-1] = self.window(scope, kinds[-1])
        elif kinds[-1] == "int" and not is_grouped and self.chance(0.2):
            items[-1] = f"({self.test(scope)})::INTEGER"
        return f"SELECT {'DISTINCT ' if self.chance(0.12) else ''}{', '.join(items)} {rest}"

    def query(self, outer, kinds):
        text = self.select(outer, kinds)
        if self.may_nest(0.15):
            operation = f"{self.pick('UNION', 'INTERSECT', 'EXCEPT')}{self.pick('', ' ALL')}"
            text = f"({text}) {operation} ({self.select(outer, kinds)})"
        if self.chance(0.15):
            keys = ", ".join(f"{i + 1} {self.direction()}" for i in range(len(kinds)))
            text += f" ORDER BY {keys} LIMIT {self.rng.randrange(5)} OFFSET {self.pick(0, 0, 1, 2)}"
        return text

    def recursive_table(self, name):
        step = f"SELECT n + 1, (m + coalesce(x.a, 1)) % 4 FROM {name} JOIN u x ON x.c = m"
        start = "SELECT 0::BIGINT, a FROM t"
        return f"{name}(n, m) AS ({start} UNION{self.pick('', ' ALL')} {step} WHERE n < 2)"

    def statement(self):
        common = []
        for _ in range(self.pick(0, 0, 0, 1, 2)):
            name = self.name("w")
            if self.chance(0.2):
                common.append(self.recursive_table(name))
            else:
                common.append(f"{name}(n, m) AS ({self.query([], ['int', 'int'])})")
            self.tables[name] = [("n", "int"), ("m", "int")]
        query = self.query([], [self.rng.choice(TYPES) for _ in range(self.rng.randint(1, 3))])
        return f"WITH RECURSIVE {', '.join(common)} {query}" if common else query


def counted(rows):
    def plain(value):
        return round(float(value), 9) if isinstance(value, (float, Decimal)) else value

    return Counter(tuple(map(plain, row)) for row in rows)


def fault_of(seed, oracle):
    """What is wrong with frazil's answer, or None. Raises duckdb.Error if DuckDB has no answer."""
    rng = random.Random(seed)
    tables = random_tables(rng)
    statement = Generator(rng).statement()
    for name, table in tables.items():
        oracle.register(name, table.to_arrow())
    expected = counted(oracle.execute(statement).fetchall())
    try:
        found = counted(pl.SQLContext(tables).execute(statement, eager=True).rows())
    except (pl.exceptions.PolarsError, NotImplementedError) as error:
        return f"seed {seed}: {statement}\n{error!r}"
    if found == expected:
        return None
    # DuckDB's optimizer has faults of its own, so its plain plan has the last word.
    oracle.execute("PRAGMA disable_optimizer")
    # It can also lose the current row at this edge, which means the same as CURRENT ROW.
    respelled = statement.replace(" 0 PRECEDING EXCLUDE TIES", " CURRENT ROW EXCLUDE TIES")
    try:
        plain = counted(oracle.execute(respelled).fetchall())
    finally:
        oracle.execute("PRAGMA enable_optimizer")
    if found == plain:
        return None
    return f"seed {seed}: {statement}\nextra: {found - expected}\nmissing: {expected - found}"


def faults_among(seeds):
    """The faults, and the number of statements that DuckDB could not answer."""
    faults, unanswered = [], 0
    oracle = duckdb.connect(config={"threads": 1})
    for seed in seeds:
        try:
            fault = fault_of(seed, oracle)
        except duckdb.Error:
            unanswered += 1
            oracle = duckdb.connect(config={"threads": 1})
        else:
            faults += [fault] if fault else []
    return faults, unanswered


if __name__ == "__main__":
    found_faults, skipped = faults_among(range(int(sys.argv[1]), int(sys.argv[2])))
    print(*sorted(found_faults, key=len), sep="\n\n")
    print(f"{len(found_faults)} faults; DuckDB refused {skipped} statements")
    sys.exit(bool(found_faults))

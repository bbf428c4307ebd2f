"""Seeded random expressions, as source, over columns of many types."""

import re
from datetime import date, datetime, timedelta
from decimal import Decimal

WORDS = ["", "ash", "Birch 7", "a name that is too long to be inline", "12", "ähre,ash"]


def _list(rng):
    return [rng.choice([None, 0, 1, 2, 3, 9]) for _ in range(rng.randrange(4))]


def _deep(rng):
    def item():
        tags = [rng.choice([None, *WORDS[:4]]) for _ in range(rng.randrange(3))]
        return {"n": rng.choice([None, 1, 2]), "tags": rng.choice([None, tags, tags])}

    return [rng.choice([None, item(), item()]) for _ in range(rng.randrange(3))]


def _huge(rng):
    """At the edges of 64 bits, and of 38 digits."""
    digits = rng.choice([0, 2**63, 2**64, 10**18, 10**38 - 2]) + rng.randint(-1, 1)
    return Decimal(f"{rng.choice([1, -1]) * digits}e-6")


# In UTC: half an hour skipped and repeated, a day skipped, a midnight skipped and repeated.
CLOCK_CHANGES = [
    datetime(2023, 9, 30, 15, 30),
    datetime(2023, 4, 1, 15),
    datetime(2011, 12, 30, 10),
    datetime(2017, 10, 15, 3),
    datetime(2018, 2, 18, 2),
]
ZONES = ["Australia/Lord_Howe", "Pacific/Apia", "America/Sao_Paulo"]


# For each kind of column, the sources of its types and a way to draw a value.
KINDS = {
    "int": (["pl.Int64"], lambda rng: int(rng.random() ** 3 * 40) - 3),
    "small": (["pl.Int8", "pl.UInt16", "pl.Int32", "pl.UInt64"], lambda rng: rng.randrange(5)),
    "float": (["pl.Float64"], lambda rng: rng.randrange(-40, 40) / 4),
    "odd": (
        ["pl.Float64", "pl.Float32"],
        lambda rng: rng.choice([0.0, -0.0, 1.5, 1e400, 1e400 * 0]),
    ),
    "money": (["pl.Decimal(12, 2)"], lambda rng: Decimal(rng.randrange(-300, 300)) / 4),
    "bool": (["pl.Boolean"], lambda rng: rng.random() < 0.6),
    "text": (["pl.String"], lambda rng: rng.choice(WORDS)),
    "bytes": (["pl.Binary"], lambda rng: rng.choice(WORDS).encode()),
    "label": (["pl.Categorical", f"pl.Enum({WORDS})"], lambda rng: rng.choice(WORDS)),
    "day": (["pl.Date"], lambda rng: date(1969, 12, 1) + timedelta(rng.randrange(90))),
    "time": (
        ["pl.Datetime('us')", "pl.Datetime('ms', 'Europe/Oslo')"],
        lambda rng: datetime(2025, 10, 25, 4) + timedelta(hours=rng.choice([0, 1, 7, 30, 31, 900])),
    ),
    "span": (["pl.Duration('us')"], lambda rng: timedelta(minutes=rng.randrange(-3, 9) * 20)),
    "list": (["pl.List(pl.Int64)"], _list),
    "record": (
        ["pl.Struct({'n': pl.Int64, 't': pl.String})"],
        lambda rng: {"n": rng.choice([None, 1, 2]), "t": rng.choice([None, *WORDS[:4]])},
    ),
    "huge": (["pl.Decimal(38, 6)"], _huge),
    "zoned": (
        [f"pl.Datetime({unit!r}, {zone!r})" for unit in ("ms", "ns") for zone in ZONES],
        lambda rng: rng.choice(CLOCK_CHANGES) + timedelta(minutes=rng.choice([-31, -1, 0, 29, 61])),
    ),
    "array": (
        ["pl.Array(pl.Float64, 3)"],
        lambda rng: [rng.choice([None, -1.5, 0.25, 2.0]) for _ in range(3)],
    ),
    "deep": (["pl.List(pl.Struct({'n': pl.Int64, 'tags': pl.List(pl.String)}))"], _deep),
}
NESTED = ("list", "record", "array", "deep")
ORDERED = [kind for kind in KINDS if kind not in NESTED]


def _templates(text):
    return [part.strip() for part in re.split(r";|\n", text) if part.strip()]


# In a template, <kind> is an expression of that kind, <same> one of the result's, <any> and
# <ordered> one of a random kind, and <key> a column.
BY_ROW = {
    "int": """(<int> + <int>); (<int> - 2); (<int> * <small>.cast(pl.Int64)); (<int> // 3); (<int> % 4)
        <int>.abs(); <int>.clip(0, 9); <bool>.cast(pl.Int64); <text>.cast(pl.Int64, strict=False)
        <text>.str.len_chars().cast(pl.Int64); <day>.dt.ordinal_day().cast(pl.Int64)
        <time>.dt.hour().cast(pl.Int64); <span>.dt.total_minutes(); <list>.list.sum()
        <list>.list.get(1, null_on_oob=True); <list>.list.max(); <record>.struct.field('n')
        pl.max_horizontal(<int>, <int>); pl.sum_horizontal(<int>, <int>); <int>.replace(1, 5)
        <zoned>.dt.minute().cast(pl.Int64); <zoned>.dt.base_utc_offset().dt.total_minutes()
        (<zoned> - <zoned>).dt.total_minutes(); <deep>.list.len().cast(pl.Int64)
        <deep>.list.first().struct.field('n'); <array>.arr.count_matches(2.0).cast(pl.Int64)""",
    "float": """(<float> + <float>); (<float> - <int>); (<int> / 4); (<float> * 2); <float>.floor()
        <money>.cast(pl.Float64); <float>.abs(); ((<float> * 0.5 - <float>) * (1 - <float> / 8))
        <array>.arr.sum(); <array>.arr.max(); <array>.arr.get(2)""",
    "huge": "(-<huge>); <huge>.abs(); <money>.cast(pl.Decimal(38, 6)); pl.min_horizontal(<huge>, <huge>)",
    "zoned": "(<zoned> + <span>.dt.total_minutes() * pl.duration(minutes=1)).cast(pl.dtype_of('zoned'))",
    "array": "(<array> + <array>); <array>.arr.reverse(); <array>.arr.sort()",
    "deep": "<deep>.list.reverse(); <deep>.list.tail(1); <deep>.list.drop_nulls(); <deep>.list.concat(<deep>)",
    "odd": "(-<odd>); <odd>.fill_nan(None); <odd>.abs()",
    "money": "(-<money>); <money>.abs(); <int>.cast(pl.Decimal(12, 2), strict=False)",
    "bool": """(<int> < <int>); (<float> >= 0); (<int> == <small>); (<odd> <= 1.5); (<text> > 'ash')
        (<bool> & <bool>); (<bool> | <bool>); (~<bool>); (<bool> ^ <bool>); <any>.is_null()
        <int>.is_in([0, 1, 7]); <int>.is_between(-1, 3); <text>.str.contains('a.h'); (<label> == 'ash')
        <text>.str.starts_with('a'); <text>.eq_missing(<text>); (<day> < <day>); (<money> > <int>)
        <list>.list.contains(1); (<list> == <list>); <odd>.is_nan(); (<huge> < <huge>); (<zoned> >= <zoned>)
        (<deep> == <deep>); <text>.str.contains(<text>, literal=True)""",
    "text": """(<text> + <text>); <text>.str.to_uppercase(); <text>.str.slice(1, 14); <int>.cast(pl.String)
        <label>.cast(pl.String); <day>.dt.to_string('%d.%m'); <text>.str.replace_all('[ah]', '_')
        <record>.struct.field('t'); <text>.str.split(',').list.last(); <text>.str.extract('([a-z]+)')
        pl.concat_str(<text>, <int>, ignore_nulls=True); <text>.str.strip_chars('a')
        <huge>.cast(pl.String); <zoned>.dt.to_string('%F %R%z')
        <deep>.list.last().struct.field('tags').list.first()""",
    "bytes": "<text>.cast(pl.Binary)",
    "day": "<time>.dt.date(); <day>.dt.offset_by('1mo'); <day>.dt.truncate('1w'); <day>.dt.month_end(); <zoned>.dt.date()"
    "; <day>.dt.add_business_days(<small>, roll='forward')",
    "time": "(<time> + <span>); <time>.dt.truncate('1d')",
    "span": "(<day> - <day>); (<span> + <span>); <span>.abs()",
    "list": """pl.concat_list(<int>, <int>); <list>.list.reverse(); <list>.list.sort(); <list>.list.head(2)
        <list>.list.eval(pl.element() * 2); <list>.list.drop_nulls()
        <deep>.list.eval(pl.element().struct.field('n'))""",
    "record": "pl.struct(n=<int>, t=<text>)",
}
BY_ROW_ANY = "pl.when(<bool>).then(<same>).otherwise(<same>); <same>.fill_null(<same>); pl.when(<bool>).then(<same>)"
# These keep the length, and read other rows.
ACROSS = {
    "int": """<int>.cum_sum(); <int>.cum_max(); <int>.diff(); <ordered>.rank('min').cast(pl.Int64)
        <int>.rolling_sum(3, min_samples=1); <any>.cum_count().cast(pl.Int64); <any>.rle_id().cast(pl.Int64)""",
    "float": "<float>.rolling_max(2); <float>.cum_sum(reverse=True); <int>.rank().cast(pl.Float64)",
    "bool": "<key>.is_first_distinct(); <key>.is_duplicated(); <key>.is_unique(); <key>.is_last_distinct()",
}
ACROSS_ANY = """<same>.shift(1); <same>.shift(-2); <same>.reverse(); <same>.forward_fill()
    <same>.backward_fill(limit=1); <same>.sort_by(<ordered>, maintain_order=True)"""
REDUCING = {
    "int": """<int>.sum(); <any>.count().cast(pl.Int64); <any>.n_unique().cast(pl.Int64); pl.len().cast(pl.Int64)
        <bool>.sum().cast(pl.Int64); <int>.filter(<bool>).sum(); <any>.null_count().cast(pl.Int64)""",
    "float": """<float>.sum(); <float>.median(); (<int>.mean() * 1024 + 0.0137).floor()
        (<float>.var() * 64 + 0.0137).floor(); <int>.quantile(0.25, 'lower').cast(pl.Float64)""",
    "bool": "<bool>.any(); <bool>.all()",
    "text": "<text>.str.join('|').str.head(60)",
    "span": "<span>.sum()",
    "list": "<int>.head(3).implode(); <int>.unique().sort().head(4).implode()"
    "; <int>.drop_nulls().top_k(2).sort().implode(); <int>.mode().sort().head(2).implode()",
}
REDUCING_ANY = "<same>.first(); <same>.last(); <same>.drop_nulls().first()"


class Expressions:
    """Each column is named after its kind."""

    def __init__(self, rng):
        self.rng = rng

    def fill(self, kind, depth, *groups):
        def operand(match):
            choices = {"same": [kind], "any": list(KINDS), "key": list(KINDS), "ordered": ORDERED}
            chosen = self.rng.choice(choices.get(match[1], [match[1]]))
            return self.of(chosen, 0 if match[1] == "key" else depth - 1)

        return re.sub(r"<(\w+)>", operand, self.rng.choice(_templates(";".join(groups))))

    def of(self, kind, depth):
        """One that works row by row."""
        if depth <= 0 or self.rng.random() < 0.3:
            return f"c({kind!r})"
        return self.fill(kind, depth, BY_ROW.get(kind, ""), BY_ROW_ANY)

    def reduction(self, kind, depth=2):
        extremes = "<same>.min(); <same>.max()" if kind in ORDERED else ""
        return self.fill(kind, depth, REDUCING.get(kind, ""), REDUCING_ANY, extremes)

    def column(self, kind, keys):
        """One that keeps the length."""
        choice = self.rng.randrange(6)
        if choice < 2:
            return self.of(kind, 3)
        if choice == 2:
            return (
                f"pl.when({self.of('bool', 1)}).then({self.reduction(kind)}).otherwise(c({kind!r}))"
            )
        if choice == 3:
            return f"{self.reduction(kind)}.over({keys})"
        across = self.fill(kind, 2, ACROSS.get(kind, ""), ACROSS_ANY)
        return across if choice == 4 else f"{across}.over({keys})"

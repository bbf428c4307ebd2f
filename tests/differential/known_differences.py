"""Where the sweep's outcomes may differ. Each reason is the start of a row in the docs' tables."""

import re

FLOAT_FUNCTIONS = (
    r"cbrt|sqrt|q?cut|ewm_\w+|pct_change|arctan2|corr|cov|kurtosis|skew|rolling_\w+|truediv"
    r"|list\.(mean|median|std|var)"
)

# A label's pattern, for calls that give a result in Polars and another outcome here.
OTHER_OUTCOMES = {
    "An integer result that overflows": r"(add|dot|mul|pow|round_sig_figs) on u",
    "A product or quotient of Decimals": r"(dot|mul|product) on m",
    "`mean_horizontal` of Decimals": r"mean_horizontal on m",
    "`arg_max` with equal strings": r"(list\.)?arg_max on (s|cat|r|ls)",
    "`dt.combine` on a zoned Datetime": r"dt\.combine on z",
    "Means, quantiles and `linear_space` of times": r"mean on [tz]",
    "`hist` of floats with a NaN": r"hist on f",
    "`search_sorted` of values that are not sorted": r"search_sorted( on \w+|\(element=.*)",
    "A Time as text": r"(str\.join|concat_str) on h",
    "A struct with a null field, cast to String": r"str\.join on r",
    "`str.extract_groups` without groups": r"str\.extract_groups( on s|\(pattern='text'\))",
    "`Series.str.to_decimal`": r"str\.to_decimal( on s|\((inference_length|scale)=.*)",
    "A comparison of labels": r"(eq|ne|ge|gt|le|lt|is_between) on (e|cat)",
    "A frame's `quantile` of Booleans": r"quantile on b|std on w",
    "`to_dummies` of lists": r"to_dummies on l",
    "`cum_sum_horizontal` of text": r"cum_sum_horizontal on (s|raw)",
    "Arithmetic on what is no number": (
        rf"({FLOAT_FUNCTIONS}) on (s|d|t|z|h|w|ls)|peak_m\w+ on (e|cat)|cat\.to on \w+"
        r"|dt\.(epoch|timestamp) on [xfb]|bitwise_\w+ on [xf]"
    ),
    "A count, a position or a pattern of another type": (
        r".*\((n|k|by|step|offset|num_samples|intervals|quantiles|ranks|fraction|ddof|indices|start"
        r"|end|window_size|min_samples|buffer_size|pattern|prefix|suffix|value|fill_values?|other"
        r"|holidays|strict|dtype|separator|name|left_on|right_on|column_names)=.*"
    ),
    "`iter_slices` of a negative size": r"iter_slices\(n_rows=-1\)",
    "A column or a choice that does not exist": (
        r"unstack\((how|columns)=.*|(to_dummies|set_sorted)\(\w*columns='text'\)"
    ),
    "A literal in the place of a key": (
        r"(rolling\(index_column|group_by_dynamic\(group_by|arg_sort_by\(exprs)=.*"
        r"|datetime\((year|month|day)=None\)"
    ),
}


def explanation(case, ours, theirs):
    """The reason for which the outcomes may differ, or None."""
    ours_raises, theirs_raises = (hasattr(one[0], "classes") for one in (ours, theirs))
    if ours_raises and ours[0] in ("InternalError", "UnboundLocalError", "NameError"):
        return None
    if ours_raises and theirs_raises:
        is_argument = bool(case.changed) or re.fullmatch(OTHER_CLASSES, case.name)
        return (
            "The class for a wrong type" if is_argument or theirs[0] == "PanicException" else None
        )
    if theirs_raises:
        is_known = (
            case.changed or case.column in ("none", "m") or re.fullmatch(MORE_TYPES, case.name)
        )
        return "What Polars refuses" if is_known or theirs[0] == "PanicException" else None
    call = case.label.partition(" ")[2]
    return next((why for why, calls in OTHER_OUTCOMES.items() if re.fullmatch(calls, call)), None)


# The functions that refuse some type of column with another class than Polars' own.
OTHER_CLASSES = (
    rf"{FLOAT_FUNCTIONS}|dt\.(epoch|timestamp)|list\.(count_matches|sum)|fill_nan|cat\.to|transpose"
    r"|str\.from_code_point|extend_constant|mean_horizontal"
)
# The functions that take more types than in Polars, beside Null and Decimal.
MORE_TYPES = (
    r"add|approx_n_unique|(arc)?(sin|cos|tan)h?|cot|degrees|radians|std|cum_(min|max|sum_horizontal)"
    r"|rolling_(kurtosis|skew|sum|sum_by)|(ewm_mean|ewm_sum|interpolate)_by|arr\.agg|replace|scatter"
    r"|list\.(agg|eval|filter)|dt\.(round|truncate|month_end)|index_of|search_sorted|concat_str"
    r"|(str|bin)\.(contains_any|extract_many|find_many|to_datetime)"
)
REASONS = [*OTHER_OUTCOMES, "The class for a wrong type", "What Polars refuses"]

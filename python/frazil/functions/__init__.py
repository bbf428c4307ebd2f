"""The functions that make expressions."""

from frazil.functions.aggregation import (
    all,
    any,
    approx_n_unique,
    count,
    cum_count,
    cum_sum,
    first,
    head,
    implode,
    last,
    len,
    max,
    mean,
    median,
    min,
    n_unique,
    quantile,
    std,
    sum,
    tail,
    var,
)
from frazil.functions.columns import (
    col,
    dtype_of,
    exclude,
    lit,
    nth,
    self_dtype,
    set_random_seed,
    when,
)
from frazil.functions.horizontal import (
    all_horizontal,
    any_horizontal,
    arctan2,
    coalesce,
    concat_arr,
    concat_list,
    concat_str,
    cum_sum_horizontal,
    escape_regex,
    format,
    max_horizontal,
    mean_horizontal,
    min_horizontal,
    sum_horizontal,
)
from frazil.functions.nested import element, field, list, struct, struct_with_fields
from frazil.functions.ranges import (
    arange,
    int_range,
    int_ranges,
    linear_space,
    linear_spaces,
    row_index,
)
from frazil.functions.repeats import ones, repeat, zeros
from frazil.functions.statistics import arg_sort_by, arg_where, corr, cov, rolling_corr, rolling_cov
from frazil.functions.temporal import (
    business_day_count,
    date,
    date_diff,
    datetime,
    duration,
    from_epoch,
    time,
)
from frazil.functions.temporal_ranges import (
    date_range,
    date_ranges,
    datetime_range,
    datetime_ranges,
    time_range,
    time_ranges,
)
from frazil.functions.user_functions import (
    cum_fold,
    cum_reduce,
    fold,
    map_batches,
    map_groups,
    pipe_with_dtype,
    reduce,
)

__all__ = [
    "all", "all_horizontal", "any", "any_horizontal", "approx_n_unique", "arange", "arctan2",
    "arg_sort_by", "arg_where", "business_day_count", "coalesce", "col", "concat_arr",
    "concat_list", "concat_str", "corr", "count", "cov", "cum_count", "cum_fold", "cum_reduce",
    "cum_sum", "cum_sum_horizontal", "date", "date_diff", "date_range", "date_ranges", "datetime",
    "datetime_range", "datetime_ranges", "dtype_of", "duration", "element", "escape_regex",
    "exclude", "field", "first", "fold", "format", "from_epoch", "head", "implode", "int_range",
    "int_ranges", "last", "len", "linear_space", "linear_spaces", "list", "lit", "map_batches",
    "map_groups", "max", "max_horizontal", "mean", "mean_horizontal", "median", "min",
    "min_horizontal", "n_unique", "nth", "ones", "pipe_with_dtype", "quantile", "reduce", "repeat",
    "rolling_corr", "rolling_cov", "row_index", "self_dtype", "set_random_seed", "std", "struct",
    "struct_with_fields", "sum", "sum_horizontal", "tail", "time", "time_range", "time_ranges",
    "var", "when", "zeros",
]  # fmt: skip

// Lists. Positions count from 1, or back from the end if they are negative.
#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/functions/intervals.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/function/nested/lists.h"

namespace frazil::sql_frontend {
namespace {

Expansion of_list(const char* function, Options options = {}) {
  return taking({kList}, calling(function, std::move(options)));
}

// In `inner`, make_element() is the elements, and make_argument(i) is argument i.
ExprPtr on_elements(const char* how, const std::vector<ExprPtr>& arguments, const ExprPtr& inner) {
  return make_expr(how, arguments, {{"expr", inner}});
}

// As in Polars, a list of literals has no name, and its integers are BIGINT.
ExprPtr expand_list_value(const SqlCall& call) {
  if (call.size() == 0) return named(list_of_values(Column::empty(Null)), "");
  std::vector<ExprPtr> elements = call.alike();
  bool is_literal = true;
  for (size_t i = 0; i < call.size(); ++i) is_literal = is_literal && call.constant(i);
  if (!is_literal) return make_expr("list", elements);
  for (size_t i = 0; i < call.size(); ++i) {
    if (call.is_bare_number(i) && call.type(i) == Int32) elements[i] = cast(elements[i], Int64);
  }
  return named(make_expr("list", elements), "");
}

ExprPtr expand_range(const SqlCall& call) {
  for (size_t i = 0; i < call.size(); ++i) {
    if (call.type(i).is_temporal() || is_interval(call.type(i))) return expand_temporal_range(call);
  }
  return taking({kInteger}, [](const SqlCall& range) {
    const ExprPtr step = range.size() == 3 ? range[2] : literal(1);
    const ExprPtr start = range.size() == 1 ? literal(0) : range[0];
    const ExprPtr end = range[range.size() == 1 ? 0 : 1];
    if (range.name() == "range") return op("int_ranges", {start, end, step});
    const auto series = [&](const DataType& type) {
      const ExprPtr past_end = op("add", {cast(end, type), op("sign", {step})});
      return op("int_ranges", {start, past_end, step}, {{"dtype", type}});
    };
    // The engine's ranges stop short of their end, and no Int64 lies past these two.
    const ExprPtr is_extreme =
        op("or", {op("eq", {end, int64_t{INT64_MAX}}), op("eq", {end, int64_t{INT64_MIN}})});
    return when(is_extreme, cast(series(Int128), List(Int64)), series(Int64));
  })(call);
}

// The engine counts from 0. Position 0 becomes null.
ExprPtr offset_of(const ExprPtr& position) {
  return formula("CASE WHEN a > 0 THEN a - 1 WHEN a < 0 THEN a END", {position});
}

ExprPtr expand_subscript(const SqlCall& call) {
  const DataType& type = call.type();
  if (type.is_null()) return literal({});
  if (type.id() == TypeId::Map) return sql_call("map_extract_value", call.arguments());
  if (type.id() == TypeId::Struct) return sql_call("struct_extract", call.arguments());
  if (type == String && call.type(1) == String) return sql_call("json_extract", call.arguments());
  if (!is_list_like(type))
    return macro({kText, kInteger}, "if(b = 0 OR b < -length(a), '', a[b:b])")(call);
  return taking({kList, kInteger}, [](const SqlCall& list) {
    return op("list.get", {list[0], offset_of(list[1])}, {{"null_on_oob", true}});
  })(call);
}

// Both ends are included.
ExprPtr slice_of(const SqlCall& call) {
  const ExprPtr size = sql_call("length", {call[0]});
  const ExprPtr start = formula(
      "CASE WHEN a > 0 THEN a - 1 WHEN a < 0 THEN greatest(b + a, 0) ELSE a END", {call[1], size});
  const ExprPtr length =
      formula("greatest(if(a < 0, b + a + 1, a) - c, 0)", {call[2], size, start});
  return null_with_arguments(
      call, op(call.type() == String ? "str.slice" : "list.slice", {call[0], start, length}), 1);
}

ExprPtr expand_slice(const SqlCall& call) {
  if (call.size() == 4) {
    return macro({kList, kInteger},
                 "list_filter(if(d = 0, error('the step of a slice cannot be zero'), "
                 "if(d < 0, list_reverse(a[c:b]), a[b:c])), (x, n) -> (n - 1) % d = 0)")(call);
  }
  const bool is_list = is_list_like(call.type()) || call.type().is_null();
  return taking({is_list ? kList : kText, kInteger}, slice_of)(call);
}

ExprPtr expand_list_length(const SqlCall& call) {
  if (call.size() == 1 && call.type().id() == TypeId::Map)
    return cast(op("map.len", {call[0]}), Int64);
  return taking({kList, kInteger}, [](const SqlCall& list) {
    if (list.size() == 2 && list.constant_integer(1) != 1)
      fail<NotImplementedError>("{} measures only dimension 1", list.name());
    return cast(op("list.len", {list[0]}), Int64);
  })(call);
}

// A null list counts as an empty one.
ExprPtr expand_list_concat(const SqlCall& call) {
  std::vector<ExprPtr> lists;
  for (size_t i = 0; i < call.size(); ++i)
    lists.push_back(
        op("fill_null", {call[i], list_of_values(Column::empty(call.type(i).inner()))}));
  return make_expr("concat_list", lists);
}

// The element that is sought, in the type of the list's if it is a text literal.
ExprPtr sought_element(const SqlCall& call) {
  const DataType& inner = call.type().inner();
  const bool adapts = call.constant(1) && (call.type(1) == String || inner.is_float()) &&
                      !inner.is_null() && !inner.has_categories();
  return adapts ? call.as(1, inner) : call[1];
}

ExprPtr expand_list_contains(const SqlCall& call) {
  const DataType& inner = call.type().inner();
  const bool finds_null = call.name() == "array_contains";
  if (call.type(1).is_numeric() && inner.is_numeric() &&
      call.type(1).is_float() != inner.is_float()) {
    return op("list.contains", {cast(call[0], List(Float64)), cast(call[1], Float64)},
              {{"nulls_equal", finds_null}});
  }
  return op("list.contains", {call[0], sought_element(call)}, {{"nulls_equal", finds_null}});
}

ExprPtr expand_list_position(const SqlCall& call) {
  const ExprPtr found = op("arg_true", {op("eq_missing", {make_element(), make_argument(1)})});
  const ExprPtr offset =
      on_elements("list.agg", {call[0], sought_element(call)}, op("first", {found}));
  return op("add", {cast(offset, Int64), 1});
}

ExprPtr expand_list_sort(const SqlCall& call) {
  const bool is_reversed = call.name().ends_with("reverse_sort");
  bool descending = is_reversed;
  bool nulls_last = true;
  for (size_t i = 1; i < call.size(); ++i) {
    if (ExprPtr general = unless_known(call, i, call.type())) return general;
    const std::string word = ascii_lower(call.constant_text(i));
    if (i == 1 && !is_reversed && (word == "asc" || word == "desc")) {
      descending = word == "desc";
    } else if (word == "nulls first" || word == "nulls last") {
      nulls_last = word == "nulls last";
    } else {
      fail<SQLSyntaxError>("{} takes 'ASC' or 'DESC', and 'NULLS FIRST' or 'NULLS LAST'",
                           call.name());
    }
  }
  const Options order{{"descending", descending}, {"nulls_last", nulls_last}};
  if (!call.name().ends_with("grade_up")) return op("list.sort", {call[0]}, order);
  return on_elements("list.eval", {call[0]},
                     op("add", {cast(op("arg_sort", {make_element()}, order), Int64), 1}));
}

ExprPtr expand_list_join(const SqlCall& call) {
  ExprPtr texts = call.as(0, List(String));
  if (call.size() == 3) texts = formula("list_transform(a, x -> coalesce(x, b))", {texts, call[2]});
  return op("list.join", {texts, call.size() == 1 ? literal(",") : call[1]});
}

ExprPtr expand_flatten(const SqlCall& call) {
  const DataType& inner = call.type().inner();
  if (inner.is_null()) return op("list.drop_nulls", {call[0]});
  if (!is_list_like(inner)) call.refuse();
  return on_elements("list.eval", {call[0]},
                     op("explode", {make_element()}, {{"keep_nulls", false}}));
}

// A last argument of true stops at the shortest list rather than the longest.
ExprPtr expand_list_zip(const SqlCall& call) {
  const bool has_flag = call.size() > 1 && call.type(call.size() - 1) == Boolean;
  const size_t count = call.size() - (has_flag ? 1 : 0);
  std::vector<ExprPtr> arguments{nullptr};
  std::vector<ExprPtr> lengths;
  std::vector<ExprPtr> fields;
  for (size_t i = 0; i < count; ++i) {
    if (!is_list_like(call.type(i)) && !call.type(i).is_null()) call.refuse();
    arguments.push_back(call[i]);
    lengths.push_back(formula("coalesce(cardinality(a), 0)", {call[i]}));
    fields.push_back(sql_call("[]", {make_argument(i + 1), make_element()}));
  }
  ExprPtr length = sql_call("greatest", lengths);
  if (has_flag) length = when(call[count], sql_call("least", lengths), length);
  arguments[0] = sql_call("generate_series", {literal(1), length});
  fields.push_back(make_element());
  // The position keeps the structs as many as the elements, even if all lists are NULL.
  return on_elements(
      "list.eval", arguments,
      op("struct.drop", {sql_call("row", fields)}, {{"names", fmt::format("field_{}", count)}}));
}

// Any aggregate function, over the elements.
ExprPtr aggregate_elements(const SqlCall& call, const std::string& name, size_t first_extra) {
  std::vector<ExprPtr> operands{make_element()};
  for (size_t i = first_extra; i < call.size(); ++i) operands.push_back(make_argument(i));
  const SqlFunction* function = find_sql_function(name, operands.size());
  if (function == nullptr || function->traits.kind != SqlTraits::Kind::Aggregate)
    fail<SQLInterfaceError>("{} needs the name of an aggregate function, not '{}'", call.name(),
                            name);
  return on_elements("list.agg", call.arguments(), sql_call(name, operands));
}

ExprPtr expand_list_aggregate(const SqlCall& call) {
  return aggregate_elements(call, ascii_lower(call.constant_text(1)), 2);
}

ExprPtr expand_named_aggregate(const SqlCall& call) {
  return aggregate_elements(call, call.name().substr(call.name().find('_') + 1), 1);
}

// `term` is a formula of each pair of elements, a and b.
Expansion summing_pairs(const char* term, const char* result = "a") {
  return taking({kList}, [=](const SqlCall& call) {
    for (size_t i = 0; i < 2; ++i) {
      if (!call.type(i).inner().is_numeric() && !call.type(i).inner().is_null()) call.refuse();
    }
    const ExprPtr other = op("explode", {make_argument(1)});
    const ExprPtr checked =
        formula("CASE WHEN len(a) <> len(b) THEN error(c) WHEN len(a) = len(b) THEN a END",
                {call[0], call[1], call.name() + " needs lists of one length"});
    const ExprPtr terms = formula(term, {make_element(), other});
    const ExprPtr total =
        when(op("any", {op("is_null", {terms})}), literal({}), op("sum", {terms}));
    return formula(result, {on_elements("list.agg", {checked, call[1]}, total)});
  });
}

const SqlFamily kFamily(
    "Lists",
    {
        {"list_value,list_pack,array_value", Arity::variadic(0), "a, b, ...",
         "A list of these, also written `[a, b]`.", expand_list_value},
        {"range,generate_series",
         {1, 3},
         "[start, ]end[, step]",
         "A list of integers, or of timestamps by an interval; `range` stops short of the end.",
         expand_range,
         {.is_unnamed = true, .keeps_months = true}},
        {"unnest",
         1,
         "list",
         "A row for each element.",
         calling("explode", {{"empty_as_null", false}, {"keep_nulls", false}}),
         {.kind = SqlTraits::Kind::Unnest}},
        {"[]", 2, "", "",
         [](const SqlCall& call) {
           const bool is_field = call.type().id() == TypeId::Struct && call.type(1) == String;
           const ExprPtr value = expand_subscript(call);
           return is_field ? named(value, call.constant_text(1)) : value;
         }},
        {"[:]", {3, 4}, "", "", expand_slice},
        {"list_extract,list_element,array_extract,array_get", 2, "list, position",
         "`list[position]`: an element, counted from 1 or back from -1; else null.",
         expand_subscript},
        {"list_slice,array_slice",
         {3, 4},
         "list, first, last[, step]",
         "`list[first:last]`: a part of a list or text, with both ends.",
         expand_slice},
        {"list_first", 1, "list", "The first element.", of_list("list.first")},
        {"list_last", 1, "list", "The last element.", of_list("list.last")},
        {"array_length,cardinality",
         {1, 2},
         "list",
         "The number of elements, or of a map's entries.",
         expand_list_length},
        {"list_concat,list_cat,array_concat,array_cat", Arity::variadic(1), "a, b, ...",
         "The lists as one, without those that are null. `a || b` is null if one is.",
         taking({kList}, expand_list_concat)},
        {"list_append,array_append,array_push_back", 2, "list, x", "With `x` at its end.",
         macro({kList, kAnything}, "list_concat(a, [b])")},
        {"list_prepend,array_prepend", 2, "x, list", "With `x` at its start.",
         macro({kAnything, kList}, "list_concat([a], b)")},
        {"array_push_front", 2, "list, x", "Likewise.",
         macro({kList, kAnything}, "list_concat([b], a)")},
        {"array_pop_back", 1, "list", "Without its last element.", macro({kList}, "a[:-2]")},
        {"array_pop_front", 1, "list", "Without its first element.", macro({kList}, "a[2:]")},
        {"array_remove", 2, "list, x", "Without the elements that equal `x`.",
         macro({kList, kAnything}, "list_filter(a, x -> x IS DISTINCT FROM b)")},
        {"array_replace", 3, "list, old, new", "With the elements that equal `old` replaced.",
         macro({kList, kAnything}, "list_transform(a, x -> if(x IS DISTINCT FROM b, x, c))")},
        {"list_resize,array_resize",
         {2, 3},
         "list, n[, fill]",
         "Cut or filled to `n` elements.",
         macro({kList, kInteger, kAnything},
               "CASE WHEN a IS NOT NULL THEN list_transform(range(coalesce(b, 0)), "
               "n -> if(n < len(a), a[n + 1], c)) END")},
        {"list_contains,list_has,array_has", 2, "list, x", "Whether an element equals `x`.",
         taking({kList, kAnything}, expand_list_contains)},
        {"array_contains", 2, "list, x", "Likewise, where null equals null.",
         taking({kList, kAnything}, expand_list_contains)},
        {"list_position,list_indexof,array_position,array_indexof", 2, "list, x",
         "The position of the first `x`, or null.",
         taking({kList, kAnything}, expand_list_position)},
        {"list_has_all,array_has_all,@>", 2, "a, b",
         "Whether `a` has every element of `b` but nulls.",
         macro({kList}, "len(list_intersect(a, b)) = list_unique(b)")},
        {"<@", 2, "", "", macro({kList}, "b @> a")},
        {"list_has_any,array_has_any,&&", 2, "a, b", "Whether they share an element.",
         macro({kList}, "len(list_intersect(a, b)) > 0")},
        {"list_intersect,array_intersect", 2, "a, b",
         "The distinct elements that both have, but nulls.",
         taking({kList},
                [](const SqlCall& call) {
                  return op("list.drop_nulls", {op("list.set_intersection", {call[0], call[1]})});
                })},
        {"array_unique", 1, "list", "The distinct elements.",
         of_list("list.unique", {{"maintain_order", true}})},
        {"list_distinct,array_distinct", 1, "list", "The distinct elements, but nulls.",
         macro({kList}, "array_remove(array_unique(a), NULL)")},
        {"list_unique", 1, "list", "The number of those.", macro({kList}, "len(list_distinct(a))")},
        {"list_reverse,array_reverse", 1, "list", "Backwards.", of_list("list.reverse")},
        {"list_sort,array_sort",
         {1, 3},
         "list[, 'DESC'][, 'NULLS FIRST']",
         "Sorted.",
         taking({kList, kText}, expand_list_sort)},
        {"list_reverse_sort,array_reverse_sort",
         {1, 2},
         "list[, 'NULLS FIRST']",
         "Sorted downwards.",
         taking({kList, kText}, expand_list_sort)},
        {"list_grade_up,array_grade_up,grade_up",
         {1, 3},
         "list[, 'DESC'][, 'NULLS FIRST']",
         "The positions that would sort it.",
         taking({kList, kText}, expand_list_sort)},
        {"list_select,array_select", 2, "list, positions", "The elements at these positions.",
         macro({kList},
               "CASE WHEN a IS NOT NULL THEN list_transform(b, n -> a[nullif(greatest(n, 0), 0)]) "
               "END")},
        {"list_where,array_where", 2, "list, flags", "The elements whose flag is true.",
         macro({kList}, "list_select(a, list_filter(range(1, len(b) + 1), n -> b[n]))")},
        {"list_zip,array_zip", Arity::variadic(1), "a, b, ...",
         "A list of structs, one for each position.", expand_list_zip},
        {"flatten", 1, "lists", "A list of lists as one list.", taking({kList}, expand_flatten)},
        {"array_to_string",
         {1, 3},
         "list[, separator[, null]]",
         "The elements as one text. Nulls are left out, or written as given.",
         taking({kList, kText}, expand_list_join)},
        {"list_aggregate,list_aggr,array_aggregate,array_aggr,aggregate", Arity::variadic(2),
         "list, name, ...", "The aggregate function of that name, over the elements.",
         taking({kList, kText, kAnything}, expand_list_aggregate)},
        {"list_sum,list_avg,list_min,list_max,list_count,list_product,list_median,list_mode,list_"
         "mad,"
         "list_stddev_samp,list_stddev_pop,list_var_samp,list_var_pop,list_sem,list_skewness,"
         "list_kurtosis,list_entropy,list_histogram,list_any_value,list_bool_and,list_bool_or,"
         "list_bit_and,list_bit_or,list_bit_xor,list_string_agg",
         1, "list", "That aggregate of the elements.", taking({kList}, expand_named_aggregate)},
        {"array_sum", 1, "list", "The sum of the elements: 0 for none.", of_list("list.sum")},
        {"array_mean", 1, "list", "Their mean.", of_list("list.mean")},
        {"array_lower", 1, "list", "The least element, as in Polars.", of_list("list.min")},
        {"array_upper", 1, "list", "The greatest element, as in Polars.", of_list("list.max")},
        {"array_dot_product,array_inner_product,list_dot_product,list_inner_product", 2, "a, b",
         "The sum of the elements' products.",
         [](const SqlCall& call) {
           const ExprPtr product = summing_pairs("a * b")(call);
           return call.argument_name(0).empty() ? named(product, "literal") : product;
         }},
        {"list_distance,array_distance", 2, "a, b", "The Euclidean distance.",
         summing_pairs("(a::double - b) ^ 2", "sqrt(a)")},
        {"list_cosine_similarity,array_cosine_similarity", 2, "a, b", "The cosine of their angle.",
         macro({kList},
               "list_dot_product(a::double[], b) / "
               "sqrt(list_dot_product(a::double[], a) * list_dot_product(b::double[], b))")},
        {"list_cosine_distance,array_cosine_distance", 2, "a, b", "One less that.",
         macro({kList}, "1 - list_cosine_similarity(a, b)")},
    });

}  // namespace
}  // namespace frazil::sql_frontend

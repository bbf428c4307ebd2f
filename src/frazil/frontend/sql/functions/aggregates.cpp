// Aggregates that count, add up, pick or collect values. But for the counts, each gives null for no
// rows.
#include <limits>
#include <string>
#include <vector>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/catalog.h"

namespace frazil::sql_frontend {
namespace {

constexpr SqlTraits kOrdered{.kind = SqlTraits::Kind::Aggregate, .reads_order = true};
constexpr SqlTraits kOrderedWithNulls{
    .kind = SqlTraits::Kind::Aggregate, .keeps_nulls = true, .reads_order = true};
constexpr SqlTraits kOrderedPairs{
    .kind = SqlTraits::Kind::Aggregate, .row_arguments = 2, .reads_order = true};

ExprPtr without_nulls(const ExprPtr& values) { return make_expr("drop_nulls", {values}); }

ExprPtr if_any(const ExprPtr& count, const ExprPtr& value) {
  return when(make_expr("gt", {count, literal(0)}), value, literal({}));
}

ExprPtr list_or_null(const ExprPtr& values) {
  const ExprPtr list = make_expr("implode", {values});
  return if_any(make_expr("list.len", {list}), list);
}

ExprPtr estimate_distinct(const SqlCall& call) {
  return cast(make_expr("approx_n_unique", {call[0]}, {{"ignore_nulls", true}}), Int64);
}

ExprPtr expand_count(const SqlCall& call) {
  return cast(make_expr(call.size() == 0 ? "len" : "count", call.arguments()), Int64);
}

ExprPtr expand_sum(const SqlCall& call) {
  const DataType& type = call.type();
  if (!type.is_numeric() && type != Boolean && !type.is_null() && type.id() != TypeId::Duration)
    call.refuse();
  return make_expr("sum_or_null", {call[0]});
}

// Where it is exact, this shares its total with a sum of the same values.
ExprPtr expand_average(const SqlCall& call) {
  const DataType& type = call.type();
  if (type.is_null()) return make_expr("mean", {cast(call[0], Float64)});
  if (type != Float64 && !(type.is_decimal() && type.precision() <= 18))
    return make_expr("mean", {call[0]});
  return make_expr("truediv",
                   {cast(expand_sum(call), Float64), cast(make_expr("count", {call[0]}), Float64)});
}

ExprPtr expand_weighted_average(const SqlCall& call) {
  const ExprPtr values = call.as(0, Float64);
  const ExprPtr weights =
      when(make_expr("is_not_null", {values}), call.as(1, Float64), literal({}));
  return make_expr("truediv", {make_expr("sum_or_null", {make_expr("mul", {values, weights})}),
                               make_expr("sum_or_null", {weights})});
}

// The values whose keys are not null, with the least or the greatest keys first.
ExprPtr best_first(const ExprPtr& values, const ExprPtr& keys, bool greatest) {
  const ExprPtr has_key = make_expr("is_not_null", {keys});
  return make_expr("sort_by",
                   {make_expr("filter", {values, has_key}), make_expr("filter", {keys, has_key})},
                   {{"descending", greatest}});
}

// Whether its values keep their order, and stay distinct, as Int64 or Float64.
bool fits_one_word(const DataType& type) {
  if (type.is_decimal()) return type.precision() <= std::numeric_limits<double>::digits10;
  return (type.is_numeric() || type.is_temporal()) && type.width() <= 8 && type != UInt64;
}

// The best value, or a list of the best if the call has a count after the argument `key`.
ExprPtr pick_best(const SqlCall& call, size_t key) {
  const bool greatest = call.name().find("max") != std::string::npos;
  const bool is_one = call.size() == key + 1;
  const ExprPtr keys = call.options().get<bool>("ignore_nulls")
                           ? when(make_expr("is_not_null", {call[0]}), call[key], literal({}))
                           : call[key];
  if (is_one && fits_one_word(call.type(key)))
    return make_expr("first_by_key", {call[0], keys}, {{"greatest", greatest}});
  const ExprPtr sorted = best_first(call[0], keys, greatest);
  if (is_one) return make_expr("first", {sorted});
  const int64_t count = call.constant_integer(key + 1);
  if (count <= 0) fail<SQLSyntaxError>("the count of {} must be greater than zero", call.name());
  return list_or_null(make_expr("head", {sorted, literal(count)}));
}

// NaN is the greatest number, as it is in comparisons.
ExprPtr expand_extreme(const SqlCall& call) {
  if (call.size() == 2 || call.type().is_nested()) return pick_best(call, 0);
  return make_expr(call.name() == "max" ? "nan_max" : "min", {call[0]});
}

ExprPtr expand_by_position(const SqlCall& call) {
  const bool ignores_nulls = call.name() == "any_value" || call.options().get<bool>("ignore_nulls");
  return make_expr(call.name() == "last" ? "last" : "first", {call[0]},
                   {{"ignore_nulls", ignores_nulls}});
}

Expansion of_booleans(const char* function) {
  return [function](const SqlCall& call) {
    if (call.type() != Boolean && !call.type().is_null()) call.refuse();
    return make_expr(function, {cast(call[0], Boolean)});
  };
}

Expansion of_bits(const char* function) {
  return [function](const SqlCall& call) {
    return make_expr(function, {call.type().is_null() ? cast(call[0], Int64) : call[0]});
  };
}

ExprPtr expand_string_agg(const SqlCall& call) {
  const ExprPtr texts = call.as(0, String);
  if (call.size() == 2 && call.constant(1) && call.constant(1)->is_null())
    return make_expr("max", {when(literal(false), texts, literal({}))});
  const ExprPtr separator = literal(call.size() == 2 ? call.constant_text(1) : ",");
  return if_any(make_expr("count", {texts}), make_expr("str.join", {texts, separator}));
}

ExprPtr expand_array_agg(const SqlCall& call) {
  return list_or_null(call.options().get<bool>("ignore_nulls") ? without_nulls(call[0]) : call[0]);
}

ExprPtr expand_histogram(const SqlCall& call) {
  const ExprPtr sorted = make_expr("sort", {without_nulls(call[0])});
  const ExprPtr entries = make_expr("struct",
                                    {make_expr("unique", {sorted}, {{"maintain_order", true}}),
                                     cast(make_expr("unique_counts", {sorted}), Int64)},
                                    {{"names", std::vector<std::string>{"key", "value"}}});
  return cast(list_or_null(entries), Map(call.type(), Int64));
}

const SqlFamily kFamily(
    "Aggregates",
    {
        {"count,count_star",
         {0, 1},
         "x",
         "The number of values that are not null; `count(*)` counts rows.",
         expand_count,
         kAggregate},
        {"count_if,countif", 1, "condition", "The number of rows where it is true.",
         [](const SqlCall& call) { return cast(make_expr("sum", {call.as(0, Boolean)}), Int64); },
         kAggregate},
        {"approx_count_distinct", 1, "x",
         "The number of distinct values: exact up to 1,024, and mostly within 2% beyond.",
         estimate_distinct, kAggregate},
        {"sum", 1, "x", "The sum.", expand_sum, kAggregate},
        {"fsum,kahan_sum,sumkahan", 1, "x", "The sum, as a float.",
         [](const SqlCall& call) { return make_expr("sum_or_null", {call.as(0, Float64)}); },
         kAggregate},
        {"total", 1, "x", "The sum as a float, which is 0 for no values.",
         [](const SqlCall& call) { return make_expr("sum", {call.as(0, Float64)}); }, kAggregate},
        {"product", 1, "x", "The product, as a float.",
         [](const SqlCall& call) { return make_expr("float_product", {call.as(0, Float64)}); },
         kAggregate},
        {"avg,mean,favg", 1, "x", "The mean.", expand_average, kAggregate},
        {"weighted_avg,wavg", 2, "x, weight", "The weighted mean.", expand_weighted_average,
         kOfPairs},
        {"min",
         {1, 2},
         "x, n",
         "The least, or a list of the `n` least.",
         expand_extreme,
         kAggregate},
        {"max",
         {1, 2},
         "x, n",
         "The greatest, or a list of the `n` greatest.",
         expand_extreme,
         kAggregate},
        {"arg_min,argmin,min_by,arg_min_null",
         {2, 3},
         "x, key, n",
         "The value with the least key, or a list of `n` such.",
         [](const SqlCall& call) { return pick_best(call, 1); },
         kOrderedPairs},
        {"arg_max,argmax,max_by,arg_max_null",
         {2, 3},
         "x, key, n",
         "The value with the greatest key, or a list of `n` such.",
         [](const SqlCall& call) { return pick_best(call, 1); },
         kOrderedPairs},
        {"first,arbitrary", 1, "x", "The first value.", expand_by_position, kOrderedWithNulls},
        {"last", 1, "x", "The last value.", expand_by_position, kOrderedWithNulls},
        {"any_value", 1, "x", "The first value that is not null.", expand_by_position, kOrdered},
        {"bool_and,every", 1, "x", "Whether all are true.", of_booleans("min"), kAggregate},
        {"bool_or", 1, "x", "Whether any is true.", of_booleans("max"), kAggregate},
        {"bit_and", 1, "x", "The bits that all have.", of_bits("bitwise_and"), kAggregate},
        {"bit_or", 1, "x", "The bits that any has.", of_bits("bitwise_or"), kAggregate},
        {"bit_xor", 1, "x", "The bits that an odd number have.", of_bits("bitwise_xor"),
         kAggregate},
        {"string_agg,listagg,group_concat",
         {1, 2},
         "x, separator",
         "The values as one text, by default with commas.",
         expand_string_agg,
         kOrdered},
        {"array_agg,list", 1, "x", "The values as a list.", expand_array_agg, kOrderedWithNulls},
        {"histogram", 1, "x", "A map from each value to its count.", expand_histogram, kAggregate},
    });

}  // namespace
}  // namespace frazil::sql_frontend

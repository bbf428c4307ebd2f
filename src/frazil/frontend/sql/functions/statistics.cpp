// Aggregates that describe a distribution, or how two columns vary together.
#include <cmath>
#include <numbers>
#include <vector>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/catalog.h"

namespace frazil::sql_frontend {
namespace {

constexpr SqlTraits kOrderedSet{.kind = SqlTraits::Kind::Aggregate, .takes_ordered_value = true};

// A NULL literal counts as a float.
ExprPtr typed(const SqlCall& call, size_t index = 0) {
  return call.type(index).is_null() ? cast(call[index], Float64) : call[index];
}

Expansion of_numbers(std::string function, Options options = {}) {
  return [function = std::move(function), options = std::move(options)](const SqlCall& call) {
    std::vector<ExprPtr> arguments;
    for (size_t i = 0; i < call.size(); ++i) arguments.push_back(typed(call, i));
    return make_expr(function, std::move(arguments), options);
  };
}

// Equal values have no shape.
Expansion of_shape(std::string function, bool is_of_sample) {
  return [function = std::move(function), is_of_sample](const SqlCall& call) {
    const ExprPtr shape = make_expr(function, {typed(call)}, {{"bias", !is_of_sample}});
    return make_expr("fill_nan", {shape, literal({})});
  };
}

ExprPtr expand_standard_error(const SqlCall& call) {
  const ExprPtr variance = make_expr("var", {call.as(0, Float64)}, {{"ddof", 0}});
  return make_expr("sqrt", {make_expr("truediv", {variance, make_expr("count", {call[0]})})});
}

ExprPtr expand_geometric_mean(const SqlCall& call) {
  const ExprPtr logarithms = make_expr("log", {call.as(0, Float64), literal(std::numbers::e)});
  return make_expr("exp", {make_expr("mean", {logarithms})});
}

bool can_interpolate(const DataType& type) {
  return type.is_numeric() || type.is_temporal() || type.is_null() || type == Boolean;
}

ExprPtr discrete_quantile(const ExprPtr& values, double quantile, bool descending) {
  return make_expr("discrete_quantile", {values},
                   {{"quantile", quantile}, {"descending", descending}});
}

ExprPtr expand_median(const SqlCall& call) {
  return can_interpolate(call.type()) ? make_expr("median", {typed(call)})
                                      : discrete_quantile(call[0], 0.5, /*descending=*/false);
}

ExprPtr expand_median_deviation(const SqlCall& call) {
  const DataType& type = call.type();
  if (!can_interpolate(type)) call.refuse();
  if (!type.is_temporal()) return make_expr("median_deviation", {call[0]});
  const DataType ticking = type == Date ? Datetime() : type;
  const ExprPtr ticks = make_expr("median_deviation", {cast(cast(call[0], ticking), Int64)});
  return cast(cast(ticks, Int64),
              Duration(type == Time ? TimeUnit::Nanoseconds : ticking.time_unit()));
}

using QuantileOf = ExprPtr (*)(const SqlCall&, double quantile, bool descending);

ExprPtr interpolated(const SqlCall& call, double quantile, bool descending) {
  return make_expr("quantile", {typed(call), literal(descending ? 1 - quantile : quantile)},
                   {{"interpolation", "linear"}});
}

ExprPtr one_of_the_values(const SqlCall& call, double quantile, bool descending) {
  return discrete_quantile(call[0], quantile, descending);
}

// In the type that an interpolated quantile has, as in Polars.
ExprPtr not_interpolated(const SqlCall& call, double quantile, bool descending) {
  const DataType& type = call.type();
  if (!type.is_numeric() && type != Date) return one_of_the_values(call, quantile, descending);
  if (!descending)
    return make_expr("quantile", {call[0], literal(quantile)}, {{"interpolation", "equiprobable"}});
  return cast(one_of_the_values(call, quantile, descending), type == Date      ? Datetime()
                                                             : type.is_float() ? type
                                                                               : Float64);
}

// For one fraction or a list of them. A negative one counts from the greatest value.
Expansion quantiles(QuantileOf quantile_of) {
  return [quantile_of](const SqlCall& call) {
    if (!call.constant(1) || call.constant(1)->is_null())
      fail<SQLSyntaxError>("the fraction of {} must be a constant that is not null", call.name());
    const auto one = [&](const Scalar& fraction) {
      if (!fraction.type().is_numeric() || fraction.is_null()) call.refuse();
      const double quantile = fraction.as_double();
      if (!(std::abs(quantile) <= 1))
        fail<ComputeError>("a quantile must be between 0 and 1, not {}", quantile);
      return quantile_of(call, std::abs(quantile),
                         (quantile < 0) != call.options().get<bool>("within_group_descending"));
    };
    const TypeId id = call.type(1).id();
    if (id != TypeId::List && id != TypeId::Array) return one(*call.constant(1));
    const Column fractions = call.constant(1)->column().elements_at(0);
    std::vector<ExprPtr> results;
    for (size_t i = 0; i < fractions.size(); ++i) results.push_back(one(Scalar::at(fractions, i)));
    if (results.empty()) fail<SQLSyntaxError>("{} needs at least one fraction", call.name());
    return when(make_expr("is_not_null", {results[0]}), sql_call("list_value", results),
                literal({}));
  };
}

// Of equally common values, the first.
ExprPtr expand_mode(const SqlCall& call) {
  return make_expr("first", {make_expr("mode", {make_expr("drop_nulls", {call[0]})})});
}

ExprPtr expand_regression(const SqlCall& call) {
  const ExprPtr value = make_expr(call.name(), call.arguments());
  return call.name() == "regr_count" ? cast(value, Int64) : value;
}

SqlFunction regression(std::string_view name, std::string_view summary) {
  return {name, 2, "y, x", summary, expand_regression, kOfPairs};
}

const SqlFamily kFamily(
    "Statistics",
    {
        {"stddev,stddev_samp,stdev,stdev_samp", 1, "x", "The standard deviation of a sample.",
         of_numbers("std"), kAggregate},
        {"stddev_pop", 1, "x", "The standard deviation of a population.",
         of_numbers("std", {{"ddof", 0}}), kAggregate},
        {"variance,var,var_samp", 1, "x", "The variance of a sample.", of_numbers("var"),
         kAggregate},
        {"var_pop", 1, "x", "The variance of a population.", of_numbers("var", {{"ddof", 0}}),
         kAggregate},
        {"sem", 1, "x", "The standard error of the mean.", expand_standard_error, kAggregate},
        {"geomean,geometric_mean", 1, "x", "The geometric mean.", expand_geometric_mean,
         kAggregate},
        {"skewness", 1, "x", "The skewness of a sample.", of_shape("skew", true), kAggregate},
        {"kurtosis", 1, "x", "The excess kurtosis of a sample.", of_shape("kurtosis", true),
         kAggregate},
        {"kurtosis_pop", 1, "x", "The excess kurtosis of a population.",
         of_shape("kurtosis", false), kAggregate},
        {"entropy", 1, "x", "The entropy of the values' frequencies, in bits.",
         calling("value_entropy"), kAggregate},
        {"mode",
         1,
         "x",
         "The most common value.",
         expand_mode,
         {.kind = SqlTraits::Kind::Aggregate, .takes_ordered_value = true, .reads_order = true}},
        {"median", 1, "x", "The middle value.", expand_median, kAggregate},
        {"mad", 1, "x", "The median distance from the median.", expand_median_deviation,
         kAggregate},
        {"quantile_cont,percentile_cont", 2, "x, fraction",
         "A quantile, interpolated. A list of fractions gives a list.", quantiles(interpolated),
         kOrderedSet},
        {"quantile_disc,percentile_disc", 2, "x, fraction",
         "The first value that has this fraction of the values at or below it.",
         quantiles(not_interpolated), kOrderedSet},
        {"quantile,approx_quantile,reservoir_quantile",
         {2, 4},
         "x, fraction, error, method",
         "As `quantile_disc`, in the values' own type. It is exact, and so within any error.",
         quantiles(one_of_the_values),
         kOrderedSet},
        {"corr", 2, "y, x", "Pearson's correlation.", of_numbers("corr"), kOfPairs},
        {"covar,covar_samp", 2, "y, x", "The covariance of a sample.", of_numbers("cov"), kOfPairs},
        {"covar_pop", 2, "y, x", "The covariance of a population.",
         of_numbers("cov", {{"ddof", 0}}), kOfPairs},
        regression("regr_count", "The number of pairs without a null."),
        regression("regr_avgx", "The mean of `x` in those pairs."),
        regression("regr_avgy", "The mean of `y` in those pairs."),
        regression("regr_sxx", "The sum of the squared deviations of `x`."),
        regression("regr_syy", "The sum of the squared deviations of `y`."),
        regression("regr_sxy", "The sum of the products of the deviations."),
        regression("regr_slope", "The slope of the least-squares line."),
        regression("regr_intercept", "Its intercept."),
        regression("regr_r2", "The share of the variance of `y` that it explains."),
    });

}  // namespace
}  // namespace frazil::sql_frontend

// The C++ API agrees with what the functions and the steps declare.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "frazil/frazil.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/function/registry.h"

namespace frazil {
namespace {

// One call of each method that has options. Only the arguments that have no default are given.
std::vector<Expr> calls_with_defaults() {
  const Expr x = col("x");
  const auto same = [](const Column& values) { return values; };
  const auto first = [](const Column& values) { return Scalar::at(values, 0); };
  const auto add = [](const Expr& left, const Expr& right) { return left + right; };
  const auto head = [](std::span<const Column> columns) { return columns[0]; };
  const StringExpr str = x.str();
  const DateTimeExpr dt = x.dt();
  const BinaryExpr bin = x.bin();
  // clang-format off
  std::vector<Expr> calls = {
      x.alias("a"), x.cast(Int8), x.cast_like(x), x.round(), x.truncate(), x.is_between(x, x),
      x.is_in(x), x.is_close(x), x.hash(), x.first(), x.last(), x.any(), x.all(), x.std(), x.var(),
      x.quantile(x), x.approx_n_unique(), x.skew(), x.kurtosis(), x.entropy(), x.item(), x.get(x), x.gather(x),
      x.append(x), x.explode(), x.unique(), x.sort(), x.sort_by({x}), x.arg_sort(), x.over({x}),
      x.top_k_by({x}), x.bottom_k_by({x}), x.search_sorted(x), x.rank(), x.value_counts(), x.diff(),
      x.interpolate(), x.cum_sum(), x.cum_prod(), x.cum_min(), x.cum_max(), x.cum_count(),
      x.ewm_mean(), x.ewm_sum(), x.ewm_var(), x.ewm_std(), x.sample(x), x.shuffle(),
      x.rolling_sum(2), x.rolling_min(2), x.rolling_max(2), x.rolling_mean(2), x.rolling_median(2),
      x.rolling_std(2), x.rolling_var(2), x.rolling_quantile(0.5), x.rolling_skew(2),
      x.rolling_kurtosis(2), x.rolling_rank(2), x.rolling_map(first, 2), x.rolling(x, "2i"),
      x.rolling_sum_by(x, "2i"), x.rolling_min_by(x, "2i"), x.rolling_max_by(x, "2i"),
      x.rolling_mean_by(x, "2i"), x.rolling_median_by(x, "2i"), x.rolling_std_by(x, "2i"),
      x.rolling_var_by(x, "2i"), x.rolling_quantile_by(x, "2i", 0.5), x.rolling_rank_by(x, "2i"),
      x.hist(), x.cut(x), x.qcut(2), x.bin_intervals(x, {}), x.bin_quantiles(2, {}),
      x.bin_ranks(2, {}), x.cumulative_eval(element()), x.map_batches(same),

      str.contains(x), str.find(x), str.count_matches(x), str.extract(x), str.replace(x, x),
      str.replace_all(x, x), str.contains_any(x), str.extract_many(x), str.find_many(x),
      str.replace_many(x, x), str.split(x), str.split_exact(x, 2), str.join(), str.pad_start(x),
      str.pad_end(x), str.normalize(), str.decode("hex"), str.to_integer(), str.to_date(),
      str.to_datetime(), str.to_time(), str.json_decode(Int8), str.stable_hash(), bin.stable_hash(),
      dt.second(), dt.total_days(), dt.total_hours(), dt.total_minutes(), dt.total_seconds(),
      dt.total_milliseconds(), dt.total_microseconds(), dt.total_nanoseconds(), dt.epoch(),
      dt.timestamp(), dt.to_string(), dt.combine(x), dt.replace_time_zone({}), dt.is_business_day(),
      dt.add_business_days(x), dt.cast_time_unit(TimeUnit::Microseconds), dt.convert_time_zone(""),
      bin.find_many(x), bin.get(x), bin.decode("hex"), bin.reinterpret(Int8), x.cat().to(Int8),
      x.list().gather(x), x.list().item(), x.list().diff(), x.list().sample(x), x.arr().slice(x),
      x.arr().head(), x.arr().tail(), x.arr().agg(element()), x.struct_().drop({"a"}),
      x.name().replace("a", "b"),

      sum_horizontal({x}), mean_horizontal({x}), concat_str({x}), corr(x, x), cov(x, x),
      rolling_corr(x, x, 2), rolling_cov(x, x, 2), arg_sort_by({x}), datetime(x, x, x), duration({}),
      from_epoch(x), business_day_count(x, x), int_range(x, x), int_ranges(x, x), date_range(x, x),
      date_ranges(x, x), datetime_range(x, x), datetime_ranges(x, x), time_range(x, x),
      time_ranges(x, x), linear_space(x, x, x), linear_spaces(x, x, x), map_batches({x}, head),
      reduce(add, {x}), Expr(cum_reduce(add, {x}).node()->arguments[0])};
  // clang-format on
  for (const SequenceExpr& each : std::vector<SequenceExpr>{x.list(), x.arr()}) {
    calls.insert(calls.end(),
                 {each.eval(element()), each.get(x), each.std(), each.var(), each.any(), each.all(),
                  each.unique(), each.contains(x), each.join(x), each.sort(), each.explode()});
  }
  return calls;
}

bool has_a_default(const OptionSpecs& specs) {
  return std::ranges::any_of(specs, [](const auto& spec) { return !spec.default_value.is_none(); });
}

void expect_declared_defaults(const std::string& name, const Options& given,
                              const OptionSpecs& specs) {
  EXPECT_NO_THROW(DeclaredOptions(given, specs).check(name)) << name;
  for (const OptionSpec& spec : specs) {
    const Option* value = given.find(spec.name);
    if (value == nullptr || spec.default_value.is_none()) continue;
    // One flag for all keys may be given as a list of one, or of none.
    const bool stands_for_it =
        spec.kind == OptionKind::Flags &&
        (*value == Option(Option::List{spec.default_value}) || *value == Option(Option::List{}));
    EXPECT_TRUE(*value == spec.default_value || stands_for_it)
        << name << ": " << spec.name << " is " << value->to_string() << ", but is declared as "
        << spec.default_value.to_string();
  }
}

TEST(Declarations, MethodsOfExpressionsHaveTheDeclaredDefaults) {
  std::set<std::string> called;
  for (const Expr& call : calls_with_defaults()) {
    const ExprNode& node = *call.node();
    called.insert(node.name);
    expect_declared_defaults(node.name, node.options, Registry::instance().at(node.name).options);
  }
  for (const std::string& name : Registry::instance().names()) {
    const Function& function = Registry::instance().at(name);
    // Expressions of data types exist only in Python.
    if (function.has(kInternal) || name.starts_with("dtype.")) continue;
    EXPECT_TRUE(!has_a_default(function.options) || called.contains(name))
        << "add a call of " << name << " to calls_with_defaults()";
  }
}

TEST(Declarations, MethodsOfFramesHaveTheDeclaredDefaults) {
  const LazyFrame frame = DataFrame({Series("x", {1, 2}, Int64)}).lazy();
  std::set<std::string> called;
  for (const LazyFrame& query :
       {frame.drop("x"), frame.rename({{"x", "y"}}), frame.with_row_index(), frame.slice(0),
        frame.sort("x"), frame.top_k(1, "x"), frame.unique(), frame.explode("x"),
        frame.group_by("x").agg(len()), frame.check(col("x") > 0), concat({frame, frame}),
        frame.join(frame, {.on = "x"}), frame.join_asof(frame, {.on = "x"}),
        frame.join_where(frame, col("x") > 0),
        frame.group_by_dynamic("x", {.every = "2i"}).agg(len()),
        frame.rolling("x", {.period = "2i"}).agg(len())}) {
    const Step& step = *query.plan();
    called.insert(step.name);
    expect_declared_defaults(step.name, step.options, step_declarations().at(step.name).options);
  }
  for (const auto& [name, step] : step_declarations())
    EXPECT_TRUE(!has_a_default(step.options) || called.contains(name)) << "add a step " << name;
}

TEST(Declarations, AMisspeltOptionIsAnError) {
  const DataFrame frame({Series("x", {1, 2}, Int64)});
  try {
    (void)frame.select(col("x").call("sort", {}, {{"decending", true}}));
    FAIL() << "it sorted";
  } catch (const ArgumentError& error) {
    EXPECT_EQ(error.context().suggestions, std::vector<std::string>{"descending"});
  }
}

TEST(Declarations, ComparatorsMatchTheirKernels) {
  const DataFrame frame({Series("x", {1, 2, 3}, Int64)});
  size_t count = 0;
  for (const std::string& name : Registry::instance().names()) {
    const auto comparator = Registry::instance().at(name).comparator;
    if (!comparator) continue;
    ++count;
    EXPECT_EQ(comparator->function_name(), name);
    const DataFrame expected(
        {Series("x", {comparator->less, comparator->equal, comparator->greater})});
    EXPECT_TRUE(frame.select(col("x").call(name, {2})).equals(expected)) << name;
    const Expr mirrored = lit(2).call(comparator->mirrored().function_name(), {col("x")});
    EXPECT_TRUE(frame.select(mirrored.alias("x")).equals(expected)) << name;
  }
  EXPECT_EQ(count, 6U);
}

}  // namespace
}  // namespace frazil

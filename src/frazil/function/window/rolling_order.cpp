// Rolling functions that need a window's values: quantiles, ranks, and the windows as lists.
#include "frazil/function/long_loops.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/order/ranking.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/rows/random.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/window/sorted_values.h"
#include "frazil/function/window/window_bounds.h"

namespace frazil {
namespace {

// For a StopPacer: a change to a wide window's SortedValues moves thousands of them.
constexpr size_t kStepsOfChange = 4;

// Calls `finish(sorted, position, out)` with the valid values of each window that has enough. With
// `drops_repeats` it gets each value once.
Column slide_sorted(const Windows& windows, const Column& column, size_t least, bool drops_repeats,
                    const std::function<bool(const SortedValues&, size_t, double&)>& finish) {
  const auto* values = column.values<double>();
  Vector<double> results(windows.size(), 0);
  SortedValues sorted;
  SortedValues distinct;
  size_t start = 0;
  size_t end = 0;
  StopPacer pacer;
  const Bitmap validity = long_test(windows.size(), [&](size_t i) {
    if (windows.starts[i] < start || windows.ends[i] < end || windows.starts[i] >= end) {
      sorted.clear();
      distinct.clear();
      start = end = windows.starts[i];
    }
    for (; start < windows.starts[i]; ++start) {
      if (!column.is_valid(start)) continue;
      pacer.count(kStepsOfChange);
      sorted.erase(values[start]);
      if (drops_repeats && !sorted.contains(values[start])) distinct.erase(values[start]);
    }
    for (; end < windows.ends[i]; ++end) {
      if (!column.is_valid(end)) continue;
      pacer.count(kStepsOfChange);
      if (drops_repeats && !sorted.contains(values[end])) distinct.insert(values[end]);
      sorted.insert(values[end]);
    }
    return sorted.size() >= std::max<size_t>(least, 1) &&
           finish(drops_repeats ? distinct : sorted, i, results[i]);
  });
  return Column::of_values(Float64, results.release(), validity);
}

// Each value stands at the weight of those before it, out of the weight of all but the last.
double weighted_quantile(std::span<std::pair<double, double>> weighted, double quantile,
                         Interpolation interpolation) {
  std::ranges::sort(weighted, sorts_before, [](const auto& entry) { return entry.first; });
  double total = 0;
  for (const auto& [value, weight] : weighted) total += weight;
  const double target = quantile * (total - weighted[0].second) + weighted[0].second;
  size_t upper = 0;
  double reached = weighted[0].second;
  while (upper + 1 < weighted.size() && reached < target) reached += weighted[++upper].second;
  if (upper == 0 || reached == target) return weighted[upper].first;
  const QuantilePlace place(1 - (reached - target) / weighted[upper].second, 2, interpolation);
  if (place.lower == 1) return weighted[upper].first;
  return place.between(weighted[upper - 1].first, weighted[upper].first);
}

// Slower than sliding, which is in floats, but exact.
Binding by_whole_windows(const Call& call) {
  const char* lists = call.name.ends_with("_by") ? "rolling_list_by" : "rolling_list";
  const ExprPtr windows = make_expr(lists, all_arguments(call), options_for(lists, call));
  const ExprPtr each =
      call.name.starts_with("rolling_median")
          ? make_expr("median", {make_element()})
          : make_expr("quantile",
                      {make_element(), make_literal(call.options.get<double>("quantile"))},
                      options_for("quantile", call));
  return rewrite(make_expr("list.agg", {windows}, {{"expr", each}}));
}

Binding bind_rolling_quantile(const Call& call) {
  if (auto empty = bind_empty_window(call)) return *std::move(empty);
  if (counts_nanoseconds(call.type()) && !call.options.has("weights"))
    return by_whole_windows(call);
  if (call.type() != Float64) return through_float64(call, /*keeps_temporal=*/true);
  const bool is_median = call.name.starts_with("rolling_median");
  const double quantile = is_median ? 0.5 : call.options.get<double>("quantile");
  const auto interpolation = is_median ? Interpolation::Linear : interpolation_of(call.options);
  if (!(quantile >= 0 && quantile <= 1)) {
    fail<ComputeError>("a quantile must be between 0 and 1, not {}", quantile);
  }
  const WindowPlan plan(call);
  const std::vector<double> weights = plan.weights(call.options);
  const auto kernel = [=](Segments in) {
    const Windows windows = plan.windows(in);
    const Column values = windows.to_positions(in[0].values);
    std::vector<std::pair<double, double>> weighted;
    StopPacer pacer;
    const auto finish = [&](const SortedValues& sorted, size_t i, double& out) {
      if (weights.empty()) {
        const QuantilePlace place(quantile, sorted.size(), interpolation);
        out = place.between(sorted[place.lower], sorted[place.lower + (place.share > 0 ? 1 : 0)]);
        return true;
      }
      weighted.clear();
      pacer.count(windows.ends[i] - windows.starts[i]);
      for (size_t row = windows.starts[i]; row < windows.ends[i]; ++row) {
        const double weight = weights[row + plan.before() - i];
        if (values.is_valid(row) && weight != 0) {
          weighted.emplace_back(values.values<double>()[row], weight);
        }
      }
      if (!weighted.empty()) out = weighted_quantile(weighted, quantile, interpolation);
      return !weighted.empty();
    };
    return windows.to_rows(
        slide_sorted(windows, values, plan.min_samples(), /*drops_repeats=*/false, finish));
  };
  return plan.in_pieces(for_each_row(Float64, kernel));
}

// A random rank lies between the least and the greatest of its ties.
Piecewise random_among_ties(const Call& call) {
  const auto inputs = [name = std::string(call.name), arguments = all_arguments(call),
                       given = call.options.given(), seed = seed_of(call.options)] {
    const auto rank = [&](const char* method) {
      Options options = given;
      options.set("method", method);
      return make_expr(name, arguments, options);
    };
    return std::vector{rank("min"), rank("max"),
                       make_expr("random_words", {arguments[0]}, {{"seed", seed}})};
  };
  const auto pick = [](Columns in) {
    const Rows<uint32_t> least(in[0]);
    const Rows<uint32_t> greatest(in[1]);
    const Rows<uint64_t> words(in[2]);
    return map_or_null<uint32_t>(in, UInt32, [&](size_t row, uint32_t& rank) {
      rank = least[row] + Random::scaled(words[row], greatest[row] - least[row] + 1);
      return true;
    });
  };
  return {Piecewise::Restated{pick}, inputs};
}

Binding bind_rolling_rank(const Call& call) {
  if (auto empty = bind_empty_window(call)) return *std::move(empty);
  if (call.name.ends_with("_by") && !ClosedEnds(call.options).has_end) {
    fail<InvalidOperationError>(
        "a row has no rank in a window that leaves it out: `closed` must be 'right' or 'both'");
  }
  const DataType& type = call.type();
  if (!type.is_numeric() && !type.is_temporal() && type != Boolean) call.refuse();
  if (type != Float64) {
    // Ranks order as the values do, and are exact as floats.
    std::vector<ExprPtr> arguments = all_arguments(call);
    arguments[0] = make_cast(make_expr("rank", {arguments[0]}, {{"method", "min"}}), Float64);
    return rewrite(make_expr(std::string(call.name), arguments, call.options.given()));
  }
  const RankMethod method = rank_method_of(call.options);
  if (method == RankMethod::Ordinal) fail<ArgumentError>("a rolling rank cannot be 'ordinal'");
  const auto kernel = [method, plan = WindowPlan(call), seed = seed_of(call.options)](Segments in) {
    const Windows windows = plan.windows(in);
    const Column values = windows.to_positions(in[0].values);
    const Column words =
        method == RankMethod::Random ? windows.to_positions(random_words(in[0], seed)) : Column();
    const auto finish = [&](const SortedValues& sorted, size_t i, double& out) {
      const double value = values.values<double>()[i];
      size_t start = sorted.count_below(value);
      const size_t end = sorted.count_up_to(value);
      if (words) start += Random::scaled(words.values<uint64_t>()[i], end - start);
      out = rank_of_tie(method, start, end, /*dense=*/start + 1);
      return values.is_valid(i);
    };
    const Column ranks =
        slide_sorted(windows, values, plan.min_samples(), method == RankMethod::Dense, finish);
    return windows.to_rows(narrow(ranks, rank_type(method)));
  };
  const Binding binding = for_each_row(rank_type(method), kernel);
  return method == RankMethod::Random ? in_pieces(binding, random_among_ties(call))
                                      : WindowPlan(call).in_pieces(binding);
}

// Null for a window with too few valid values.
Binding bind_rolling_list(const Call& call) {
  const DataType type = List(call.type());
  const WindowPlan plan(call);
  const auto kernel = [type, plan](Segments in) {
    const Windows windows = plan.windows(in);
    const Column values = windows.to_positions(in[0].values);
    RowPicker picker;
    StopPacer pacer;
    const Bitmap validity = Bitmap::from_test(windows.size(), [&](size_t i) {
      const size_t size = windows.ends[i] - windows.starts[i];
      pacer.count(1 + size);
      const Bitmap valid = values.validity().slice(windows.starts[i]);
      const bool is_enough = (valid ? valid.count_set(size) : size) >= plan.min_samples();
      if (is_enough) picker.pick_range(windows.starts[i], size);
      picker.close_segment();
      return is_enough;
    });
    return windows.to_rows(lists_of(picker.finish(values), type, validity));
  };
  return plan.in_pieces(for_each_row(type, kernel));
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const std::string& name, Binding (*bind)(const Call&),
                       const OptionSpecs& more, Properties properties = kNoProperties) {
    registry.add(name, 1, bind, {common_options::fixed_window() + more, properties});
    registry.add(name + "_by", 2, bind, {common_options::window_by_index(1) + more, properties});
  };
  add("rolling_median", bind_rolling_quantile, {});
  add("rolling_quantile", bind_rolling_quantile,
      {required("quantile", OptionKind::Number), common_options::interpolation()});
  add("rolling_rank", bind_rolling_rank, {common_options::rank_method(), common_options::seed()});
  add("rolling_list", bind_rolling_list, {}, kInternal);
});

}  // namespace
}  // namespace frazil

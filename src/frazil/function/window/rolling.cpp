// Rolling sums, extremes and moments: whatever has a state that merges.
#include "frazil/function/aggregate/moments.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/overflow.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/window/checked_sums.h"
#include "frazil/function/window/rolling_blocks.h"
#include "frazil/function/window/window_bounds.h"

namespace frazil {
namespace {

// Calls `finish(state, count, out)` for each window with at least `least` valid rows.
//
// A window is the merge of a stored suffix of the rows before `split` and a running prefix of those
// after it. Nothing is ever subtracted, so a huge or NaN value leaves no trace once it is out.
template <typename Out, typename Read, typename Finish>
Column slide(const Windows& windows, const Bitmap& valid, size_t least, const DataType& type,
             const Read& read, const Finish& finish) {
  using State = decltype(read(0));
  struct Counted {
    State state = {};
    size_t count = 0;
  };
  const auto add = [&](Counted& total, size_t row) {
    if (valid && !valid[row]) return;
    total.count++ == 0 ? void(total.state = read(row)) : total.state.merge(read(row));
  };
  Vector<Out> results(windows.size());
  Vector<Counted> suffixes;
  Counted prefix;
  size_t split = 0;
  size_t reached = 0;
  StopPacer pacer;
  const bool is_given = !windows.splits.empty();
  const Bitmap validity = long_test(windows.size(), [&, is_given](size_t i) {
    const size_t start = windows.starts[i];
    const size_t end = windows.ends[i];
    if ((is_given ? windows.splits[i] != split : start >= split) ||
        split - start >= suffixes.size() || end < reached) {
      split = reached = is_given ? windows.splits[i] : end;
      suffixes.resize(split - start + 1);
      Counted suffix = suffixes[0] = prefix = {};
      for (size_t length = 1; length <= split - start; ++length) {
        add(suffix, split - length);
        suffixes[length] = suffix;
      }
      pacer.count(end - start);
    }
    while (reached < end) add(prefix, reached++);
    Counted total = suffixes[split - start];
    if (prefix.count > 0)
      total.count == 0 ? void(total.state = prefix.state) : total.state.merge(prefix.state);
    total.count += prefix.count;
    results[i] = {};
    return total.count >= least && finish(total.state, total.count, results[i]);
  });
  return Column::of_values(type, results.release(), validity);
}

template <typename T>
struct Sum {
  T value = 0;

  void merge(const Sum& other) { __builtin_add_overflow(value, other.value, &value); }
  T result() const { return value; }
};

// Carries its rounding error, so that the result does not depend on where a window was split.
template <>
struct Sum<double> {
  double value = 0;
  double error = 0;

  void merge(const Sum& other) {
    const double total = value + other.value;
    const double taken = total - value;
    error += other.error + ((value - (total - taken)) + (other.value - taken));
    value = total;
  }
  double result() const { return std::isfinite(value) ? value + error : value; }
};

// NaN wins either way.
template <typename T, bool kGreatest>
struct Extreme {
  T value = 0;

  void merge(const Extreme& other) {
    const bool wins = kGreatest ? other.value > value : other.value < value;
    value = wins || other.value != other.value ? other.value : value;
  }
  T result() const { return value; }
};

// Starts as BlockStatistic does.
enum class Statistic : uint8_t { Sum, Min, Max, Mean, Var, Std, Skew, Kurtosis, Cov, Corr };

struct Roller {
  Statistic statistic;
  WindowPlan plan;
  std::vector<double> weights;
  double ddof;
  bool bias;
  bool fisher;

  // The sums of integers, Durations or Decimals, flagged where they overflow.
  Column flagged_sums(Segments in) const {
    const Windows windows = plan.has_index() ? plan.windows(in) : Windows();
    const auto roll = [&](const Column& wide) {
      if (!plan.has_index())
        return roll_in_blocks({wide, in[0].offsets}, plan, BlockStatistic::Sum);
      return windows.to_rows(exact(windows, windows.to_positions(wide)));
    };
    return checked_sums(in[0].values, plan.has_index() ? SIZE_MAX : plan.size(), roll);
  }

  Column operator()(Segments in) const {
    if (statistic <= Statistic::Mean && !plan.has_index() && weights.empty()) {
      const Segmented wide{widen(in[0].values), in[0].offsets};
      return narrow(roll_in_blocks(wide, plan, static_cast<BlockStatistic>(statistic)),
                    in[0].values.type());
    }
    // Sums carry their rounding error, but moments do not.
    const Windows windows = plan.windows(in, /*with_splits=*/statistic >= Statistic::Var);
    const Column values = windows.to_positions(widen(in[0].values));
    Column result;
    if (statistic >= Statistic::Cov) {
      result = of_pairs(windows, values, flatten(broadcast_to(in[1], in[0].offsets)));
    } else if (!weights.empty()) {
      result = weighted(windows, values);
    } else {
      result = statistic <= Statistic::Max ? exact(windows, values) : of_floats(windows, values);
    }
    return windows.to_rows(narrow(result, in[0].values.type()));
  }

  Column exact(const Windows& windows, const Column& column) const {
    return dispatch_wide(column, [&]<typename T>(T) {
      const auto run = [&]<typename State>(State, size_t least) {
        return slide<T>(
            windows, column.validity(), least, column.type(),
            [values = column.values<T>()](size_t row) { return State{values[row]}; },
            [](const State& state, size_t, T& out) {
              out = state.result();
              return true;
            });
      };
      if (statistic == Statistic::Sum) return run(Sum<T>(), plan.min_samples());
      const size_t least = std::max<size_t>(plan.min_samples(), 1);
      return statistic == Statistic::Max ? run(Extreme<T, true>(), least)
                                         : run(Extreme<T, false>(), least);
    });
  }

  Column of_floats(const Windows& windows, const Column& column) const {
    const auto* values = column.values<double>();
    const auto run = [&](const auto& read, const auto& finish) {
      return slide<double>(windows, column.validity(), std::max<size_t>(plan.min_samples(), 1),
                           Float64, read, finish);
    };
    if (statistic == Statistic::Mean) {
      return run([=](size_t row) { return Sum<double>{values[row]}; },
                 [](Sum<double> sum, size_t count, double& out) {
                   out = sum.result() / static_cast<double>(count);
                   return true;
                 });
    }
    if (statistic <= Statistic::Std) {
      return run([=](size_t row) { return Moments<2>::of(values[row]); },
                 [&](const Moments<2>& moments, size_t, double& out) {
                   const bool is_valid = moments.variance(ddof, out);
                   if (statistic == Statistic::Std) out = std::sqrt(out);
                   return is_valid;
                 });
    }
    return run([=](size_t row) { return Moments<4>::of(values[row]); },
               [&](const Moments<4>& moments, size_t, double& out) {
                 return statistic == Statistic::Skew ? moments.skew(bias, out)
                                                     : moments.kurtosis(fisher, bias, out);
               });
  }

  Column of_pairs(const Windows& windows, const Column& x, const Column& y) const {
    return slide<double>(
        windows, joint_validity({{x, y}}), std::max<size_t>(plan.min_samples(), 1), Float64,
        [&](size_t row) { return CoMoments::of(x.values<double>()[row], y.values<double>()[row]); },
        [&](const CoMoments& moments, size_t, double& out) {
          out = moments.correlation();
          return statistic == Statistic::Corr || moments.covariance(ddof, out);
        });
  }

  Column weighted(const Windows& windows, const Column& column) const {
    Vector<double> results(windows.size(), 0);
    StopPacer pacer;
    const Bitmap validity = Bitmap::from_test(windows.size(), [&](size_t i) {
      pacer.count(windows.ends[i] - windows.starts[i]);
      size_t count = 0;
      double total = 0;
      Moments<2> moments;
      for (size_t row = windows.starts[i]; row < windows.ends[i]; ++row) {
        if (!column.is_valid(row)) continue;
        const double weight = weights[row + plan.before() - i];
        const double value = column.values<double>()[row];
        const double term = weight * value;
        const bool wins = statistic == Statistic::Max ? term > results[i] : term < results[i];
        if (count++ == 0 || wins || term != term) results[i] = term;
        total += term;
        moments.merge({weight, value});
      }
      if (statistic == Statistic::Sum) results[i] = total;
      if (statistic == Statistic::Mean) results[i] = total / moments.count;
      if (statistic >= Statistic::Var) moments.variance(0, results[i]);
      if (statistic == Statistic::Std) results[i] = std::sqrt(results[i]);
      return count >= std::max<size_t>(plan.min_samples(), 1);
    });
    return Column::of_values(Float64, results.release(), validity);
  }
};

// The exact sum over the count, as for a column's mean.
Binding mean_of_ticks(const Call& call) {
  const auto sum_of = [&](const ExprPtr& values) {
    std::vector<ExprPtr> arguments = all_arguments(call);
    arguments[0] = make_cast(values, Int128);
    Options options = call.options.given();
    options.set("overflow", "wrap");
    return make_expr(call.name.ends_with("_by") ? "rolling_sum_by" : "rolling_sum", arguments,
                     options);
  };
  const ExprPtr count = sum_of(make_expr("is_not_null", {make_argument(0)}));
  const ExprPtr mean = make_expr("floordiv", {sum_of(make_argument(0)), count}, unchecked());
  return rewrite(make_lenient_cast(mean, call.type()));
}

Binding bind_rolling(const Call& call, Statistic statistic) {
  if (auto empty = bind_empty_window(call)) return *std::move(empty);
  const DeclaredOptions& options = call.options;
  const WindowPlan plan(call);
  const Roller roller{statistic,
                      plan,
                      plan.weights(options),
                      options.get_if_declared<double>("ddof"),
                      options.get_if_declared<bool>("bias"),
                      options.get_if_declared<bool>("fisher")};

  if (statistic == Statistic::Mean && counts_nanoseconds(call.type()) && roller.weights.empty())
    return mean_of_ticks(call);
  std::vector<DataType> casts;
  for (const Argument& argument : call.arguments) casts.push_back(argument.type);
  DataType& type = casts[0];
  if (statistic > Statistic::Max || !roller.weights.empty()) {
    if (type != Float64) return through_float64(call, statistic == Statistic::Mean);
    if (statistic >= Statistic::Cov) casts[1] = Float64;
  } else if (statistic == Statistic::Sum) {
    if (!type.is_numeric() && type != Boolean && type.id() != TypeId::Duration) call.refuse();
    if (type.is_decimal()) type = Decimal(kMaxDecimalPrecision, type.scale());
    if (type == Boolean) {
      type = UInt32;
    } else if (type.is_integer() && type.width() < 4) {
      type = Int64;
    } else if (options.has("flagged")) {
      const auto kernel = [roller](Segments in) { return roller.flagged_sums(in); };
      return plan.in_pieces(for_each_row(flagged_type(type), kernel, casts));
    } else if (!type.is_float() && !OverflowGuard(call, type).wraps_silently()) {
      Options own = options.given();
      own.set("flagged", true);
      return rewrite(
          make_settled(call, make_expr(std::string(call.name), all_arguments(call), own)));
    }
  } else if (!type.is_numeric() && !type.is_temporal() && type != Boolean) {
    call.refuse();
  }
  return plan.in_pieces(for_each_row(type, roller, casts));
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const std::string& name, Statistic statistic, const OptionSpecs& more = {}) {
    const auto bind = [statistic](const Call& call) { return bind_rolling(call, statistic); };
    registry.add(name, statistic >= Statistic::Cov ? 2 : 1, bind,
                 {.options = common_options::fixed_window() + more});
    if (statistic > Statistic::Std) return;
    const int64_t min_samples = statistic == Statistic::Sum ? 0 : 1;
    registry.add(name + "_by", 2, bind,
                 {.options = common_options::window_by_index(min_samples) + more});
  };
  add("rolling_sum", Statistic::Sum, {common_options::overflow(), {"flagged", OptionKind::Flag}});
  add("rolling_min", Statistic::Min);
  add("rolling_max", Statistic::Max);
  add("rolling_mean", Statistic::Mean);
  add("rolling_var", Statistic::Var, {common_options::ddof()});
  add("rolling_std", Statistic::Std, {common_options::ddof()});
  add("rolling_skew", Statistic::Skew, {{"bias", true}});
  add("rolling_kurtosis", Statistic::Kurtosis, {{"fisher", true}, {"bias", true}});
  add("rolling_cov", Statistic::Cov, {common_options::ddof()});
  add("rolling_corr", Statistic::Corr);
});

}  // namespace
}  // namespace frazil

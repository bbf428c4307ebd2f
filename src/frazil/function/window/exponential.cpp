// Exponentially weighted means, sums and variances, by row or by an index.
#include <cmath>

#include "frazil/function/cast.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/segments.h"
#include "frazil/function/temporal/interval.h"

namespace frazil {
namespace {

// From whichever one of `com`, `span`, `half_life` and `alpha` is given.
double alpha_of(const DeclaredOptions& options) {
  const auto names = {"com", "span", "half_life", "alpha"};
  if (std::ranges::count_if(names, [&](const char* name) { return options.has(name); }) != 1) {
    fail<ArgumentError>("exactly one of `com`, `span`, `half_life` and `alpha` must be given");
  }
  double alpha = options.get_or<double>("alpha", 0);
  if (options.has("com")) alpha = 1 / (1 + options.get<double>("com"));
  if (options.has("span")) alpha = 2 / (1 + options.get<double>("span"));
  if (const auto half_life = options.get_or<double>("half_life", 0); half_life > 0) {
    alpha = 1 - std::exp(-std::log(2.0) / half_life);
  }
  if (!(alpha > 0 && alpha <= 1)) {
    fail<ArgumentError>("the decay must have com >= 0, span >= 1, half_life > 0 or 0 < alpha <= 1");
  }
  return alpha;
}

// An infinity without weight adds nothing, where the plain product would be NaN.
double weighted(double weight, double value) {
  return weight == 0 && std::isinf(value) ? 0 : weight * value;
}

struct Smoother {
  enum class Statistic : uint8_t { Mean, Sum, Var, Std };

  // The weighted moments of the rows so far.
  struct State {
    size_t count = 0;
    double weight = 0;
    double squared_weights = 0;
    double sum = 0;
    double mean = 0;
    double variance = 0;
  };

  Statistic statistic;
  double alpha;
  bool adjust;
  bool bias;
  bool ignore_nulls;
  size_t min_samples;

  void decay(State& state) const {
    state.weight *= 1 - alpha;
    state.squared_weights *= (1 - alpha) * (1 - alpha);
    state.sum = weighted(1 - alpha, state.sum);
  }

  void add(State& state, double value) const {
    if (state.count++ == 0) {
      state = {1, 1, 1, value, value, value - value};
      return;
    }
    const double weight = adjust ? 1 : alpha;
    state.weight += weight;
    state.squared_weights += weight * weight;
    state.sum += value;
    const double share = weight / state.weight;
    const double distance = value - state.mean;
    if (std::isfinite(distance)) {
      state.mean += distance * share;
    } else {
      state.mean = weighted(1 - share, state.mean) + share * value;
    }
    state.variance = (1 - share) * (state.variance + share * distance * distance);
    if (!adjust) {
      state.squared_weights /= state.weight * state.weight;
      state.weight = 1;
    }
  }

  bool finish(const State& state, double& out) const {
    out = statistic == Statistic::Mean ? state.mean : state.sum;
    if (statistic < Statistic::Var) return true;
    const double square = state.weight * state.weight;
    out = bias ? state.variance : state.variance * square / (square - state.squared_weights);
    if (statistic == Statistic::Std) out = std::sqrt(out);
    return bias || square > state.squared_weights;
  }

  Column operator()(Segments in) const {
    State state;
    return smooth(in[0].values, in[0].offsets.begin(), state);
  }

  // `next_segment` lists the rows at which the state starts afresh, and then one past the last.
  Column smooth(const Column& values, const uint32_t* next_segment, State& carried) const {
    Vector<double> results(values.size());
    State state = carried;
    const Bitmap validity = long_test(values.size(), [&](size_t row) {
      for (; *next_segment == row; ++next_segment) state = {};
      results[row] = 0;
      if (values.is_valid(row) || !ignore_nulls) decay(state);
      if (!values.is_valid(row)) return false;
      add(state, values.values<double>()[row]);
      return finish(state, results[row]) && state.count >= min_samples;
    });
    carried = state;
    return Column::of_values(Float64, results.release(), validity);
  }
};

Binding bind_smoothing(const Call& call, Smoother::Statistic statistic) {
  const DeclaredOptions& options = call.options;
  const Smoother smoother{
      statistic,
      alpha_of(options),
      !options.declares("adjust") || options.get<bool>("adjust"),
      options.get_if_declared<bool>("bias"),
      options.get<bool>("ignore_nulls"),
      static_cast<size_t>(std::max<int64_t>(options.get<int64_t>("min_samples"), 0))};
  if (call.type() != Float64) return through_float64(call);
  const auto resume = [smoother, state = Smoother::State()](Columns piece) mutable {
    const uint32_t never = UINT32_MAX;
    return smoother.smooth(piece[0], &never, state);
  };
  return in_pieces(for_each_row(Float64, smoother), {Piecewise::Running{resume}});
}

// In the steps that the index counts.
double half_life_of(const Call& call) {
  const DataType& index = call.type(1);
  const auto text = call.options.get<std::string>("half_life");
  const Interval life = Interval::parse(text);
  if (life.is_zero() || life.is_negative() || life.months != 0 ||
      (life.follows_calendar() && !index.time_zone().empty() && index.time_zone() != "UTC")) {
    fail<InvalidOperationError>("`half_life` must be a positive, fixed length, not '{}'", text);
  }
  if (!(life.steps != 0 ? index.is_integer() : index.is_temporal())) call.refuse();
  if (life.steps != 0) return static_cast<double>(life.steps);
  const double days = static_cast<double>(life.weeks) * 7 + static_cast<double>(life.days) +
                      static_cast<double>(life.nanoseconds) / kNanosecondsPerDay;
  return days * static_cast<double>(ticks_per_day(index));
}

// Takes rows in the order of their index.
struct IndexSmoother {
  double add(int64_t tick, double value) {
    if (has_rows) {
      const double kept = std::exp2(-static_cast<double>(int128_t{tick} - last_tick) / half_life);
      value = weighted(is_mean ? 1 - kept : 1, value) + weighted(kept, last_result);
    }
    has_rows = true;
    last_tick = tick;
    return last_result = value;
  }

  double half_life;
  bool is_mean;
  bool has_rows = false;
  int64_t last_tick = 0;
  double last_result = 0;
};

Binding bind_smoothing_by(const Call& call) {
  if (call.type() != Float64) return through_float64(call);
  const IndexSmoother fresh{half_life_of(call), call.name == "ewm_mean_by"};
  const auto kernel = [fresh](Segments in) {
    const Column& values = in[0].values;
    const Column index = flatten(broadcast_to(in[1], in[0].offsets));
    const Indices order = sort_within(in[0].offsets, {index}, {{}});
    const Bitmap valid = joint_validity({{values, index}});
    Vector<double> results(values.size(), 0);
    for (size_t segment = 0; segment < in[0].count(); ++segment) {
      IndexSmoother smoother = fresh;
      long_range(in[0].start(segment), in[0].start(segment + 1), [&](size_t position) {
        const uint32_t row = order[position];
        if (valid && !valid[row]) return;
        results[row] = smoother.add(index.values<int64_t>()[row], values.values<double>()[row]);
      });
    }
    return Column::of_values(Float64, results.release(), valid);
  };
  const auto resume = [smoother = fresh](Columns piece) mutable {
    return map_or_null<double>(piece, Float64, [&](size_t row, double& out) {
      if (!piece[0].is_valid(row)) return false;
      out = smoother.add(piece[1].values<int64_t>()[row], piece[0].values<double>()[row]);
      return true;
    });
  };
  return in_pieces(for_each_row(Float64, kernel, {Float64, Int64}),
                   {.way = Piecewise::Running{resume}, .follows_index = true});
}

const FunctionFamily kFamily([](Registry& registry) {
  const OptionSpecs decay = {{"com", OptionKind::Number},
                             {"span", OptionKind::Number},
                             {"half_life", OptionKind::Number},
                             {"alpha", OptionKind::Number},
                             {"min_samples", 1},
                             {"ignore_nulls", false}};
  uint8_t next = 0;  // They are added in the order of Smoother::Statistic.
  const auto add = [&](const char* name, const OptionSpecs& more) {
    const auto statistic = static_cast<Smoother::Statistic>(next++);
    registry.add(name, 1, [statistic](const Call& call) { return bind_smoothing(call, statistic); },
                 {.options = decay + more});
  };
  const OptionSpec adjust = {"adjust", true};
  add("ewm_mean", {adjust});
  add("ewm_sum", {});
  for (const char* name : {"ewm_var", "ewm_std"}) add(name, {adjust, {"bias", false}});
  registry.add("ewm_mean_by", 2, bind_smoothing_by,
               {.options = {required("half_life", OptionKind::Text)}});
  registry.add("ewm_sum_by", 2, bind_smoothing_by,
               {.options = {required("half_life", OptionKind::Text)}});
});

}  // namespace
}  // namespace frazil

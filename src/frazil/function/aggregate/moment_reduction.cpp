// A group's state is the sums of the powers of its values' distances from one of them, the origin.
// That needs no division for each row, and cancels at most a factor of the number of rows, which
// the 32 digits of the sums absorb.
#include "frazil/function/aggregate/moment_reduction.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/aggregate/double_double.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/platform/fused.h"

namespace frazil {
namespace {

using Lanes = double __attribute__((vector_size(32)));
using HalfLanes = double __attribute__((vector_size(16)));
constexpr size_t kLanes = sizeof(Lanes) / sizeof(double);

template <size_t kCount, typename T = double>
using Precise = std::array<WithError<T>, kCount>;

// Rounds to 72 bits below `scale` first. The bits beyond depend on the order of the rows, and would
// otherwise show in a moment that is zero or lies halfway between two floats.
double without_noise(DoubleDouble value, double scale) {
  constexpr uint64_t kExponent = uint64_t{0x7ff} << 52;
  const double step = std::bit_cast<double>(std::bit_cast<uint64_t>(scale) & kExponent) * 0x1p-72;
  if (!std::isnormal(step)) return value.high + value.low;
  const double steps = value.high / step;
  const double whole = std::rint(steps);
  return (whole + std::rint((steps - whole) + value.low / step)) * step;
}

// An overflow leaves NaN in the rounding error, yet the spread of finite values is then infinite.
double even_moment(DoubleDouble sum, double offset) {
  if (std::isfinite(sum.high)) return without_noise(sum, sum.high);
  return std::isfinite(offset) ? HUGE_VAL : NAN;
}

// The sums are those of the first power, the second, and so on.
template <int kOrder>
struct Powers {
  static constexpr size_t kInputs = 1;
  static constexpr size_t kSums = kOrder;
  using Central = Moments<kOrder>;

  template <bool kFused, typename T>
  static Precise<kSums, T> terms(const Precise<1, T>& distances) {
    const WithError<T>& distance = distances[0];
    const WithError<T> square = times<kFused>(distance, distance);
    if constexpr (kOrder == 2) {
      return {distance, square};
    } else {
      return {distance, square, times<kFused>(square, distance), times<kFused>(square, square)};
    }
  }

  // Adds `by` to every distance, by Pascal's triangle.
  template <bool kFused>
  static void move(Precise<kSums>& sums, double count, const Precise<1>& by) {
    for (size_t lowest = 0; lowest < kSums; ++lowest) {
      for (size_t i = kSums; i-- > lowest;)
        sums[i] =
            plus(sums[i], times<kFused>(by[0], i == 0 ? DoubleDouble{count, 0} : sums[i - 1]));
    }
  }

  static Central central(const Precise<kSums>& sums, double count, const Precise<1>& /*means*/,
                         const Precise<1>& offsets) {
    Central moments{count, 0, {even_moment(sums[1], offsets[0].high)}};
    if constexpr (kOrder == 4) {
      moments.sums[2] = even_moment(sums[3], offsets[0].high);
      moments.sums[1] =
          without_noise(sums[2], std::sqrt(moments.sums[0]) * std::sqrt(moments.sums[2]));
    }
    return moments;
  }
};

// The sums are those of x, y, x², y² and xy.
struct Products {
  static constexpr size_t kInputs = 2;
  static constexpr size_t kSums = 5;
  using Central = CoMoments;

  template <bool kFused, typename T>
  static Precise<kSums, T> terms(const Precise<2, T>& distances) {
    const auto& [x, y] = distances;
    return {x, y, times<kFused>(x, x), times<kFused>(y, y), times<kFused>(x, y)};
  }

  template <bool kFused>
  static void move(Precise<kSums>& sums, double count, const Precise<2>& by) {
    for (size_t i = 0; i < 2; ++i) {
      Precise<2> own{sums[i], sums[2 + i]};
      Powers<2>::move<kFused>(own, count, {by[i]});
      sums[i] = own[0];
      sums[2 + i] = own[1];
      sums[4] = plus(sums[4], times<kFused>(by[i], sums[1 - i]));
    }
  }

  static Central central(const Precise<kSums>& sums, double count, const Precise<2>& means,
                         const Precise<2>& offsets) {
    const auto of = [&](size_t i) {
      const double squares = even_moment(sums[2 + i], offsets[i].high);
      const double scale = std::max(std::abs(means[i].high), std::sqrt(squares / count));
      return Moments<2>{count, without_noise(means[i], scale), {squares}};
    };
    Central moments{of(0), of(1)};
    moments.products =
        without_noise(sums[4], std::sqrt(moments.x.sums[0]) * std::sqrt(moments.y.sums[0]));
    return moments;
  }
};

template <typename Sums>
class MomentAccumulator final : public Accumulator {
 public:
  explicit MomentAccumulator(MomentStatistic<typename Sums::Central> statistic)
      : statistic_(std::move(statistic)) {}

  void resize(size_t groups) override { states_.resize(groups, State{}); }

  void update(Columns arguments, const uint32_t* groups, size_t rows) override {
    const Bitmap valid = joint_validity(arguments);
    const Inputs inputs = inputs_of(arguments);
    vectorized_with_fma([&](auto fused) {
      if (groups == nullptr) return add_run<fused>(states_[0], inputs, valid, 0, rows);
      for (size_t first = 0; first < rows; first += kBlockRows)
        add_to_groups<fused>(inputs, valid, groups, first, std::min(kBlockRows, rows - first));
    });
  }

  void update_runs(Columns arguments, const Indices& offsets, size_t first_group) override {
    const Bitmap valid = joint_validity(arguments);
    const Inputs inputs = inputs_of(arguments);
    vectorized_with_fma([&](auto fused) {
      for_each_run(offsets, first_group, [&](size_t group, size_t first, size_t rows) {
        add_run<fused>(states_[group], inputs, valid, first, rows);
      });
    });
  }

  void merge(Columns state, const uint32_t* groups, size_t rows) override {
    const auto* numbers = state[0].elements().values<double>() + state[0].element_offset(0);
    vectorized_with_fma([&](auto fused) {
      for (size_t row = 0; row < rows; ++row) {
        merge_state<fused>(states_[groups != nullptr ? groups[row] : 0],
                           load<State>(numbers + row * kStateNumbers));
      }
    });
  }

  std::vector<Column> export_state() override {
    const size_t groups = states_.size();
    return {Column::of_arrays(Array(Float64, kStateNumbers), groups,
                              Column::of_values(Float64, states_.release()))};
  }

  Column finish() override {
    Vector<double> results(states_.size(), 0);
    Bitmap validity;
    vectorized_with_fma([&](auto fused) {
      validity = Bitmap::from_test(states_.size(), [&](size_t group) {
        return statistic_(central<fused>(states_[group]), results[group]);
      });
    });
    return Column::of_values(Float64, results.release(), validity);
  }

 private:
  static constexpr size_t kInputs = Sums::kInputs;
  static constexpr size_t kSums = Sums::kSums;
  static constexpr size_t kBlockRows = 256;

  using Inputs = std::array<const double*, kInputs>;
  using Point = std::array<double, kInputs>;

  struct State {
    double high[kSums];
    double low[kSums];
    double count;
    Point origin;

    void add(const Precise<kSums>& terms) {
      for (size_t i = 0; i < kSums; ++i) add_term(high[i], low[i], terms[i]);
    }
    // Adds to several sums at once, from the `first` on.
    template <typename Some>
    void add(size_t first, const WithError<Some>& terms) {
      Some own_high;
      Some own_low;
      std::memcpy(&own_high, high + first, sizeof(Some));
      std::memcpy(&own_low, low + first, sizeof(Some));
      add_term(own_high, own_low, terms);
      std::memcpy(high + first, &own_high, sizeof(Some));
      std::memcpy(low + first, &own_low, sizeof(Some));
    }
    Precise<kSums> sums() const {
      Precise<kSums> all;
      for (size_t i = 0; i < kSums; ++i) all[i] = exact_sum(high[i], low[i]);
      return all;
    }
  };
  static constexpr size_t kStateNumbers = sizeof(State) / sizeof(double);

  static Inputs inputs_of(Columns arguments) {
    Inputs inputs;
    for (size_t i = 0; i < kInputs; ++i) inputs[i] = arguments[i].values<double>();
    return inputs;
  }

  static Point point_at(const Inputs& inputs, size_t row) {
    if constexpr (kInputs == 1) {
      return {inputs[0][row]};
    } else {
      return {inputs[0][row], inputs[1][row]};
    }
  }

  static Precise<kInputs> distances(const Point& point, const Point& origin) {
    if constexpr (kInputs == 1) {
      return {exact_sum(point[0], -origin[0])};
    } else {
      return {exact_sum(point[0], -origin[0]), exact_sum(point[1], -origin[1])};
    }
  }

  template <bool kFused>
  static Precise<kSums> terms(const Point& point, const Point& origin) {
    return Sums::template terms<kFused>(distances(point, origin));
  }

  // Of kLanes rows, from `row` on.
  template <bool kFused>
  static Precise<kSums, Lanes> lane_terms(const Inputs& values, size_t row, const Inputs& origins,
                                          size_t first_origin) {
    const auto distance = [&](size_t i) {
      Lanes own;
      std::memcpy(&own, values[i] + row, sizeof(own));
      Lanes origin;
      std::memcpy(&origin, origins[i] + first_origin, sizeof(origin));
      return exact_sum<Lanes>(own, -origin);
    };
    if constexpr (kInputs == 1) {
      return Sums::template terms<kFused, Lanes>({distance(0)});
    } else {
      return Sums::template terms<kFused, Lanes>({distance(0), distance(1)});
    }
  }

  template <bool kFused>
  static void add_run(State& state, const Inputs& inputs, const Bitmap& valid, size_t first,
                      size_t rows) {
    // The rounding errors have rounding errors of their own, which short stretches keep small.
    constexpr size_t kStretchRows = 4 * kBlockRows;
    double kept[kInputs][kStretchRows];
    for (const size_t end = first + rows; first < end; first += kStretchRows) {
      size_t count = std::min(kStretchRows, end - first);
      Inputs values;
      for (size_t i = 0; i < kInputs; ++i) values[i] = valid ? kept[i] : inputs[i] + first;
      if (valid) {
        for_each_valid(valid.slice(first), nullptr, std::exchange(count, 0),
                       [&](size_t, size_t row) {
                         for (size_t i = 0; i < kInputs; ++i)
                           kept[i][count] = inputs[i][first + row];
                         ++count;
                       });
      }
      if (count > 0) add_values<kFused>(state, values, count);
    }
  }

  template <bool kFused>
  static void add_values(State& state, Inputs values, size_t rows) {
    if (state.count == 0) state.origin = point_at(values, 0);
    state.count += static_cast<double>(rows);
    double repeated[kInputs][kLanes];
    Inputs origins;
    for (size_t i = 0; i < kInputs; ++i) {
      std::fill_n(repeated[i], kLanes, state.origin[i]);
      origins[i] = repeated[i];
    }
    Precise<kSums, Lanes> totals{};
    size_t row = 0;
    for (; row + kLanes <= rows; row += kLanes) {
      const Precise<kSums, Lanes> own = lane_terms<kFused>(values, row, origins, 0);
#pragma GCC unroll 5
      for (size_t i = 0; i < kSums; ++i) add_term(totals[i].high, totals[i].low, own[i]);
    }
    for (; row < rows; ++row) state.add(terms<kFused>(point_at(values, row), state.origin));
#pragma GCC unroll 5
    for (size_t i = 0; i < kSums; ++i) {
      const auto [high, low] = totals[i];
      DoubleDouble sum{state.high[i], state.low[i]};
#pragma GCC unroll 4
      for (size_t lane = 0; lane < kLanes; ++lane)
        add_term(sum.high, sum.low, {high[lane], low[lane]});
      sum = exact_sum(sum.high, sum.low);
      state.high[i] = sum.high;
      state.low[i] = sum.low;
    }
  }

  // The rows' origins are looked up first, so that their terms can be made kLanes at a time.
  template <bool kFused>
  void add_to_groups(const Inputs& inputs, const Bitmap& valid, const uint32_t* groups,
                     size_t first, size_t rows) {
    State* targets[kBlockRows];
    double kept[kInputs][kBlockRows];
    double origins[kInputs][kBlockRows];
    size_t count = 0;
    for_each_valid(valid.slice(first), groups + first, rows,
                   [&, states = states_.data()](size_t group, size_t row) {
                     State& state = states[group];
                     const Point point = point_at(inputs, first + row);
                     if (state.count == 0) [[unlikely]]
                       state.origin = point;
                     state.count += 1;
#pragma GCC unroll 2
                     for (size_t i = 0; i < kInputs; ++i) {
                       kept[i][count] = point[i];
                       origins[i][count] = state.origin[i];
                     }
                     targets[count++] = &state;
                   });
    Inputs values;
    Inputs starts;
    for (size_t i = 0; i < kInputs; ++i) values[i] = kept[i], starts[i] = origins[i];
    size_t row = 0;
    for (; row + kLanes <= count; row += kLanes)
      scatter(lane_terms<kFused>(values, row, starts, row), targets + row);
    for (; row < count; ++row)
      targets[row]->add(terms<kFused>(point_at(values, row), targets[row]->origin));
  }

  // Each lane's terms go to its own state.
  static void scatter(const Precise<kSums, Lanes>& t, State* const* targets) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kLanes; ++i) {
      State& state = *targets[i];
      if constexpr (kSums == 2) {
        state.add(0, WithError<HalfLanes>{HalfLanes{t[0].high[i], t[1].high[i]},
                                          HalfLanes{t[0].low[i], t[1].low[i]}});
      } else {
        state.add(0, WithError<Lanes>{Lanes{t[0].high[i], t[1].high[i], t[2].high[i], t[3].high[i]},
                                      Lanes{t[0].low[i], t[1].low[i], t[2].low[i], t[3].low[i]}});
      }
      if constexpr (kSums == 5) state.add(4, DoubleDouble{t[4].high[i], t[4].low[i]});
    }
  }

  template <bool kFused>
  static void merge_state(State& state, const State& other) {
    if (other.count == 0) return;
    if (state.count == 0) return void(state = other);
    state.count += other.count;
    if (other.count == 1) return state.add(terms<kFused>(other.origin, state.origin));
    Precise<kSums> sums = other.sums();
    Sums::template move<kFused>(sums, other.count, distances(other.origin, state.origin));
    state.add(sums);
  }

  template <bool kFused>
  static typename Sums::Central central(const State& state) {
    if (state.count == 0) return {};
    Precise<kSums> sums = state.sums();
    Precise<kInputs> offsets;
    Precise<kInputs> means;
    for (size_t i = 0; i < kInputs; ++i) {
      const DoubleDouble distance = divided<kFused>(sums[i], state.count);
      means[i] = plus({state.origin[i], 0}, distance);
      offsets[i] = {-distance.high, -distance.low};
    }
    Sums::template move<kFused>(sums, state.count, offsets);
    return Sums::central(sums, state.count, means, offsets);
  }

  MomentStatistic<typename Sums::Central> statistic_;
  Vector<State> states_;
};

}  // namespace

Reduction reduce_to_spread(MomentStatistic<Moments<2>> statistic) {
  return null_skipping<MomentAccumulator<Powers<2>>>(std::move(statistic));
}

Reduction reduce_to_shape(MomentStatistic<Moments<4>> statistic) {
  return null_skipping<MomentAccumulator<Powers<4>>>(std::move(statistic));
}

Reduction reduce_pairs(MomentStatistic<CoMoments> statistic) {
  return null_skipping<MomentAccumulator<Products>>(std::move(statistic));
}

}  // namespace frazil

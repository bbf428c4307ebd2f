#include "frazil/function/window/frame_statistics.h"

#include <bit>
#include <cmath>
#include <set>

#include "frazil/base/check.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"

namespace frazil {
namespace {

// Counts the rows that are in by value, in a Fenwick tree, to find the row at any sorted place.
class SortedRows final : public FrameVisitor {
 public:
  using Settle = std::function<void(uint32_t frame, const SortedRows&)>;

  // `settle` is called for the frames that have values.
  static void visit(const Column& values, const Bitmap& kept, const Frames& frames, Settle settle) {
    SortedRows rows(values, std::move(settle));
    visit_frames(frames, intersect(kept, values.validity(), values.size()), rows);
  }

  size_t size() const { return size_; }
  uint32_t operator[](size_t place) const {
    size_t rank = 0;
    for (size_t step = std::bit_floor(counts_.size()); step > 0; step /= 2) {
      if (rank + step < counts_.size() && counts_[rank + step] <= place)
        place -= counts_[rank += step];
    }
    return ranks_.first_rows[rank];
  }

  void enter(uint32_t row) override { count(row, 1); }
  void leave(uint32_t row) override { count(row, -1); }
  void settle(uint32_t frame) override {
    if (size_ > 0) settle_(frame, *this);
  }

 private:
  SortedRows(const Column& values, Settle settle)
      : ranks_(values), counts_(ranks_.first_rows.size() + 1, 0), settle_(std::move(settle)) {}

  void count(uint32_t row, int change) {
    size_ += change;
    for (size_t i = size_t{ranks_.of_row[row]} + 1; i < counts_.size(); i += i & -i)
      counts_[i] += change;
  }

  ValueRanks ranks_;
  Vector<uint32_t> counts_;
  size_t size_ = 0;
  Settle settle_;
};

class Modes final : public FrameVisitor {
 public:
  Modes(const Column& values, size_t frames)
      : rows(frames, RowPicker::kNullRow), ranks_(values), counts_(ranks_.first_rows.size(), 0) {}

  void enter(uint32_t row) override { count(row, 1); }
  void leave(uint32_t row) override { count(row, -1); }
  void settle(uint32_t frame) override {
    if (!standings_.empty()) rows[frame] = standings_.begin()->second;
  }

  Vector<uint32_t> rows;

 private:
  void count(uint32_t row, int change) {
    const uint32_t rank = ranks_.of_row[row];
    const auto standing = [&] {
      return std::pair(-int64_t{counts_[rank]}, present_.lower_bound({rank, 0})->second);
    };
    if (counts_[rank] > 0) standings_.erase(standing());
    change > 0 ? void(present_.emplace(rank, row)) : void(present_.erase({rank, row}));
    counts_[rank] += change;
    if (counts_[rank] > 0) standings_.insert(standing());
  }

  ValueRanks ranks_;
  Vector<uint32_t> counts_;
  std::set<std::pair<uint32_t, uint32_t>> present_;   // Ranks and rows.
  std::set<std::pair<int64_t, uint32_t>> standings_;  // Negated counts, and first rows.
};

// The sum of count × log(count) is kept in fixed point, so that taking a term back is exact.
class Entropies final : public FrameVisitor {
 public:
  Entropies(const Column& values, size_t frames)
      : results(frames, 0), ranks_(values), counts_(ranks_.first_rows.size(), 0) {}

  void enter(uint32_t row) override { count(row, 1); }
  void leave(uint32_t row) override { count(row, -1); }
  void settle(uint32_t frame) override { results[frame] = entropy(size_, sum_); }

  static double entropy(double size, int128_t terms) {
    return size == 0 ? 0
                     : std::ldexp(static_cast<double>(term(size) - terms), -kFractionBits) / size;
  }
  static int128_t term(double count) {
    return count < 2 ? 0
                     : static_cast<int128_t>(std::ldexp(count * std::log2(count), kFractionBits));
  }

  Vector<double> results;

 private:
  static constexpr int kFractionBits = 60;

  void count(uint32_t row, int change) {
    uint32_t& own = counts_[ranks_.of_row[row]];
    sum_ -= term(own);
    own += change;
    sum_ += term(own);
    size_ += change;
  }

  ValueRanks ranks_;
  Vector<uint32_t> counts_;
  uint32_t size_ = 0;
  int128_t sum_ = 0;
};

Column entropies(const Column& values, const Bitmap& kept, const Frames& frames) {
  Entropies visitor(values, frames.size());
  visit_frames(frames, intersect(kept, values.validity(), values.size()), visitor);
  return Column::of_values(Float64, visitor.results.release());
}

double median_deviation(const double* values, const SortedRows& rows) {
  const auto middle = [&](const auto& at) {
    return QuantilePlace(0.5, rows.size(), Interpolation::Linear)
        .between(at((rows.size() - 1) / 2), at(rows.size() / 2));
  };
  const auto value = [&](size_t place) { return values[rows[place]]; };
  const double median = middle(value);
  // The values nearest to the median are neighbours, so a search finds where they start.
  return middle([&](size_t place) {
    size_t first = 0;
    for (size_t last = rows.size() - place - 1; first < last;) {
      const size_t probe = (first + last) / 2;
      median - value(probe) > value(probe + place + 1) - median ? first = probe + 1 : last = probe;
    }
    return std::max(std::abs(median - value(first)), std::abs(value(first + place) - median));
  });
}

Column median_deviations(const Column& values, const Bitmap& kept, const Frames& frames) {
  Vector<double> results(frames.size(), 0);
  Vector<uint8_t> has_values(frames.size(), 0);
  SortedRows::visit(values, kept, frames, [&](uint32_t frame, const SortedRows& rows) {
    results[frame] = median_deviation(values.values<double>(), rows);
    has_values[frame] = 1;
  });
  return Column::of_values(
      Float64, results.release(),
      Bitmap::from_test(frames.size(), [&](size_t frame) { return has_values[frame]; }));
}

FrameStatistic discrete_quantiles(double quantile, bool descending) {
  if (!(quantile >= 0 && quantile <= 1))
    fail<ComputeError>("a quantile must be between 0 and 1, not {}", quantile);
  return [=](const Column& values, const Bitmap& kept, const Frames& frames) {
    Vector<uint32_t> picked(frames.size(), RowPicker::kNullRow);
    SortedRows::visit(values, kept, frames, [&](uint32_t frame, const SortedRows& rows) {
      const size_t place = QuantilePlace(quantile, rows.size(), Interpolation::Equiprobable).lower;
      picked[frame] = rows[descending ? rows.size() - 1 - place : place];
    });
    return gather_or_null(values, std::move(picked));
  };
}

// As a plain aggregate, each segment is one frame.
Binding of_segments(const Call& call, const DataType& input, const DataType& result) {
  const auto kernel = [statistic = frame_statistic(call.name, call.options.given())](Segments in) {
    return one_for_each_segment(
        statistic(in[0].values, {}, Frames::of_whole_segments(in[0].offsets)));
  };
  return {result, WholeSegment{ResultLength::One, kernel}, {input}};
}

Binding bind_discrete_quantile(const Call& call) {
  const auto expression = [quantile = call.options.get<double>("quantile"),
                           descending = call.options.get<bool>("descending")] {
    const ExprPtr values = make_expr("drop_nulls", {make_argument(0)});
    const ExprPtr share = make_expr("mul", {make_length(values), make_literal(quantile)});
    const ExprPtr place =
        make_expr("sub", {make_cast(make_expr("ceil", {share}), Int64), make_literal(1)});
    return make_gathered(make_expr("sort", {values}, {{"descending", descending}}),
                         make_expr("max_horizontal", {place, make_literal(0)}));
  };
  return restated(of_segments(call, call.type(), call.type()), expression);
}

Binding bind_median_deviation(const Call& call) {
  return restated(of_segments(call, Float64, Float64), [] {
    const ExprPtr values = make_argument(0);
    const ExprPtr distances = make_expr("sub", {values, make_expr("median", {values})});
    return make_expr("median", {make_expr("abs", {distances})});
  });
}

Binding bind_value_entropy(const Call& call) {
  const auto inputs = [] {
    return std::vector{make_expr("unique_counts", {make_expr("drop_nulls", {make_argument(0)})})};
  };
  const auto resume = [size = 0.0, terms = int128_t{0}](Segments piece, bool is_last) mutable {
    for (const uint32_t count : std::span(piece[0].values.values<uint32_t>(), piece[0].length(0))) {
      size += count;
      terms += Entropies::term(count);
    }
    return is_last ? Scalar(Entropies::entropy(size, terms)).column() : Column::empty(Float64);
  };
  return in_pieces(of_segments(call, call.type(), Float64), {Piecewise::Streamed{resume}, inputs});
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("discrete_quantile", 1, bind_discrete_quantile,
               {.options = {required("quantile", OptionKind::Number),
                            required("descending", OptionKind::Flag)},
                .properties = kInternal});
  registry.add("median_deviation", 1, bind_median_deviation, kInternal);
  registry.add("value_entropy", 1, bind_value_entropy, kInternal);
});

}  // namespace

QuantilePairs quantile_pairs_of_frames(const Column& values, const Bitmap& kept,
                                       const Frames& frames, double quantile,
                                       Interpolation interpolation) {
  Vector<uint32_t> picked(2 * frames.size(), RowPicker::kNullRow);
  Vector<double> shares(frames.size(), 0);
  SortedRows::visit(values, kept, frames, [&](size_t frame, const SortedRows& rows) {
    const QuantilePlace place(quantile, rows.size(), interpolation);
    picked[2 * frame] = rows[place.lower];
    if (place.share > 0) picked[2 * frame + 1] = rows[place.lower + 1];
    shares[frame] = place.share;
  });
  check_row_count(picked.size());
  check_stop();
  Vector<uint32_t> offsets(frames.size() + 1);
  for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<uint32_t>(2 * i);
  return {{flatten(gather_or_null(values, std::move(picked))), std::move(offsets)},
          one_for_each_segment(Column::of_values(Float64, shares.release()))};
}

Column modes_of_frames(const Column& values, const Bitmap& kept, const Frames& frames) {
  Modes modes(values, frames.size());
  visit_frames(frames, intersect(kept, values.validity(), values.size()), modes);
  return gather_or_null(values, std::move(modes.rows));
}

FrameStatistic frame_statistic(std::string_view function, const Options& options) {
  if (function == "median_deviation") return median_deviations;
  if (function == "value_entropy") return entropies;
  if (function != "discrete_quantile") return {};
  return discrete_quantiles(options.get<double>("quantile"), options.get<bool>("descending"));
}

}  // namespace frazil

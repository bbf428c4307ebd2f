// hist.
#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "frazil/column/builder.h"
#include "frazil/column/value_text.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/order/searching.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"

namespace frazil {
namespace {

constexpr int64_t kMostHistogramBins = 1'000'000;

// `low` and `high` are the least and the greatest finite value, if there is any. Edges may repeat
// where few floats lie between those.
std::vector<double> even_edges(double low, double high, int64_t count) {
  if (low > high) low = 0, high = 1;
  if (low == high) low -= 0.5, high += 0.5;
  const auto bins = static_cast<double>(count);
  std::vector<double> edges;
  for (int64_t i = 0; i < count; ++i) {
    const auto place = static_cast<double>(i);
    edges.push_back(std::isfinite(high - low) ? low + (high - low) / bins * place
                                              : std::lerp(low, high, place / bins));
  }
  edges.push_back(high);
  return edges;
}

template <typename Visit>
void for_each_number(const Segmented& input, size_t segment, const Visit& visit) {
  const auto* values = input.values.values<double>();
  const Bitmap valid = input.values.validity();
  long_range(input.start(segment), input.start(segment + 1), [&](size_t row) {
    if ((!valid || valid[row]) && !std::isnan(values[row])) visit(values[row]);
  });
}

Segmented given_edges(const Segmented& bins) {
  require_scalar(bins, "bins");
  Segmented given = segments_of(bins.values);
  if (given.values.null_count() > 0) fail<InvalidOperationError>("`bins` must not hold a null");
  return given;
}

std::vector<double> numbers_of(const Segmented& numbers, size_t segment) {
  const double* first = numbers.values.values<double>() + numbers.start(segment);
  return {first, first + numbers.length(segment)};
}

std::vector<double> checked_edges(const Segmented& given, size_t segment) {
  std::vector<double> edges = numbers_of(given, segment);
  if (std::ranges::adjacent_find(edges, std::not_fn(std::less())) != edges.end())
    fail<ComputeError>("bins must increase monotonically");
  return edges;
}

// Labels show six decimals. An edge that is too large to scale has none.
double rounded_for_label(double edge) {
  return std::isfinite(edge * 1e6) ? std::round(edge * 1e6) / 1e6 : edge;
}

class Histogram {
 public:
  explicit Histogram(std::vector<double> edges)
      : edges_(std::move(edges)), counts_(edges_.size() + 2, 0) {}

  void count(const Segmented& input, size_t segment) {
    const double bins = static_cast<double>(edges_.size()) - 1;
    const double scale = bins > 0 ? bins / (edges_.back() - edges_[0]) : 0;
    for_each_number(input, segment, [&, edges = edges_.data()](double value) {
      // Where the edges are even, this guess is nearly always right.
      if (const double guess = bins > 0 ? (value - edges[0]) * scale : -1;
          guess >= 0 && guess < bins) {
        const auto bin = static_cast<int64_t>(guess);
        if (edges[bin] < value && value <= edges[bin + 1]) return void(++counts_[bin + 1]);
      }
      const size_t edge = count_before(edges_, [value](double other) { return other < value; });
      ++counts_[edge == 0 && !edges_.empty() && value == edges_[0] ? 1 : edge];
    });
  }

  // Appends the bins to a struct of breakpoint, category and count.
  void append_to(ColumnBuilder& out, StopPacer& pacer) const {
    for (size_t i = 1; i < edges_.size(); ++i) {
      pacer.count();
      std::string label = i == 1 ? "[" : "(";
      append_float(label, rounded_for_label(edges_[i - 1]));
      append_float(label += ", ", rounded_for_label(edges_[i]));
      out.field(0).append_value(edges_[i]);
      out.field(1).append_string(label + "]");
      out.field(2).append_value(counts_[i]);
      out.close_nested();
    }
  }

 private:
  std::vector<double> edges_;
  std::vector<uint32_t> counts_;
};

// The least and the greatest finite value are found first.
Piecewise histogram_in_pieces(const DataType& type, int64_t count) {
  const auto inputs = [] {
    const ExprPtr values = make_argument(0);
    const ExprPtr finite = make_expr("keep_where", {values, make_expr("is_finite", {values})});
    const auto extreme = [&](const char* name, double otherwise) {
      return make_expr("fill_null", {make_expr(name, {finite}), make_literal(otherwise)});
    };
    return std::vector{values, make_argument(1), extreme("min", HUGE_VAL),
                       extreme("max", -HUGE_VAL)};
  };
  const auto resume = [=, histogram = std::optional<Histogram>()](Segments in,
                                                                  bool is_last) mutable {
    if (!histogram) {
      const Segmented given = given_edges(in[1]);
      histogram.emplace(in[1].values.is_valid(0)
                            ? checked_edges(given, 0)
                            : even_edges(numbers_of(in[2], 0)[0], numbers_of(in[3], 0)[0], count));
    }
    histogram->count(in[0], 0);
    ColumnBuilder bins(type);
    StopPacer pacer;
    if (is_last) histogram->append_to(bins, pacer);
    return bins.finish();
  };
  return {Piecewise::Streamed{resume}, inputs};
}

Binding bind_histogram(const Call& call) {
  if (!call.type().is_numeric()) call.refuse();
  const auto count = call.options.get<int64_t>("bin_count");
  if (count < 0 || count > kMostHistogramBins ||
      (call.options.has("bin_count") && !call.type(1).is_null())) {
    fail<ComputeError>("give either `bins` or a `bin_count` from 0 to {}", kMostHistogramBins);
  }
  const DataType type = Struct({{"breakpoint", Float64}, {"category", String}, {"count", UInt32}});
  const auto kernel = [=](Segments in) {
    const Segmented given = given_edges(in[1]);
    ColumnBuilder bins(type);
    Vector<uint32_t> offsets(1, 0);
    StopPacer pacer;
    for (size_t segment = 0; segment < in[0].count(); ++segment) {
      const bool is_given = in[1].values.is_valid(segment);
      double low = HUGE_VAL;
      double high = -HUGE_VAL;
      if (!is_given) {
        for_each_number(in[0], segment, [&](double value) {
          if (std::isfinite(value)) low = std::min(low, value), high = std::max(high, value);
        });
      }
      Histogram histogram(is_given ? checked_edges(given, segment) : even_edges(low, high, count));
      histogram.count(in[0], segment);
      histogram.append_to(bins, pacer);
      offsets.push_back(static_cast<uint32_t>(bins.size()));
    }
    return Segmented{bins.finish(), std::move(offsets)};
  };
  return in_pieces(
      fallible(segmentwise(type, ResultLength::Changed, kernel, {Float64, List(Float64)})),
      histogram_in_pieces(type, count));
}

Binding bind_hist(const Call& call) {
  const bool is_list = is_list_like(call.type(1)) || call.type(1).is_null();
  const ExprPtr edges = is_list ? make_argument(1) : make_expr("implode", {make_argument(1)});
  const ExprPtr bins =
      make_expr("histogram", {make_argument(0), edges}, options_for("histogram", call));
  std::vector<ExprPtr> fields;
  for (const std::string name : {"breakpoint", "category", "count"}) {
    if (name != "count" && !call.options.get<bool>("include_" + name)) continue;
    fields.push_back(make_expr("struct.field", {bins}, {{"name", name}}));
    if (name == "category") fields.back() = make_cast(fields.back(), Categorical());
  }
  return rewrite(fields.size() == 1 ? fields[0] : make_expr("struct", fields));
}

const FunctionFamily kFamily([](Registry& registry) {
  const OptionSpec bin_count = {"bin_count", 10};
  registry.add("histogram", 2, bind_histogram, {.options = {bin_count}, .properties = kInternal});
  registry.add(
      "hist", 2, bind_hist,
      {.options = {bin_count, {"include_category", false}, {"include_breakpoint", false}}});
});

}  // namespace
}  // namespace frazil

// quantile, for one probability or a list of them.
#include "frazil/algorithm/select.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/order/ranking.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/segments.h"

namespace frazil {
namespace {

// For more probabilities than this, one sort beats a selection for each.
constexpr size_t kMostSelections = 24;
constexpr size_t kLongestSelection = size_t{1} << 22;

double pick_quantile(Vector<double>& values, const QuantilePlace& place, bool is_sorted) {
  const auto [low, high] =
      is_sorted
          ? std::pair(values[place.lower], values[std::min(place.lower + 1, values.size() - 1)])
          : select_pair(values, place.lower);
  return place.between(low, high);
}

int64_t pick_quantile(Vector<int64_t>& ticks, const QuantilePlace& place, bool is_sorted) {
  int64_t* low = ticks.begin() + place.lower;
  if (!is_sorted) std::ranges::nth_element(ticks, low);
  if (place.share == 0) return *low;
  const int64_t high = is_sorted ? low[1] : *std::min_element(low + 1, ticks.end());
  // A fraction of a tick is cut off.
  const auto share = static_cast<int128_t>(std::ldexp(place.share, 62));
  constexpr int128_t kOne = int128_t{1} << 62;
  return static_cast<int64_t>((*low * kOne + (int128_t{high} - *low) * share) / kOne);
}

// One result for each row of `wanted`, which has the probabilities for each segment.
template <typename T>
Column quantiles(const Segmented& input, const Segmented& wanted, Interpolation interpolation) {
  const T* values = input.values.values<T>();
  Vector<T> results(wanted.values.size(), 0);
  const Bitmap valid = input.values.validity();
  BitmapBuilder validity;
  Vector<T> scratch;
  StopPacer pacer;
  for (size_t segment = 0; segment < input.count(); ++segment) {
    scratch.clear();
    T* end = scratch.extend(input.length(segment));
    long_range(input.start(segment), input.start(segment + 1), [&](size_t row) {
      *end = values[row] + T{0};
      end += !valid || valid[row] ? 1 : 0;
    });
    scratch.resize(end - scratch.begin());
    // The library's selection of integers cannot be stopped.
    const bool is_sorted = wanted.length(segment) > kMostSelections ||
                           (std::is_integral_v<T> && scratch.size() > kLongestSelection);
    if (is_sorted) sort_numbers(scratch);
    for (size_t i = wanted.start(segment); i < wanted.start(segment + 1); ++i) {
      validity.push_back(wanted.values.is_valid(i) && !scratch.empty());
      if (!wanted.values.is_valid(i)) continue;
      const double probability = wanted.values.values<double>()[i];
      if (!(probability >= 0 && probability <= 1)) {
        fail<ComputeError>("a quantile must be between 0 and 1, not {}", probability);
      }
      if (scratch.empty()) continue;
      pacer.count(scratch.size());
      results[i] = pick_quantile(scratch, QuantilePlace(probability, scratch.size(), interpolation),
                                 is_sorted);
    }
  }
  return Column::of_values(type_of<T>(), results.release(), validity.finish());
}

Binding bind_quantile(const Call& call) {
  const DataType& input = call.type();
  const bool is_many = is_list_like(call.type(1));
  const DataType& probability = is_many ? call.type(1).inner() : call.type(1);
  if (!probability.is_numeric() && !probability.is_null()) call.refuse();
  if (input.is_null() && !is_many) return rewrite(make_expr("max", {make_argument(0)}));
  if (!input.is_numeric() && !input.is_temporal() && input != Boolean) call.refuse();
  DataType each = input.is_float() || input.is_temporal() ? input : Float64;
  if (input == Date) each = Datetime();
  const DataType type = is_many ? List(each) : each;
  const auto kernel = [=, interpolation = interpolation_of(call.options)](Segments in) {
    require_scalar(in[1], "quantile");
    const Segmented wanted = is_many ? segments_of(in[1].values) : in[1];
    const Column wide = widen(in[0].values);
    const Column results = narrow(
        counts_nanoseconds(each)
            ? quantiles<int64_t>({wide, in[0].offsets}, wanted, interpolation)
            : quantiles<double>({narrow(wide, Float64), in[0].offsets}, wanted, interpolation),
        each);
    return one_for_each_segment(
        is_many ? lists_of({results, wanted.offsets}, type, in[1].values.validity()) : results);
  };
  return {type,
          WholeSegment{ResultLength::One, kernel},
          {each, is_many ? List(Float64) : Float64},
          /*fallible=*/!call.arguments[1].literal};
}

// Exact, which is within any error that was allowed: a sketch that bounds the error of a rank would
// depend on the order of the rows. The result is one of the values.
Binding bind_approx_quantile(const Call& call) {
  const bool is_many = is_list_like(call.type(1));
  // Where `quantile` can hold the values exactly, its selection spares a sort.
  const DataType& type = call.type();
  if (type.is_float() || (type.is_integer() && type.width() < 8) || type == Int64) {
    const DataType exact = type == Int64 ? Duration(TimeUnit::Nanoseconds) : type;
    const ExprPtr nearest =
        make_expr("quantile", {make_cast(make_argument(0), exact), make_argument(1)});
    return rewrite(make_cast(nearest, is_many ? List(type) : type));
  }
  const ExprPtr sorted = make_expr("sort", {make_expr("drop_nulls", {make_argument(0)})});
  const ExprPtr places = make_expr(
      "int_range", {make_literal(0), make_expr("count", {make_argument(0)}), make_literal(1)});
  const ExprPtr wanted =
      make_cast(make_expr("quantile", {places, make_argument(1)}), is_many ? List(Int64) : Int64);
  const ExprPtr found = make_expr(is_many ? "gather" : "get", {sorted, wanted});
  return rewrite(is_many ? make_expr("implode", {found}) : found);
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("quantile", 2, bind_quantile,
               {.options = {common_options::interpolation()}, .id = FunctionId::Quantile});
  registry.add("approx_quantile", 2, bind_approx_quantile);
});

}  // namespace
}  // namespace frazil

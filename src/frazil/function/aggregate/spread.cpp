// var, std and median.
#include <cmath>

#include "frazil/algorithm/select.h"
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/registry.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/scalar/time_units.h"

namespace frazil {
namespace {

// Welford's updates and Chan's merge, which stay accurate for a mean far from zero.
class Variance final : public Accumulator {
 public:
  Variance(double ddof, bool root) : ddof_(ddof), root_(root) {}

  void resize(size_t groups) override {
    for (Vector<double>* part : {&counts_, &means_, &squares_}) part->resize(groups, 0);
  }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    const double* values = arguments[0].values<double>();
    for_each_valid(arguments[0].validity(), groups, rows, [&](size_t group, size_t row) {
      const double distance = values[row] - means_[group];
      means_[group] += distance / ++counts_[group];
      squares_[group] += distance * (values[row] - means_[group]);
    });
  }

  // Two passes over a run need no division for each row.
  void update_runs(std::span<const Column> arguments, const Indices& offsets,
                   size_t first_group) override {
    for_each_run(offsets, first_group, [&](size_t group, size_t first, size_t rows) {
      const double* values = arguments[0].values<double>() + first;
      const Bitmap valid = arguments[0].validity().slice(first);
      const auto count = static_cast<double>(valid ? valid.count_set(rows) : rows);
      if (count == 0) return;
      // Distances from one of the values keep a constant run exact.
      size_t sample = 0;
      while (valid && !valid[sample]) ++sample;
      double total = 0;
      for_each_valid(valid, nullptr, rows,
                     [&](size_t, size_t row) { total += values[row] - values[sample]; });
      const double mean = values[sample] + total / count;
      double squares = 0;
      for_each_valid(valid, nullptr, rows, [&](size_t, size_t row) {
        squares += (values[row] - mean) * (values[row] - mean);
      });
      add(group, count, mean, squares);
    });
  }

  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    for_each_valid({}, groups, rows, [&](size_t group, size_t row) {
      add(group, state[0].values<double>()[row], state[1].values<double>()[row],
          state[2].values<double>()[row]);
    });
  }

  std::vector<Column> export_state() override {
    return {Column::of_values(Float64, counts_.release()),
            Column::of_values(Float64, means_.release()),
            Column::of_values(Float64, squares_.release())};
  }

  Column finish() override {
    const Bitmap validity = Bitmap::from_test(counts_.size(), [&](size_t group) {
      const double variance = squares_[group] / (counts_[group] - ddof_);
      squares_[group] = root_ ? std::sqrt(variance) : variance;
      return counts_[group] > ddof_;
    });
    return Column::of_values(Float64, squares_.release(), validity);
  }

 private:
  void add(size_t group, double count, double mean, double squares) {
    if (count == 0) return;
    const double distance = mean - means_[group];
    const double share = count / (counts_[group] + count);
    squares_[group] += squares + distance * (distance * counts_[group] * share);
    means_[group] += distance * share;
    counts_[group] += count;
  }

  double ddof_;
  bool root_;
  Vector<double> counts_;
  Vector<double> means_;
  Vector<double> squares_;
};

Segmented median(std::span<const Segmented> arguments) {
  const Segmented& input = arguments[0];
  const double* values = input.values.values<double>();
  Vector<double> medians(input.count(), 0);
  Vector<double> scratch;
  const Bitmap validity = Bitmap::from_test(input.count(), [&](size_t segment) {
    scratch.clear();
    const size_t first = input.start(segment);
    double* end = scratch.extend(input.length(segment));
    for_each_valid(input.values.validity().slice(first), nullptr, input.length(segment),
                   [&](size_t, size_t row) { *end++ = values[first + row] + 0.0; });
    scratch.resize(end - scratch.begin());
    if (scratch.empty()) return false;
    const auto [lower, upper] = select_pair(scratch, (scratch.size() - 1) / 2);
    medians[segment] =
        scratch.size() % 2 == 1 || lower == upper ? lower : lower + (upper - lower) / 2;
    return true;
  });
  return one_for_each_segment(Column::of_values(Float64, medians.release(), validity));
}

// These work in Float64; other types go there and back.
Binding by_way_of_float(const Call& call) {
  const DataType& type = call.type();
  const bool keeps_unit =
      type.is_temporal() &&
      (call.name == "median" || (call.name == "std" && type.id() == TypeId::Duration));
  if (type.is_null()) return {type, Rewrite{make_expr("max", {make_argument(0)})}};
  if (!type.is_numeric() && type != Boolean && !keeps_unit) call.refuse();
  DataType result = type.is_float() || keeps_unit ? type : Float64;
  if (type == Date) result = Datetime();
  ExprPtr values = make_argument(0);
  if (keeps_unit) values = make_lenient_cast(make_lenient_cast(values, result), Int64);
  values =
      make_expr(std::string(call.name), {make_lenient_cast(values, Float64)}, call.options.given());
  return {result, Rewrite{make_lenient_cast(keeps_unit ? make_lenient_cast(values, Int64) : values,
                                            result)}};
}

Binding bind_variance(const Call& call) {
  if (call.type() != Float64) return by_way_of_float(call);
  return {Float64, null_skipping<Variance>(call.options.get<double>("ddof"), call.name == "std")};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("var", 1, bind_variance,
               {.options = {common_options::ddof()}, .id = FunctionId::Var});
  registry.add("std", 1, bind_variance,
               {.options = {common_options::ddof()}, .id = FunctionId::Std});
  registry.add("median", 1,
               [](const Call& call) {
                 if (counts_nanoseconds(call.type())) {
                   return rewrite(make_expr("quantile", {make_argument(0), make_literal(0.5)},
                                            {{"interpolation", "linear"}}));
                 }
                 if (call.type() != Float64) return by_way_of_float(call);
                 return Binding{Float64, WholeSegment{ResultLength::One, median}};
               },
               {.id = FunctionId::Median});
});

}  // namespace
}  // namespace frazil

// var, std and median.
#include <cmath>

#include "frazil/column/row_bytes.h"
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/registry.h"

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

  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    for_each_valid({}, groups, rows, [&](size_t group, size_t row) {
      const double count = state[0].values<double>()[row];
      if (count == 0) return;
      const double distance = state[1].values<double>()[row] - means_[group];
      const double share = count / (counts_[group] + count);
      squares_[group] +=
          state[2].values<double>()[row] + distance * (distance * counts_[group] * share);
      means_[group] += distance * share;
      counts_[group] += count;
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
  double ddof_;
  bool root_;
  Vector<double> counts_;
  Vector<double> means_;
  Vector<double> squares_;
};

Segmented median(std::span<const Segmented> arguments) {
  const Segmented& input = arguments[0];
  const double* values = input.values.values<double>();
  const auto less = [](double a, double b) { return a < b || (b != b && a == a); };
  Vector<double> medians(input.count(), 0);
  Vector<double> scratch;
  const Bitmap validity = Bitmap::from_test(input.count(), [&](size_t segment) {
    scratch.clear();
    for (size_t row = input.start(segment); row < input.start(segment + 1); ++row) {
      if (input.values.is_valid(row)) scratch.push_back(values[row] + 0.0);
    }
    if (scratch.empty()) return false;
    double* upper = scratch.begin() + scratch.size() / 2;
    std::nth_element(scratch.begin(), upper, scratch.end(), less);
    const double lower =
        scratch.size() % 2 == 1 ? *upper : *std::max_element(scratch.begin(), upper, less);
    medians[segment] = lower == *upper ? lower : lower + (*upper - lower) / 2;
    return true;
  });
  return one_for_each_segment(Column::of_values(Float64, medians.release(), validity));
}

// These work in Float64; other types go there and back.
Binding by_way_of_float(const Call& call) {
  const auto cast = [](ExprPtr values, const DataType& to) {
    return make_expr("cast", {std::move(values)}, {{"dtype", to}, {"strict", false}});
  };
  const DataType& type = call.type();
  const bool keeps_unit =
      type.is_temporal() &&
      (call.name == "median" || (call.name == "std" && type.id() == TypeId::Duration));
  if (type.is_null()) return {type, Rewrite{make_expr("max", {make_argument(0)})}};
  if (!type.is_numeric() && type != Boolean && !keeps_unit) call.refuse();
  DataType result = type.is_float() || keeps_unit ? type : Float64;
  if (type == Date) result = Datetime();
  ExprPtr values = make_argument(0);
  if (keeps_unit) values = cast(cast(values, result), Int64);
  values = make_expr(std::string(call.name), {cast(values, Float64)}, call.options);
  return {result, Rewrite{cast(keeps_unit ? cast(values, Int64) : values, result)}};
}

Binding bind_variance(const Call& call) {
  if (call.type() != Float64) return by_way_of_float(call);
  return {Float64,
          null_skipping<Variance>(call.options.get<double>("ddof", 1), call.name == "std")};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("var", 1, bind_variance);
  registry.add("std", 1, bind_variance);
  registry.add("median", 1, [](const Call& call) {
    if (call.type() != Float64) return by_way_of_float(call);
    return Binding{Float64, WholeSegment{ResultLength::One, median}};
  });
});

}  // namespace
}  // namespace frazil

// Reductions by one operator: product, bitwise_and, bitwise_or, bitwise_xor, nan_min, nan_max.
#include <cmath>

#include "frazil/function/aggregate/plain_state.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/window/segments.h"

namespace frazil {
namespace {

template <typename T, typename Operation>
struct Folded {
  T value = 0;
  bool seen = false;

  void merge(const Folded& other) {
    if (other.seen) *this = {seen ? Operation()(value, other.value) : other.value, true};
  }
};

// Without any value, the result is one if `is_product`, and else null.
template <typename T, typename Operation>
Binding folding(const DataType& type, bool is_product) {
  using State = Folded<T, Operation>;
  const auto read = [](Columns in, size_t row) { return State{in[0].values<T>()[row], true}; };
  const auto finish = [is_product](const State& state, T& out) {
    out = state.seen ? state.value : 1;
    return state.seen || is_product;
  };
  return {type, plain_reduction<T>(type, read, finish), {type}};
}

// Rounding makes these depend on the order of the terms, so they multiply in the rows' order.
Segmented ordered_product(Segments in) {
  const Column& values = in[0].values;
  const DataType& type = values.type();
  const auto multiply = [&]<typename T>(T one, const auto& step) {
    Vector<T> products(in[0].count(), one);
    for (size_t segment = 0; segment < products.size(); ++segment) {
      for (size_t row = in[0].start(segment); row < in[0].start(segment + 1); ++row) {
        if (values.is_valid(row)) step(products[segment], values.values<T>()[row]);
      }
    }
    return one_for_each_segment(Column::of_values(type, products.release()));
  };
  if (type == Float64) return multiply(1.0, [](double& product, double by) { product *= by; });
  const int128_t one = kPowersOfTen[type.scale()];
  return multiply(one, [&](int128_t& product, int128_t by) {
    if (!multiply_divide(product, by, one, product)) {
      fail<ComputeError>("a product overflows {}", type.to_string());
    }
  });
}

Binding bind_product(const Call& call) {
  const DataType& type = call.type();
  if (type == Float64) return segmentwise(type, ResultLength::One, ordered_product);
  if (type.is_float()) return through_float64(call);
  if (type.is_decimal()) {
    const DataType wide = Decimal(kMaxDecimalPrecision, type.scale());
    return fallible(segmentwise(wide, ResultLength::One, ordered_product, {wide}));
  }
  if (!type.is_integer() && type != Boolean) call.refuse();
  if (type.width() == 16) return folding<uint128_t, std::multiplies<>>(type, true);
  return folding<uint64_t, std::multiplies<>>(type == UInt64 ? type : Int64, true);
}

template <typename Operation>
Binding bind_bitwise(const Call& call) {
  const DataType& type = call.type();
  if (!type.is_integer() && type != Boolean) call.refuse();
  if (type.width() == 16) return folding<uint128_t, Operation>(type, false);
  const ExprPtr wide = make_cast(make_argument(0), Int128);
  return rewrite(make_lenient_cast(make_expr(std::string(call.name), {wide}), type));
}

Binding bind_nan_extreme(const Call& call) {
  const ExprPtr values = make_argument(0);
  const ExprPtr extreme = make_expr(std::string(call.name.substr(4)), {values});
  if (!call.type().is_float()) return rewrite(extreme);
  const ExprPtr no_nan = make_expr("all", {make_expr("is_not_nan", {values})});
  return rewrite(make_expr("when", {no_nan, extreme, make_literal(std::nan(""), true)}));
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("product", 1, bind_product);
  registry.add("bitwise_and", 1, bind_bitwise<std::bit_and<>>);
  registry.add("bitwise_or", 1, bind_bitwise<std::bit_or<>>);
  registry.add("bitwise_xor", 1, bind_bitwise<std::bit_xor<>>);
  registry.add("nan_min", 1, bind_nan_extreme);
  registry.add("nan_max", 1, bind_nan_extreme);
});

}  // namespace
}  // namespace frazil

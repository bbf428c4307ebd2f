// Reductions by one operator: product, bitwise_and, bitwise_or, bitwise_xor, nan_min, nan_max.
#include <cmath>

#include "frazil/function/aggregate/double_double.h"
#include "frazil/function/aggregate/plain_state.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/overflow.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/segments.h"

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

// Its low bits, and enough to tell whether it overflows, whatever the order of its terms.
struct Product {
  uint128_t magnitude = 1;
  bool is_negative = false;
  bool is_huge = false;  // Beyond 128 bits, unless a term is zero.
  bool has_zero = false;

  void merge(const Product& other) {
    is_huge |= __builtin_mul_overflow(magnitude, other.magnitude, &magnitude) || other.is_huge;
    is_negative ^= other.is_negative;
    has_zero |= other.has_zero;
  }
};

template <typename T>
Binding integer_product(const Call& call) {
  const DataType type = type_of<T>();
  const OverflowGuard guard(call, type);
  const auto read = [](Columns in, size_t row) {
    const T value = in[0].values<T>()[row];
    const bool is_negative = value != 0 && !(value > 0);
    return Product{is_negative ? magnitude_of(value) : static_cast<uint128_t>(value), is_negative,
                   false, value == 0};
  };
  const auto finish = [guard](const Product& product, T& out) {
    const bool has_wrapped =
        __builtin_mul_overflow(product.magnitude, product.is_negative ? -1 : 1, &out);
    if ((has_wrapped || product.is_huge) && !product.has_zero) guard.report();
    return true;
  };
  return {type, plain_reduction<T>(type, read, finish), {type}, guard.raises()};
}

// Rounding makes these depend on the order of the terms, so they multiply in the rows' order.
Segmented ordered_product(Segments in) {
  const Column& values = in[0].values;
  const DataType& type = values.type();
  const auto multiply = [&]<typename T>(T one, const auto& step) {
    Vector<T> products(in[0].count(), one);
    for (size_t segment = 0; segment < products.size(); ++segment) {
      long_range(in[0].start(segment), in[0].start(segment + 1), [&](size_t row) {
        if (values.is_valid(row)) step(products[segment], values.values<T>()[row]);
      });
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

// A piece resumes by taking the product so far as its first term.
Binding multiplying_in_order(const DataType& type) {
  const auto resume = [type, held = Column::empty(type)](Segments piece, bool is_last) mutable {
    const Segmented terms = as_one_segment(concat_columns(type, std::array{held, piece[0].values}));
    held = ordered_product({&terms, 1}).values;
    return is_last ? held : Column::empty(type);
  };
  return in_pieces(segmentwise(type, ResultLength::One, ordered_product, {type}),
                   {Piecewise::Streamed{resume}});
}

// With 32 digits and an exponent of its own, it does not depend on the order of its terms.
struct FloatProduct {
  double fraction = 0;
  double error = 0;
  int64_t exponent = 0;
  bool seen = false;

  static FloatProduct of(double value) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    return {fraction, 0, std::isfinite(value) ? exponent : 0, true};
  }

  void merge(const FloatProduct& other) {
    if (!other.seen) return;
    if (!seen) return void(*this = other);
    const DoubleDouble product =
        times<false>(DoubleDouble(fraction, error), {other.fraction, other.error});
    if (!std::isnormal(product.high)) return void(*this = {product.high, 0, 0, true});
    const DoubleDouble tidy = exact_sum(product.high, product.low);
    const bool is_tiny = std::abs(tidy.high) < 0x1p-64;
    fraction = is_tiny ? tidy.high * 0x1p64 : tidy.high;
    error = is_tiny ? tidy.low * 0x1p64 : tidy.low;
    exponent += other.exponent - (is_tiny ? 64 : 0);
  }
};

// SQL's product, which is null for no values.
Binding bind_float_product(const Call& /*call*/) {
  const auto read = [](Columns in, size_t row) {
    return FloatProduct::of(in[0].values<double>()[row]);
  };
  const auto finish = [](const FloatProduct& product, double& out) {
    out = std::scalbln(product.fraction, product.exponent);
    return product.seen;
  };
  return {Float64, plain_reduction<double>(Float64, read, finish), {Float64}};
}

Binding bind_product(const Call& call) {
  const DataType& type = call.type();
  if (type == Float64) return multiplying_in_order(type);
  if (type.is_float()) return through_float64(call);
  if (type.is_decimal()) {
    // The number of terms is not known, so fractions get all the decimals that a product may.
    const DataType wide = Decimal(kMaxDecimalPrecision,
                                  type.scale() == 0 ? 0 : std::max(type.scale(), kMostGainedScale));
    return fallible(multiplying_in_order(wide));
  }
  if (!type.is_integer() && type != Boolean) call.refuse();
  if (type == Int128) return integer_product<int128_t>(call);
  if (type == UInt128) return integer_product<uint128_t>(call);
  return type == UInt64 ? integer_product<uint64_t>(call) : integer_product<int64_t>(call);
}

template <typename Operation>
Binding bind_bitwise(const Call& call) {
  const DataType& type = call.type();
  if (!type.is_integer() && type != Boolean) call.refuse();
  if (type.width() == 16) {
    using State = Folded<uint128_t, Operation>;
    const auto read = [](Columns in, size_t row) {
      return State{in[0].values<uint128_t>()[row], true};
    };
    const auto finish = [](const State& state, uint128_t& out) {
      out = state.value;
      return state.seen;
    };
    return {type, plain_reduction<uint128_t>(type, read, finish)};
  }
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
  registry.add("float_product", 1, bind_float_product, kInternal);
  registry.add("bitwise_and", 1, bind_bitwise<std::bit_and<>>);
  registry.add("bitwise_or", 1, bind_bitwise<std::bit_or<>>);
  registry.add("bitwise_xor", 1, bind_bitwise<std::bit_xor<>>);
  registry.add("nan_min", 1, bind_nan_extreme);
  registry.add("nan_max", 1, bind_nan_extreme);
});

}  // namespace
}  // namespace frazil

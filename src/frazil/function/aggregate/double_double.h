// Numbers of about 32 digits, as a float and its rounding error. Reductions keep their state in
// them, so that the order of the terms does not reach the bits of a result.
//
// `T` is a float or a vector of them. `kFused` says that std::fma is one instruction.
#pragma once

#include <cmath>
#include <cstddef>
#include <type_traits>

namespace frazil {

template <typename T>
struct WithError {
  WithError() = default;
  WithError(const T& high, const T& low) : high(high), low(low) {}
  // Member by member. GCC copies a whole struct of vectors through memory, in halves, which made
  // a variance five times slower.
  WithError(const WithError& other) : high(other.high), low(other.low) {}
  WithError& operator=(const WithError& other) {
    high = other.high;
    low = other.low;
    return *this;
  }

  T high = {};
  T low = {};
};
using DoubleDouble = WithError<double>;

// Knuth's TwoSum.
template <typename T>
WithError<T> exact_sum(const T& left, const T& right) {
  const T sum = left + right;
  const T taken = sum - left;
  return {sum, (left - (sum - taken)) + (right - taken)};
}

template <bool kFused, typename T>
void add_product(T& total, const T& left, const T& right) {
  if constexpr (!kFused) {
    total += left * right;
  } else if constexpr (std::is_same_v<T, double>) {
    total = std::fma(left, right, total);
  } else {
    T fused;
    for (size_t i = 0; i < sizeof(T) / sizeof(double); ++i)
      fused[i] = std::fma(left[i], right[i], total[i]);
    total = fused;
  }
}

// Without fused multiply-add, each factor is cut into halves whose products are exact (Dekker).
template <bool kFused, typename T>
WithError<T> exact_product(const T& left, const T& right) {
  const T product = left * right;
  if constexpr (kFused) {
    T error = -product;
    add_product<true>(error, left, right);
    return {product, error};
  } else {
    const auto halves = [](const T& value) {
      const T scaled = value * (0x1p27 + 1);
      const T upper = scaled - (scaled - value);
      return WithError<T>{upper, value - upper};
    };
    const auto [a, b] = halves(left);
    const auto [c, d] = halves(right);
    return {product, ((a * c - product) + a * d + b * c) + b * d};
  }
}

// For running totals. It lets the error grow past the last place of `high`.
template <typename T>
void add_term(T& high, T& low, const WithError<T>& term) {
  const WithError<T> sum = exact_sum(high, term.high);
  high = sum.high;
  low += sum.low + term.low;
}

inline DoubleDouble plus(DoubleDouble left, DoubleDouble right) {
  add_term(left.high, left.low, right);
  return exact_sum(left.high, left.low);
}

template <bool kFused, typename T>
WithError<T> times(const WithError<T>& left, const WithError<T>& right) {
  WithError<T> product = exact_product<kFused>(left.high, right.high);
  add_product<kFused>(product.low, left.high, right.low);
  add_product<kFused>(product.low, left.low, right.high);
  return product;
}

template <bool kFused>
DoubleDouble divided(DoubleDouble dividend, double divisor) {
  const double quotient = dividend.high / divisor;
  const DoubleDouble back = exact_product<kFused>(quotient, divisor);
  return {quotient, ((dividend.high - back.high) - back.low + dividend.low) / divisor};
}

}  // namespace frazil

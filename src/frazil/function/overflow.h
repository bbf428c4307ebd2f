// Handles integer results that do not fit their type.
//
// Config::integer_overflow() decides, unless the call has the option `overflow`: "wrap" where the
// engine knows that results fit, or "null" for a call that must not fail. Durations and Decimals
// never wrap. Copies of a guard may be used from many threads, and warn once between them.
#pragma once

#include <atomic>

#include "frazil/function/function.h"

namespace frazil {

class OverflowGuard {
 public:
  // For results of `type`. Messages name the call, or its option `of`.
  OverflowGuard(const Call& call, const DataType& type);

  bool raises() const { return mode_ == Mode::Raise; }
  bool wraps_silently() const { return mode_ == Mode::Wrap; }

  // A result has overflowed: throws ComputeError, warns, or does nothing.
  void report() const;
  // Reports if a row of the flat, wrapped results is valid and clear in `fits`.
  Column settle(const Column& wrapped, const Bitmap& fits) const;
  // Flat, exact results in a wider integer type, as the guard's own.
  Column narrow(const Column& exact) const;

 private:
  enum class Mode : uint8_t { Raise, Warn, Wrap, Null };

  static Mode mode_of(const Call& call, const DataType& type);

  DataType type_;
  Mode mode_;
  std::string function_;
  std::shared_ptr<std::atomic<bool>> has_warned_;
};

// The options of a call whose results are known to fit.
Options unchecked();

// Casts `exact` to the narrower `type`, and reports overflow under the name of `call`.
ExprPtr make_narrowed(const Call& call, ExprPtr exact, const DataType& type);

// A kernel that works in pieces also computes margin rows that are thrown away, so it must not
// report overflow itself. It returns a flagged column, a struct of the wrapped value and whether it
// fits. The elementwise call of make_settled() then reports overflow for the rows that are kept.
DataType flagged_type(const DataType& type);
Column flagged(const Column& wrapped, const Bitmap& fits);
ExprPtr make_settled(const Call& call, ExprPtr flagged);

}  // namespace frazil

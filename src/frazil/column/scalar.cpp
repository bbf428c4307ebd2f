#include "frazil/column/scalar.h"

#include <cmath>

#include "frazil/column/builder.h"
#include "frazil/column/categories.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"
#include "frazil/column/row_bytes.h"

namespace frazil {
namespace {

void require(const Scalar& scalar, bool readable, std::string_view wanted) {
  if (scalar.is_null()) fail<InvalidOperationError>("expected {}, but the value is null", wanted);
  if (!readable) {
    fail<InvalidOperationError>("expected {}, but the value is of type {}", wanted,
                                scalar.type().to_string());
  }
}

int32_t days_since_epoch(std::chrono::year_month_day date) {
  if (!date.ok()) fail<ArgumentError>("the date does not exist");
  return static_cast<int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

}  // namespace

Scalar::Scalar(std::string_view text, const DataType& type) {
  ColumnBuilder builder(type, 1);
  builder.append_string(text);
  column_ = builder.finish();
}

Scalar::Scalar(std::chrono::year_month_day date) : Scalar(Date, days_since_epoch(date)) {}

Scalar::Scalar(const DecimalValue& value)
    : Scalar(Decimal(kMaxDecimalPrecision, value.scale), value.with_scale(value.scale).units) {}

Scalar Scalar::of_ticks(const DataType& type, int64_t ticks) {
  return type == Date ? Scalar(type, static_cast<int32_t>(ticks)) : Scalar(type, ticks);
}

Scalar Scalar::at(const Column& column, size_t row) {
  return {OneRow{}, flatten(column.slice(row, 1))};
}

bool Scalar::as_bool() const {
  require(*this, type() == Boolean, "a Boolean");
  return column_.bits()[0];
}

int64_t Scalar::as_int() const {
  require(*this, is_integer_storage(type().storage()), "an integer");
  return dispatch_integer(type().storage(), [&]<typename T>(T) {
    int64_t value = 0;
    if (__builtin_add_overflow(column_.values<T>()[0], 0, &value)) {
      fail<InvalidOperationError>("the value does not fit in 64 bits");
    }
    return value;
  });
}

double Scalar::as_double() const {
  require(*this, type().is_numeric() || type().is_temporal(), "a number");
  if (type() == Float16) return column_.values<Half>()[0].to_float();
  return dispatch_number(type().storage(), [&]<typename T>(T) {
    return static_cast<double>(column_.values<T>()[0]) / std::pow(10.0, type().scale());
  });
}

std::string Scalar::as_string() const {
  require(*this, type().storage() == Storage::View || type().has_categories(), "a string");
  const Column text = type().has_categories() ? flatten(decode_categories(column_)) : column_;
  return std::string(text.string_at(0));
}

bool Scalar::operator==(const Scalar& other) const { return identical(column_, other.column_); }

}  // namespace frazil

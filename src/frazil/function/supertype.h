// Type coercion: the common type to which values of different types are cast.
#pragma once

#include "frazil/base/export.h"
#include "frazil/function/function.h"

namespace frazil {

// Polars' supertype, as a relaxed concat uses it; none if the types have no common one.
FRAZIL_EXPORT std::optional<DataType> supertype(const DataType& left, const DataType& right);

// The supertype of all arguments. An untyped number adopts the type of the others, and a string
// literal adopts that of a Categorical or an Enum.
FRAZIL_EXPORT std::optional<DataType> supertype(std::span<const Argument> arguments);

// As above, but throws if there is none: SchemaError, or where Polars does, InvalidOperationError.
DataType common_type(const Call& call, std::span<const Argument> arguments);
inline DataType common_type(const Call& call) { return common_type(call, call.arguments); }

// Throws InvalidOperationError if a bare number would turn a date or a list into something else.
void refuse_ambiguous_numbers(const Call& call);

// Whether `from` is `to` but for Null in some places, as List(Null) is for List(String).
bool differs_only_by_nulls(const DataType& from, const DataType& to);

// The integer type of `width` bytes, a power of two; the widest one beyond that.
DataType integer_type(bool is_signed, size_t width);

// The most digits before the point in a value of an integer or Decimal type.
int integer_digits(const DataType& type);

}  // namespace frazil

// The type in which values of different types meet.
#pragma once

#include "frazil/function/function.h"

namespace frazil {

// Polars' supertype, as a relaxed concat uses it; none if the types have no common one.
std::optional<DataType> supertype(const DataType& left, const DataType& right);

// Of all the arguments, where untyped literals give way.
std::optional<DataType> supertype(std::span<const Argument> arguments);

// Whether `from` is `to` but for Null in some places, as List(Null) is for List(String).
bool differs_only_by_nulls(const DataType& from, const DataType& to);

}  // namespace frazil

// The parts of a cast. Each family of types plans its conversions as lenient ones, which give null
// for a value that does not convert; cast.cpp turns those nulls into errors.
#pragma once

#include <functional>
#include <optional>

#include "frazil/column/column.h"

namespace frazil {

struct Conversion {
  std::function<Column(const Column& flat)> run;
  // Whether some values of the source type do not convert.
  bool partial = false;

  // This conversion, whose result must be flat, and then `next`.
  Conversion then(Conversion next) const;
};

Conversion relabelling(DataType to);

// Among Boolean, integers, floats and Decimal. With `wrap`, integers wrap and floats saturate.
Conversion number_conversion(const DataType& from, const DataType& to, bool wrap = false);

// These are empty where the types do not convert.
std::optional<Conversion> temporal_conversion(const DataType& from, const DataType& to, bool wrap);
std::optional<Conversion> conversion_to_text(const DataType& from);
std::optional<Conversion> conversion_from_text(const DataType& to);

}  // namespace frazil

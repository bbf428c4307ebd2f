// Shreds a nested column into the leaf columns that Parquet stores, as in Dremel.
//
// Each entry of a leaf has a definition level, which counts the optional and repeated steps on its
// path that are present, and a repetition level, which tells which list it continues.
#pragma once

#include "frazil/column/column.h"

namespace frazil::parquet_io {

struct LeafPiece {
  size_t entries = 0;
  Column values;  // Flat, and without the nulls.
  // A column that is not nested needs only its validity.
  Bitmap validity;
  Indices definitions;
  Indices repetitions;
};

// Which parts of a column may be null, in a tree like that of its Arrow field.
struct Nullability {
  std::string name;
  bool is_optional = true;
  std::vector<Nullability> children = {};
};

// The leaves of a flat column, in schema order. Throws SchemaError for a null in a required field.
std::vector<LeafPiece> split_into_leaves(const Column& column, const Nullability& nullability);

}  // namespace frazil::parquet_io

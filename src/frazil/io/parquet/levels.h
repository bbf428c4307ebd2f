// Takes a column apart into the leaves that Parquet stores.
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

// Of a flat column, in the schema's order. All but the keys of maps are optional.
std::vector<LeafPiece> split_into_leaves(const Column& column);

}  // namespace frazil::parquet_io

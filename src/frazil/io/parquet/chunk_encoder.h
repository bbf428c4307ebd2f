// Encodes and compresses one column chunk as version 1 data pages.
#pragma once

#include "frazil/io/parquet/levels.h"
#include "frazil/io/parquet/value_encoder.h"

namespace frazil::parquet_io {

struct LeafFormat {
  FlatColumn column;
  size_t definition_bits = 0;
  size_t repetition_bits = 0;
  Codec codec = Codec::None;
  std::optional<int> level;
  size_t page_bytes = 0;  // A page ends with the piece that fills it.
  bool has_statistics = false;
  Column labels = {};  // An Enum's. Other readers take its categories from the dictionary.
};

struct EncodedChunk {
  Bytes pages;
  size_t dictionary_bytes = 0;  // Of the dictionary page, which comes first.
  size_t data_pages = 0;
  size_t uncompressed_bytes = 0;
  size_t entries = 0;
  size_t nulls = 0;
  std::optional<std::pair<std::string, std::string>> bounds;
};

// Each piece must start at a row boundary.
EncodedChunk encode_chunk(std::span<const LeafPiece> pieces, const LeafFormat& format);

}  // namespace frazil::parquet_io

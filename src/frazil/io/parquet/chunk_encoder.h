// Turns one leaf of one row group into compressed pages, of version 1.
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
  size_t dictionary_bytes = 0;  // Of its page, which is the first.
  size_t data_pages = 0;
  size_t uncompressed_bytes = 0;
  size_t entries = 0;
  size_t nulls = 0;
  std::optional<std::pair<std::string, std::string>> bounds;
};

// Each piece starts a row.
EncodedChunk encode_chunk(std::span<const LeafPiece> pieces, const LeafFormat& format);

}  // namespace frazil::parquet_io

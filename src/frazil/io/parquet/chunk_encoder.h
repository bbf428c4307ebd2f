// Encodes and compresses one column chunk as version 1 data pages.
#pragma once

#include "frazil/io/parquet/levels.h"
#include "frazil/io/parquet/statistics_encoder.h"
#include "frazil/io/parquet/value_encoder.h"

namespace frazil::parquet_io {

struct WantedStatistics {
  bool min = false;
  bool max = false;
  bool null_count = false;

  bool any() const { return min || max || null_count; }
  bool all() const { return min && max && null_count; }
};

struct LeafFormat {
  FlatColumn column;
  std::vector<std::string> path = {};  // The names of the schema's nodes, down to the leaf.
  bool is_signed = false;              // Whether its values are ordered as signed numbers.
  size_t definition_bits = 0;
  size_t repetition_bits = 0;
  Codec codec = Codec::None;
  std::optional<int> level = {};
  size_t page_bytes = 0;  // A page ends with the piece that fills it.
  WantedStatistics statistics = {};
  bool has_bloom_filter = false;
  Column labels = {};  // An Enum's. Other readers take its categories from the dictionary.
};

struct EncodedPage {
  size_t stored_bytes = 0;  // With its header.
  size_t rows = 0;
  size_t nulls = 0;
  bool has_values = false;
  EncodedBounds bounds = {};
};

struct EncodedChunk {
  Bytes pages;
  size_t dictionary_bytes = 0;  // Of the dictionary page, which comes first.
  std::vector<EncodedPage> data_pages;
  size_t uncompressed_bytes = 0;
  size_t entries = 0;
  size_t nulls = 0;
  EncodedBounds bounds;
  Bytes bloom_filter;
};

// Each piece must start at a row boundary.
EncodedChunk encode_chunk(std::span<const LeafPiece> pieces, const LeafFormat& format);

}  // namespace frazil::parquet_io

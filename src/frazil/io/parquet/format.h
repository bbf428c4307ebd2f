// What our own decoder needs to know of a Parquet file, free of libparquet's types.
// The enums carry the numbers that the format gives them.
#pragma once

#include <array>
#include <optional>

#include "frazil/base/error.h"
#include "frazil/column/data_type.h"
#include "frazil/io/codec/codec.h"

namespace frazil::parquet_io {

// A file starts with this, and ends with its footer, the footer's length, and this again.
inline constexpr std::string_view kMagic = "PAR1";

// The footer's key for an Arrow schema, which is an IPC message in Base64.
inline constexpr const char* kArrowSchemaKey = "ARROW:schema";

enum class PhysicalType : uint8_t {
  Boolean,
  Int32,
  Int64,
  Int96,
  Float,
  Double,
  Bytes,
  FixedBytes
};

enum class Encoding : uint8_t {
  Plain = 0,
  PlainDictionary = 2,
  Rle = 3,
  BitPacked = 4,
  DeltaIntegers = 5,
  DeltaLengths = 6,
  DeltaBytes = 7,
  RleDictionary = 8,
  ByteStreamSplit = 9,
  Alp = 10,
};

// By the format's number. LZO is missing.
inline constexpr std::array<std::optional<Codec>, 8> kStoredCodecs = {
    Codec::None,   Codec::Snappy,    Codec::Gzip, std::nullopt,
    Codec::Brotli, Codec::Lz4Hadoop, Codec::Zstd, Codec::Lz4};

// Levels are decoded to bytes, eight from one word.
inline constexpr int kMaxLevel = 127;

// The values of one leaf of the schema. file_layout.h explains levels.
struct FlatColumn {
  DataType type;
  PhysicalType physical = PhysicalType::Boolean;
  size_t width = 0;  // Bytes for each stored value, unless it is Boolean or Bytes.
  uint8_t max_definition = 0;
  uint8_t max_repetition = 0;
  int64_t unit_factor = 1;    // From the stored unit of time to the type's.
  bool may_truncate = false;  // Whether an INT96 may lose what is finer than the type's unit.

  bool operator==(const FlatColumn&) const = default;
};

class Int96OutOfRange : public ComputeError {
 public:
  using ComputeError::ComputeError;
};

struct IndexPlace {
  size_t offset = 0;  // Zero if there is no such index.
  size_t size = 0;    // Old writers give none for a Bloom filter.
};

// One leaf's pages in one row group.
struct ChunkLocation {
  size_t offset = 0;
  size_t stored_size = 0;
  size_t uncompressed_size = 0;
  size_t stored_dictionary_size = 0;
  size_t level_count = 0;
  Codec codec = Codec::None;
  PhysicalType physical = PhysicalType::Boolean;
  bool has_shared_prefixes = false;  // Its strings may then be far larger than its pages.
  const char* refusal = nullptr;     // Why it cannot be read, if so.
  IndexPlace offset_index = {};
  IndexPlace column_index = {};
  IndexPlace bloom_filter = {};
};

}  // namespace frazil::parquet_io

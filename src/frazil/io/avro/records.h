// Avro's binary encoding of records. The container around them, with its header, blocks and codecs,
// is fastavro's work (python/frazil/io/avro.py).
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frazil/column/table.h"

namespace frazil {

// How a value is encoded. What it means is up to the type of the column that it goes into.
struct AvroEncoding {
  enum class Kind : uint8_t {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    Fixed,
    Enum,
    Record,
    Array,
    Map,
    Union
  };

  Kind kind;
  size_t size = 0;                        // Of a Fixed.
  std::vector<std::string> symbols = {};  // Of an Enum.
  std::vector<AvroEncoding> parts = {};   // Fields, branches, or the items.
};

struct AvroBlock {
  size_t records;
  std::string_view bytes;
};

// `type` is a Struct that suits the encoding, with String for an Enum. Throws ComputeError.
FRAZIL_EXPORT Table decode_avro(const AvroEncoding& encoding, const DataType& type,
                                std::span<const AvroBlock> blocks);

// Each value but a record itself, a key and a Null is a union of null and its type, and a Time is
// in microseconds. Returns each block's number of records and bytes.
FRAZIL_EXPORT std::vector<std::pair<size_t, Buffer>> encode_avro(const Table& table);

}  // namespace frazil

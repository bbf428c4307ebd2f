// Encodes flat columns as a *shape* (a list of numbers: the metadata) and aligned *pieces* of bytes
// (the data). Spill files, cluster tasks and serialised plans all use this format, so a change to
// it needs a new kPlanFormatVersion (serial/plan_format.h).
//
// Each piece's size goes in the shape. A column is its validity, empty if it has none, and then:
//   Boolean          its bits
//   String, Binary   uint32 sizes; the bytes, concatenated
//   List, Map        int64 offsets from zero; the elements
//   Array, Struct    the elements, or each field
//   64-bit integers  a base in the shape; uint32 deltas from it if all fit, and else the values
//   all others       their values
#pragma once

#include "frazil/column/column.h"

namespace frazil {

// Where the bytes will be read.
enum class Reach : uint8_t {
  Process,
  Cluster,  // Categories go as their labels, and objects are refused.
  Storage,  // Likewise, and reading also checks that text is UTF-8.
};

struct EncodedColumns {
  static constexpr size_t kAlignment = 16;

  void add(const Column& column);

  Reach reach;
  std::vector<uint64_t> shape = {};
  std::vector<Buffer> pieces = {};
  size_t size = 0;  // Of the pieces, each padded to the alignment.
};

// Columns share `bytes`, which must be aligned. Throws ComputeError where they do not fit the
// shape.
class ColumnDecoder {
 public:
  ColumnDecoder(Reach reach, std::span<const uint64_t> shape, Buffer bytes)
      : reach_(reach), shape_(shape), bytes_(std::move(bytes)) {}

  Column next(const DataType& type, size_t rows);

 private:
  uint64_t next_number();
  Buffer next_piece();
  Buffer next_piece(size_t size);
  Buffer next_integers(size_t rows);
  Column next_strings(const DataType& type, size_t rows, const Bitmap& validity);
  Column next_lists(const DataType& type, size_t rows, const Bitmap& validity);

  Reach reach_;
  std::span<const uint64_t> shape_;
  Buffer bytes_;
  size_t position_ = 0;
};

// Throws ComputeError, for whatever reads serialised data.
void require_intact(bool is_intact);

}  // namespace frazil

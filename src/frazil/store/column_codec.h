// Flat columns as a shape, which is a list of numbers, and aligned pieces of bytes. Spill files,
// the tasks of a cluster and serialised plans all use it, so a change needs a new version of the
// last (serial/plan_format.h).
//
// Each piece's size goes in the shape. A column is its validity, empty if it has none, and then:
//   Boolean          its bits
//   String, Binary   uint32 sizes; the bytes in a row
//   List, Map        int64 offsets from zero; the elements
//   Array, Struct    the elements, or each field
//   64-bit integers  a base in the shape; uint32 distances from it if all fit, and else the values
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

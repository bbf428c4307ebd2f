// Packs each row's plain values into one run of bytes, and back.
//
// Every column of a batch has headers and allocations of its own. So cutting a few hundred rows of
// a thousand columns into 64 pieces costs far more than moving the values, unless they are packed.
#pragma once

#include "frazil/column/batch.h"

namespace frazil {

class RowPacker {
 public:
  explicit RowPacker(std::vector<DataType> types);

  // How many columns it packs. Nested ones stay as they are.
  size_t packed_count() const { return slots_.size(); }
  size_t least_row_bytes() const { return row_bytes_; }
  // Binary, and then the types that stay.
  std::vector<DataType> packed_types() const;

  Batch pack(const Batch& batch) const;
  // The packed rows are flat.
  Batch unpack(const Batch& packed) const;

 private:
  // A packed row has a bit of validity for each slot, then the slots, then its strings' bytes.
  // A string's slot holds its size.
  struct Slot {
    size_t column;
    size_t offset;
  };

  std::vector<DataType> types_;
  std::vector<Slot> slots_;
  std::vector<size_t> kept_;
  size_t row_bytes_ = 0;
};

}  // namespace frazil

// The labels of one set of categories, and their codes. The caller locks it, unless it only finds.
#pragma once

#include <algorithm>

#include "frazil/column/string_table.h"

namespace frazil {

class LabelTable {
 public:
  // One more than the highest code.
  size_t size() const { return std::max(strings_.size(), codes_.size()); }
  size_t byte_size() const { return strings_.byte_size() + codes_.size() * sizeof(uint32_t); }

  // As StringTable's, but they give codes.
  void insert(const Column& strings, std::span<uint32_t> codes);
  void find(const Column& strings, std::span<uint32_t> codes) const;

  // By code, with a null for a code that is free. It stays the same column until a label is added.
  const Column& labels();

  // Frees the codes that are not in use.
  void keep_only(std::span<const uint8_t> is_used);

 private:
  void turn_into_codes(std::span<uint32_t> ids) const;

  StringTable strings_;
  // The code of each id in `strings_`, and then the free codes. Any later id is its own code.
  Vector<uint32_t> codes_;
  Column labels_;
  size_t strings_in_labels_ = 0;
};

}  // namespace frazil

// Decimals are stored in 128 bits, and nearly always fit in 64. These loops compute on the low
// words alone, with no branch, and give a null Column if some value turns out not to fit. Going by
// the values also serves sums and products, whose types have all 38 digits.
#pragma once

#include "frazil/function/scalar/kernel.h"

namespace frazil {

// Reads a low word, and notes in `misfits` any bit of the high word that is not its sign.
inline int64_t low_word(const int128_t& value, int64_t& misfits) {
  const auto low = static_cast<int64_t>(value);
  misfits |= static_cast<int64_t>(value >> 64) ^ (low >> 63);
  return low;
}

// `out[i] = operation(low word of in[i])`, for a flat or constant column.
template <typename Out, typename Operation>
Column map_low_words(const Column& column, const DataType& type, const Operation& operation) {
  const Column& values = stored(column);
  Vector<Out> result(values.size());
  const bool all_fit = vectorized(
      [in = values.values<int128_t>(), out = result.data(), rows = values.size(), operation] {
        int64_t misfits = 0;
        for (size_t i = 0; i < rows; ++i) out[i] = operation(low_word(in[i], misfits));
        return misfits == 0;
      });
  if (!all_fit) return {};
  const Column flat = Column::of_values(type, result.release(), values.validity());
  return column.is_constant() ? Column::constant(flat, column.size()) : flat;
}

// Likewise for two columns, with a Decimal result.
template <typename Operation>
Column map_low_word_pairs(Columns columns, const DataType& type, const Operation& operation) {
  const size_t rows = columns[0].size();
  const Rows<int128_t> left(columns[0]);
  const Rows<int128_t> right(columns[1]);
  Vector<int128_t> result(rows);
  int128_t* out = result.data();
  int64_t misfits = 0;
  for (size_t row = 0; row < rows; ++row)
    out[row] = operation(low_word(left[row], misfits), low_word(right[row], misfits));
  if (misfits != 0) return {};
  return Column::of_values(type, result.release(), joint_validity(columns));
}

}  // namespace frazil

// Fixed-width key values as 64-bit words that are equal exactly when the keys are.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

// Words for each value: two for 128-bit storage, one for other numbers and for Boolean, and none
// for anything else.
size_t key_word_count(const DataType& type);

// Word number `part` of each row, for a column of any form; null rows give anything. Signed
// integers are sign-extended. The result is the column's own memory or `scratch`.
const uint64_t* key_words(const Column& column, size_t part, Vector<uint64_t>& scratch);

// The reverse: `parts` holds key_word_count(type) arrays of `rows` words.
Column column_from_key_words(const DataType& type, std::span<const Vector<uint64_t>> parts,
                             size_t rows, Bitmap validity);

}  // namespace frazil

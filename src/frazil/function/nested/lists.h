// Lists and arrays as segments, so that one kernel serves groups and lists. For source files only.
#pragma once

#include "frazil/function/scalar/kernel.h"

namespace frazil {

inline bool is_list_like(const DataType& type) {
  return type.id() == TypeId::List || type.id() == TypeId::Array;
}

// In the option `expr` of "list.eval" and its kin: the elements of one list.
inline ExprPtr make_element() { return make_column(""); }

// Refuses the call unless its first argument is what its namespace (list, arr or map) works on.
void require_container(const Call& call);

// The elements of each row of a List, Array or Map column, where a null row has none.
Segmented segments_of(const Column& lists);

// The other way. For an Array `type`, every valid row has its width and a null row is empty.
Column lists_of(const Segmented& elements, const DataType& type, const Bitmap& validity = {});

// Runs `compute` on just the rows where `valid` is set, as flat columns. The others are null.
Column on_valid_rows(Columns columns, const Bitmap& valid,
                     const std::function<Column(Columns)>& compute);

// For arguments that hold the same list on many rows. `prepare` gets those arguments, the
// `count` from position 1 on, as one row each, and returns the kernel for the rows that have them.
Elementwise with_prepared_lists(DataType type, size_t count,
                                std::function<Elementwise(Columns lists)> prepare);

}  // namespace frazil

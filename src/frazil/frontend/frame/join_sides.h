// What the steps that join two relations share.
#pragma once

#include "frazil/frontend/frame/relation.h"

namespace frazil {

struct JoinSide {
  Relation& relation;
  std::vector<Named> keys;
  std::vector<ColumnId> key_ids;
  std::vector<bool> is_plain;  // For each key, whether it was written as a bare column.

  void add_keys(std::span<const ExprPtr> expressions);
};

// Fills `key_ids`. Each pair of keys is cast to a common type where that cast is lossless.
void define_keys(Plan& plan, JoinSide& left, JoinSide& right);

// Adds the columns of `from` to `scope`, except those named in `dropped`. A name that `scope`
// already had gets the suffix.
void add_join_columns(Scope& scope, const Scope& from, std::span<const Named> dropped,
                      const std::string& suffix);

// For the names that both sides have. Every kind of join takes it.
inline OptionSpec suffix_option() { return {"suffix", "_right"}; }

}  // namespace frazil

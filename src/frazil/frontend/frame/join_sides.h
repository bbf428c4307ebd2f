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

// Fills `key_ids`, with each pair cast to one type where that loses nothing.
void define_keys(Plan& plan, JoinSide& left, JoinSide& right);

// Adds the columns of `from`, except those that are named as `dropped` are. A name that `scope` had
// gets the suffix.
void add_join_columns(Scope& scope, const Scope& from, std::span<const Named> dropped,
                      const std::string& suffix);

}  // namespace frazil

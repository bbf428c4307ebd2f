// The normal form of predicates, in which joins find their keys.
#pragma once

#include "frazil/expr/bound.h"

namespace frazil {

// Predicates that all hold exactly where `predicate` does. What every arm of an OR demands comes
// out in front of it:
//   (k = j AND a) OR (k = j AND b)   ->   k = j, a OR b
std::vector<BoundPtr> conjuncts_of(const BoundPtr& predicate);
// The reverse. Of no predicates it is the literal true.
BoundPtr all_of(std::span<const BoundPtr> predicates);

BoundPtr any_of(std::span<const BoundPtr> predicates);  // Needs at least one.

// Works out the calls whose arguments are all literals, and AND and OR with one. This is for after
// a column has been replaced by a literal.
BoundPtr fold_literals(const BoundPtr& predicate);
bool is_literal_true(const Bound& predicate);

// Whether it cannot be true for a row in which all the columns that `is_null` picks are null.
bool rejects_nulls(const BoundPtr& predicate, const std::function<bool(ColumnId)>& is_null);

// Two values of one type that a predicate requires to be equal, as a hash table would find them.
struct Equality {
  BoundPtr left;
  BoundPtr right;
  bool nulls_equal;
};
std::optional<Equality> equality_in(const BoundPtr& predicate);

}  // namespace frazil

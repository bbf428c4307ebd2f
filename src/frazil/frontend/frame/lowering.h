// Lowering turns the parts of an expression that read other rows, such as aggregates and window
// functions, into plan nodes. What remains of the expression is elementwise.
#pragma once

#include "frazil/frontend/frame/relation.h"

namespace frazil {

// Extends the relation, keeping its rows and their order, and makes the expressions elementwise
// over it. Scalars are broadcast.
//   x - x.mean()        an Aggregate without keys, joined to every row
//   x.sum().over(k)     an Aggregate by k, joined on k
//   x.rank()            a Window
void make_elementwise(Plan& plan, Relation& relation, std::span<BoundPtr> expressions);

// The expression with each Series of one value as a literal, where only elementwise calls read it.
BoundPtr with_single_values_as_literals(const BoundPtr& value);

// A relation with no rows and no columns takes its height from the columns that it is given.
bool is_shapeless(const Relation& relation);

// For the only expression of a `select`. Turns its outermost calls into operators on the relation's
// rows, which can stream or spill, and returns the rest of the expression.
//   x.filter(p).unique().sort()   a Filter, an Aggregate and a Sort
BoundPtr rearrange_rows(Plan& plan, Relation& relation, const BoundPtr& value);

// Replaces the relation's rows with one for each group. The expressions, which must give one value
// for a group, become elementwise over those rows. The scope is left to the caller.
void aggregate(Plan& plan, Relation& relation, std::vector<ColumnId> keys,
               std::span<BoundPtr> expressions, bool maintain_order = false);

}  // namespace frazil

// A step's result while a query is being resolved, and the basic ways to extend it.
#pragma once

#include "frazil/column/table.h"
#include "frazil/plan/plan.h"

namespace frazil {

// Owns its node: to use one twice, duplicate() it.
struct Frame {
  Node* node = nullptr;
  Scope scope;
};

Frame scan_frame(Plan& plan, std::shared_ptr<const Source> source,
                 std::shared_ptr<const Dataset> dataset);
Frame scan_frame(Plan& plan, Table table);

// Puts `operation` on top of the frame.
void extend(Plan& plan, Frame& frame, Node::Operation operation);

// The id of a column that holds an elementwise expression. It does not enter the scope.
ColumnId define(Plan& plan, Frame& frame, const BoundPtr& value, const std::string& name);
// Likewise, where the name only serves messages.
std::vector<ColumnId> define_all(Plan& plan, Frame& frame, std::span<const BoundPtr> values);

struct Duplicate {
  Frame frame;
  ColumnMap ids;  // From the original's columns to the duplicate's.
};

// A second frame with the same rows. What is cheap runs twice; the rest runs once and is stored.
// `also_used` are columns outside the scope that either frame still needs.
Duplicate duplicate(Plan& plan, Frame& frame, std::span<const ColumnId> also_used = {});
// Makes the frame read a stored result.
void store_frame(Plan& plan, Frame& frame, std::span<const ColumnId> also_used = {});

}  // namespace frazil

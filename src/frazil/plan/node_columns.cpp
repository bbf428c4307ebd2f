// The one place that says which columns each operation reads and defines.
//
// Every operation is taken apart by a structured binding, which must name all its members. So a new
// member does not compile until it is listed here, and cannot have its columns pruned by accident.
#include "frazil/plan/plan.h"

namespace frazil {
namespace {

using Visit = std::function<void(ColumnId)>;

// It does whichever of its three jobs are set.
struct ColumnVisitor {
  void operator()(Scan& operation) const {
    auto& [source, dataset, shared, columns, filters, key_filters, first_row, max_rows,
           first_morsel, end_morsel, round_of] = operation;
    for (Scan::Read& column : columns) defines(column.id);
    reads(filters);
    for (Scan::KeyFilter& filter : key_filters) reads(filter.column);
  }

  void operator()(Filter& operation) const {
    auto& [predicates] = operation;
    reads(predicates);
  }

  void operator()(Check& operation) const {
    auto& [predicates] = operation;
    reads(predicates);
  }

  void operator()(Compute& operation) const {
    auto& [definitions] = operation;
    computes(definitions);
  }

  void operator()(Slice& operation) const { [[maybe_unused]] auto& [offset, length] = operation; }

  void operator()(RowIndex& operation) const {
    auto& [id, offset] = operation;
    defines(id);
  }

  void operator()(RowOrder& operation) const {
    auto& [id, first] = operation;
    defines(id);
  }

  void operator()(Explode& operation) const {
    auto& [keys, ids, empty_as_null, keep_nulls] = operation;
    reads(keys);
    for (ColumnId& id : ids) defines(id);
  }

  void operator()(CheckOrder& operation) const {
    auto& [keys, column, needed_by, refuses_nulls] = operation;
    reads(keys);
    reads(column);
  }

  void operator()(Sort& operation) const {
    auto& [keys, orders, limit, breaks_all_ties] = operation;
    reads(keys);
  }

  void operator()(Aggregate& operation) const {
    auto& [keys, definitions, maintain_order, first_row] = operation;
    reads(keys);
    computes(definitions);
  }

  void operator()(Window& operation) const {
    auto& [keys, definitions] = operation;
    reads(keys);
    computes(definitions);
  }

  void operator()(WholeColumns& operation) const {
    auto& [definitions] = operation;
    computes(definitions);
  }

  void operator()(Join& operation) const {
    auto& [kind, left_keys, right_keys, nulls_equal, keeps_order, builds_left, is_side_forced,
           runtime_filters, inequalities, condition, mark] = operation;
    reads(left_keys);
    reads(right_keys);
    for (Inequality& test : inequalities) {
      reads(test.left);
      reads(test.right);
    }
    reads(condition);
    if (mark) defines(*mark);
  }

  void operator()(AsOfJoin& operation) const {
    auto& [left_keys, right_keys, strategy, allows_equal, tolerance] = operation;
    reads(left_keys);
    reads(right_keys);
  }

  void operator()(Union& operation) const {
    auto& [ids, sources] = operation;
    for (std::vector<ColumnId>& source : sources) reads(source);
    for (ColumnId& id : ids) defines(id);
  }

  void operator()(Recursion& operation) const {
    auto& [ids, sources, is_distinct, number] = operation;
    for (std::vector<ColumnId>& source : sources) reads(source);
    for (ColumnId& id : ids) defines(id);
  }

  void operator()(Zip& operation) const { [[maybe_unused]] auto& [pads] = operation; }

  void operator()(Results& operation) const {
    auto& [scopes] = operation;
    for (Scope& scope : scopes) reads(scope.ids);
  }

  void reads(ColumnId& id) const { visit(id, on_read); }
  void defines(ColumnId& id) const { visit(id, on_defined); }
  void visit(ColumnId& id, const Visit* listener) const {
    if (listener != nullptr) (*listener)(id);
    if (renamed != nullptr && renamed->contains(id)) id = renamed->at(id);
  }
  void reads(std::vector<ColumnId>& ids) const {
    for (ColumnId& id : ids) reads(id);
  }
  void reads(std::vector<BoundPtr>& expressions) const {
    if (on_read != nullptr) std::ranges::for_each(columns_of(expressions), std::cref(*on_read));
    if (renamed == nullptr) return;
    for (BoundPtr& expression : expressions) expression = rename_columns(expression, *renamed);
  }
  void computes(std::vector<Definition>& definitions) const {
    if (on_read != nullptr)
      std::ranges::for_each(columns_of(values_of(definitions)), std::cref(*on_read));
    for (Definition& definition : definitions) {
      if (renamed != nullptr) definition.value = rename_columns(definition.value, *renamed);
      defines(definition.id);
    }
  }

  const Visit* on_read = nullptr;
  const Visit* on_defined = nullptr;
  const ColumnMap* renamed = nullptr;
};

}  // namespace

// The visitor writes only when it renames, so these two may cast constness away.
void Node::for_each_read(const Visit& visit) const {
  std::visit(ColumnVisitor{.on_read = &visit}, const_cast<Operation&>(operation));
}

void Node::for_each_defined(const Visit& visit) const {
  std::visit(ColumnVisitor{.on_defined = &visit}, const_cast<Operation&>(operation));
}

void Node::rename_columns(const ColumnMap& renamed) {
  std::visit(ColumnVisitor{.renamed = &renamed}, operation);
}

}  // namespace frazil

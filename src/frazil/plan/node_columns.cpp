// The one place that says which columns each operation reads and defines.
//
// Every operation is taken apart by a structured binding, which must name all its members. So a new
// member does not compile until it is listed here, and cannot have its columns pruned by accident.
#include "frazil/plan/plan.h"

namespace frazil {
namespace {

using Visit = std::function<void(ColumnId)>;

// Either function may be null.
struct ColumnVisitor {
  void operator()(const Scan& operation) const {
    const auto& [source, dataset, shared, columns, filters, key_filters, first_row, max_rows,
                 first_morsel, end_morsel] = operation;
    for (const Scan::Read& column : columns) defines(column.id);
    reads(filters);
    for (const Scan::KeyFilter& filter : key_filters) reads(filter.column);
  }

  void operator()(const Filter& operation) const {
    const auto& [predicates] = operation;
    reads(predicates);
  }

  void operator()(const Check& operation) const {
    const auto& [predicates] = operation;
    reads(predicates);
  }

  void operator()(const Compute& operation) const {
    const auto& [definitions] = operation;
    computes(definitions);
  }

  void operator()(const Slice& operation) const {
    [[maybe_unused]] const auto& [offset, length] = operation;
  }

  void operator()(const RowIndex& operation) const {
    const auto& [id, offset] = operation;
    defines(id);
  }

  void operator()(const RowOrder& operation) const {
    const auto& [id, first] = operation;
    defines(id);
  }

  void operator()(const Explode& operation) const {
    const auto& [keys, ids, empty_as_null, keep_nulls] = operation;
    reads(keys);
    for (const ColumnId id : ids) defines(id);
  }

  void operator()(const CheckOrder& operation) const {
    const auto& [keys, column, needed_by, refuses_nulls] = operation;
    reads(keys);
    reads(column);
  }

  void operator()(const Sort& operation) const {
    const auto& [keys, orders, limit] = operation;
    reads(keys);
  }

  void operator()(const Aggregate& operation) const {
    const auto& [keys, definitions, maintain_order, first_row] = operation;
    reads(keys);
    computes(definitions);
  }

  void operator()(const Window& operation) const {
    const auto& [keys, definitions] = operation;
    reads(keys);
    computes(definitions);
  }

  void operator()(const WholeColumns& operation) const {
    const auto& [definitions] = operation;
    computes(definitions);
  }

  void operator()(const Join& operation) const {
    const auto& [kind, left_keys, right_keys, nulls_equal, keeps_order, builds_left, is_side_forced,
                 runtime_filters, inequalities] = operation;
    reads(left_keys);
    reads(right_keys);
    for (const Inequality& test : inequalities) reads(std::array{test.left, test.right});
  }

  void operator()(const AsOfJoin& operation) const {
    const auto& [left_keys, right_keys, strategy, allows_equal, tolerance] = operation;
    reads(left_keys);
    reads(right_keys);
  }

  void operator()(const Union& operation) const {
    const auto& [ids, sources] = operation;
    for (const std::vector<ColumnId>& source : sources) reads(source);
    for (const ColumnId id : ids) defines(id);
  }

  void operator()(const Zip& operation) const { [[maybe_unused]] const auto& [pads] = operation; }

  void operator()(const Results& operation) const {
    const auto& [scopes] = operation;
    for (const Scope& scope : scopes) reads(scope.ids);
  }

  void reads(ColumnId id) const {
    if (on_read != nullptr) (*on_read)(id);
  }
  void reads(std::span<const ColumnId> ids) const {
    for (const ColumnId id : ids) reads(id);
  }
  void reads(std::span<const BoundPtr> expressions) const {
    if (on_read != nullptr) reads(columns_of(expressions));
  }
  void defines(ColumnId id) const {
    if (on_defined != nullptr) (*on_defined)(id);
  }
  void computes(std::span<const Definition> definitions) const {
    if (on_read != nullptr) reads(values_of(definitions));
    for (const Definition& definition : definitions) defines(definition.id);
  }

  const Visit* on_read;
  const Visit* on_defined;
};

}  // namespace

void Node::for_each_read(const Visit& visit) const {
  std::visit(ColumnVisitor{&visit, nullptr}, operation);
}

void Node::for_each_defined(const Visit& visit) const {
  std::visit(ColumnVisitor{nullptr, &visit}, operation);
}

}  // namespace frazil

// Reads only those fields of a file's structs that the query uses, as columns of their own.
//
//   COMPUTE [n = event.struct.field("count") + 1]    ->   COMPUTE [n = event.count + 1]
//     SCAN parquet [event]                                  SCAN parquet [event.count]
//
// The new column reaches every place that the struct did. A node that passes on only some columns,
// such as a grouping or a union, reads those whole, and then the struct is left as it is.
#include <map>
#include <set>

#include "frazil/column/extension.h"
#include "frazil/optimizer/optimizer.h"
#include "frazil/plan/file_dataset.h"
#include "frazil/plan/narrowing.h"

namespace frazil {
namespace {

// A scan's column, or a field within it by its position at each depth.
struct FieldPlace {
  ColumnId column;
  std::vector<size_t> fields = {};

  auto operator<=>(const FieldPlace&) const = default;
  bool contains(const FieldPlace& other) const {
    return column == other.column &&
           std::ranges::mismatch(fields, other.fields).in1 == fields.end();
  }
};

bool picks_field(const Bound& value) {
  return value.function != nullptr && value.name == "struct.field";
}

// Visits the expressions of a node. Definitions come with their ids.
template <typename Visit>
void for_each_expression(Node& node, const Visit& visit) {
  std::vector<BoundPtr>* tests = nullptr;
  if (auto* scan = node.as<Scan>()) tests = &scan->filters;
  if (auto* filter = node.as<Filter>()) tests = &filter->predicates;
  if (auto* check = node.as<Check>()) tests = &check->predicates;
  if (auto* join = node.as<Join>()) tests = &join->condition;
  for (size_t i = 0; tests != nullptr && i < tests->size(); ++i) visit((*tests)[i], std::nullopt);
  if (node.definitions() == nullptr) return;
  for (Definition& definition : *node.definitions()) visit(definition.value, definition.id);
}

class FieldPruner {
 public:
  explicit FieldPruner(Plan& plan) : plan_(plan) {}

  bool prune_tree(Node*& root) {
    const std::vector<Node**> places = top_down(root);
    std::vector<Node*> scans;
    for (Node** place : places) {
      if (add_structs(**place)) scans.push_back(*place);
    }
    if (scans.empty()) return false;
    for (size_t i = places.size(); i-- > 0;) add_uses(**places[i]);
    for (const ColumnId id : root->outputs) use_whole(id);
    for (Node* scan : scans) add_field_columns(*scan->as<Scan>());
    if (field_columns_.empty()) return false;
    for (Node** place : places) {
      for_each_expression(**place, [&](BoundPtr& value, std::optional<ColumnId> /*id*/) {
        value = replace_nodes(value, [&](const BoundPtr& part) -> BoundPtr {
          const std::optional<FieldPlace> field =
              part->is_column() ? std::nullopt : place_of(*part);
          const auto column = field ? field_columns_.find(*field) : field_columns_.end();
          return column != field_columns_.end() ? plan_.column(column->second) : nullptr;
        });
      });
    }
    return true;
  }

 private:
  bool add_structs(const Node& node) {
    const auto* scan = node.as<Scan>();
    if (scan == nullptr || dynamic_cast<const Narrowable*>(scan->dataset.get()) == nullptr)
      return false;
    const size_t known = places_.size();
    for (const Scan::Read& read : scan->columns) {
      if (is_plain_struct(plan_.field(read.id).type)) places_[read.id] = {read.id};
    }
    return places_.size() > known;
  }

  // None unless the expression only picks a field of a scan's struct.
  std::optional<FieldPlace> place_of(const Bound& value) const {
    if (value.is_column()) {
      const auto known = places_.find(value.column);
      return known != places_.end() ? std::optional(known->second) : std::nullopt;
    }
    std::vector<const Bound*> calls;
    const Bound* inner = &value;
    for (; picks_field(*inner); inner = inner->arguments[0].get()) {
      if (!is_plain_struct(inner->arguments[0]->type) || calls.size() > kMaxTypeDepth)
        return std::nullopt;
      calls.push_back(inner);
    }
    std::optional<FieldPlace> place = inner->is_column() ? place_of(*inner) : std::nullopt;
    for (size_t i = calls.size(); place && i-- > 0;) {
      const std::span<const Field> fields = calls[i]->arguments[0]->type.fields();
      const Options& options = calls[i]->options;
      const int64_t index =
          options.has("index")
              ? options.get<int64_t>("index")
              : std::ranges::find(fields, options.get<std::string>("name"), &Field::name) -
                    fields.begin();
      place->fields.push_back(index < 0 ? index + std::ssize(fields) : index);
    }
    return place;
  }

  void use_whole(ColumnId id) {
    if (const auto known = places_.find(id); known != places_.end()) used_.insert(known->second);
  }

  void add_uses(const Node& node) {
    Node rest{node.operation};
    for_each_expression(rest, [&](BoundPtr& value, std::optional<ColumnId> id) {
      // A column that is only a name for a field counts where it is used.
      const auto named = id && node.as<Compute>() != nullptr ? place_of(*value) : std::nullopt;
      if (named) {
        places_[id.value()] = *named;
      } else {
        for_each_node({&value, 1}, [&](const BoundPtr& part) {
          const std::optional<FieldPlace> place = place_of(*part);
          if (place) used_.insert(*place);
          return !place;
        });
      }
      value = bound_literal(Scalar());
    });
    rest.for_each_read([&](ColumnId id) { use_whole(id); });
  }

  void add_field_columns(Scan& scan) {
    std::vector<FieldPlace> wanted;
    std::vector<FieldPath> paths;
    for (const auto& [id, source] : scan.columns) {
      if (used_.contains({id})) continue;
      // A field comes just before those within it, which need no columns of their own.
      for (auto use = used_.lower_bound({id}); use != used_.end() && use->column == id; ++use) {
        if (!wanted.empty() && wanted.back().contains(*use)) continue;
        wanted.push_back(*use);
        FieldPath& path = paths.emplace_back(FieldPath{source});
        const Field* field = &plan_.field(id);
        for (const size_t position : use->fields) {
          field = &field->type.fields()[position];
          path.names.push_back(field->name);
        }
      }
    }
    if (paths.empty()) return;
    const size_t first = scan.dataset->schema().size();
    auto dataset = dynamic_cast<const Narrowable&>(*scan.dataset).with_fields(paths);
    if (!dataset) return;
    scan.dataset = std::move(dataset);
    for (size_t i = 0; i < wanted.size(); ++i) {
      const ColumnId id = plan_.add_column(scan.dataset->schema()[first + i]);
      scan.columns.push_back({id, first + i});
      field_columns_[wanted[i]] = id;
    }
  }

  Plan& plan_;
  std::unordered_map<ColumnId, FieldPlace> places_;
  std::set<FieldPlace> used_;
  std::map<FieldPlace, ColumnId> field_columns_;
};

}  // namespace

bool prune_fields(Plan& plan) {
  bool has_changed = false;
  for (Node** root : plan.trees()) has_changed |= FieldPruner(plan).prune_tree(*root);
  return has_changed;
}

}  // namespace frazil

#include "frazil/frontend/frame/relation.h"

#include "frazil/plan/narrowing.h"
#include "frazil/plan/subtree.h"
#include "frazil/plan/table_source.h"

namespace frazil {
namespace {

// Beyond this, doing the work twice is likely to cost more than storing its result. It also keeps
// the plan's size linear when every step is used twice.
constexpr size_t kMaxRepeatedWork = 16;

bool is_cheap_to_repeat(const Node* node) {
  size_t work = 0;
  for (; node->as<Scan>() == nullptr; node = node->inputs[0]) {
    const auto* compute = node->as<Compute>();
    const auto* filter = node->as<Filter>();
    if (compute == nullptr && filter == nullptr) return false;
    work += compute != nullptr ? compute->definitions.size() : filter->predicates.size();
    if (work > kMaxRepeatedWork) return false;
    const auto values = compute != nullptr ? values_of(compute->definitions) : filter->predicates;
    if (std::ranges::any_of(values, &Bound::has_callback)) return false;
  }
  const Scan& scan = *node->as<Scan>();
  const auto* narrowable = dynamic_cast<const Narrowable*>(scan.dataset.get());
  if (narrowable != nullptr && narrowable->is_cheap_to_scan()) return true;
  // A source that does not know its row count is one that must be parsed, which is costly to
  // repeat.
  return scan.shared != nullptr || scan.dataset->morsel_count() == 0 ||
         scan.dataset->morsel_rows(0).has_value();
}

}  // namespace

Relation scan_relation(Plan& plan, std::shared_ptr<const Source> source,
                       std::shared_ptr<const Dataset> dataset) {
  Relation relation{nullptr, {dataset->schema(), {}}};
  Scan scan{std::move(source), std::move(dataset)};
  for (const Field& field : relation.scope.schema) {
    relation.scope.ids.push_back(plan.add_column(field));
    scan.columns.push_back({relation.scope.ids.back(), scan.columns.size()});
  }
  relation.node = plan.add(std::move(scan));
  return relation;
}

Relation scan_relation(Plan& plan, Table table) {
  const auto source = table_source(std::move(table));
  return scan_relation(plan, source, source->open());
}

void extend(Plan& plan, Relation& relation, Node::Operation operation) {
  relation.node = plan.add(std::move(operation), {relation.node});
}

ColumnId define(Plan& plan, Relation& relation, const BoundPtr& value, const std::string& name) {
  if (value->is_column()) return value->column;
  if (relation.node->as<Compute>() == nullptr) extend(plan, relation, Compute{});
  const ColumnId id = plan.add_column({name, value->type});
  relation.node->as<Compute>()->definitions.push_back({id, value});
  return id;
}

std::vector<ColumnId> define_all(Plan& plan, Relation& relation, std::span<const BoundPtr> values) {
  std::vector<ColumnId> ids;
  ids.reserve(values.size());
  for (const BoundPtr& value : values) ids.push_back(define(plan, relation, value, value->name));
  return ids;
}

void store_relation(Plan& plan, Relation& relation, std::span<const ColumnId> also_used) {
  std::vector<ColumnId> ids = relation.scope.ids;
  ids.insert(ids.end(), also_used.begin(), also_used.end());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  // The reader can reuse the column ids, since their definitions move to a separate tree.
  Scan reader{.shared = plan.share(relation.node)};
  for (const ColumnId id : ids) reader.columns.push_back({id, id});
  relation.node = plan.add(std::move(reader));
}

Duplicate duplicate(Plan& plan, Relation& relation, std::span<const ColumnId> also_used) {
  if (!relation.is_dependent && !is_cheap_to_repeat(relation.node))
    store_relation(plan, relation, also_used);
  Duplicate copy{relation, {}};
  copy.relation.node = clone_tree(plan, *relation.node, copy.ids);
  for (ColumnId& id : copy.relation.scope.ids) id = copy.ids.at(id);
  return copy;
}

}  // namespace frazil

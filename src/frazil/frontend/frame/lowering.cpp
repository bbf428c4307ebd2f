#include "frazil/frontend/frame/lowering.h"
#include "frazil/function/overflow.h"

namespace frazil {
namespace {

// Each round reads the whole input again, so deeper nests of reductions go to a Window.
constexpr size_t kMaxRounds = 8;

using Replacements = std::unordered_map<const Bound*, BoundPtr>;

void substitute(const Replacements& replacements, std::span<BoundPtr> expressions) {
  for (BoundPtr& expression : expressions) {
    expression = replace_nodes(expression, [&](const BoundPtr& node) {
      const auto found = replacements.find(node.get());
      return found == replacements.end() ? nullptr : found->second;
    });
  }
}

void intern_all(std::span<BoundPtr> expressions) {
  Interner interner;
  for (BoundPtr& expression : expressions) expression = interner.intern(expression);
}

bool keeps_length(const BoundPtr& node) { return node->length != ResultLength::Changed; }

// A reduction whose arguments have a value for each row.
bool reduces_rows(const Bound& node) {
  const auto is_per_row = [](const BoundPtr& value) { return value->length == ResultLength::Same; };
  return node.as<Reduction>() != nullptr && std::ranges::all_of(node.arguments, keeps_length) &&
         (node.arguments.empty() || std::ranges::any_of(node.arguments, is_per_row));
}

bool is_streaming_reduction(const BoundPtr& node) {
  return reduces_rows(*node) && std::ranges::all_of(node->arguments, &Bound::elementwise);
}

// The outermost parts of scalar expressions that are not elementwise calls.
std::vector<BoundPtr> group_values(std::span<const BoundPtr> expressions) {
  std::vector<BoundPtr> parts;
  for_each_node(expressions, [&](const BoundPtr& node) {
    if (node->elementwise) return false;
    if (node->as<Elementwise>() == nullptr) parts.push_back(node);
    return node->as<Elementwise>() != nullptr;
  });
  return parts;
}

std::span<const BoundPtr> partition_keys(const Bound& window) {
  const auto order_keys =
      static_cast<size_t>(window.declared_options().get<int64_t>("order_by_count"));
  return std::span(window.arguments).subspan(1, window.arguments.size() - 1 - order_keys);
}

bool is_grouped_reduction(const Bound& window) {
  const BoundPtr& inner = window.arguments[0];
  return partition_keys(window).size() + 1 == window.arguments.size() &&
         inner->length == ResultLength::One &&
         std::ranges::all_of(group_values({&inner, 1}), is_streaming_reduction);
}

bool sort_alike(const Bound& left, const Bound& right) {
  return left.kind == Bound::Kind::Window && right.kind == Bound::Kind::Window &&
         left.options == right.options &&
         std::ranges::equal(std::span(left.arguments).subspan(1),
                            std::span(right.arguments).subspan(1));
}

// What one round turns into operators. Parts are grouped by their keys.
struct Round {
  struct Group {
    std::vector<BoundPtr> keys;
    bool joins;  // As an Aggregate and a Join, rather than a Window.
    std::vector<BoundPtr> parts;
  };

  void add(std::span<const BoundPtr> keys, bool joins, const BoundPtr& part) {
    const auto same = std::ranges::find_if(groups, [&](const Group& group) {
      return group.joins == joins && std::ranges::equal(group.keys, keys);
    });
    if (same == groups.end()) return groups.push_back({{keys.begin(), keys.end()}, joins, {part}});
    if (part->kind != Bound::Kind::Window) return same->parts.push_back(part);
    // Windows in the same order go side by side, where they share one sort.
    const auto alike =
        std::find_if(same->parts.rbegin(), same->parts.rend(),
                     [&](const BoundPtr& other) { return sort_alike(*other, *part); });
    same->parts.insert(alike == same->parts.rend() ? same->parts.end() : alike.base(), part);
  }

  // Says whether the node's arguments need operators first.
  bool visit(const BoundPtr& node) {
    if (node->elementwise) return false;
    if (node->as<Elementwise>() != nullptr && keeps_length(node)) return true;
    const bool summarises_rows = node->length == ResultLength::One &&
                                 std::ranges::all_of(node->arguments, &Bound::elementwise);
    if (!is_last && summarises_rows) {
      add({}, /*joins=*/true, node);
    } else if (!is_last && reduces_rows(*node)) {
      return true;
    } else if (node->kind == Bound::Kind::Window && keeps_length(node) &&
               !partition_keys(*node).empty() && can_partition(*node)) {
      add(partition_keys(*node), is_grouped_reduction(*node), node);
    } else {
      add({}, /*joins=*/false, node);
    }
    return false;
  }

  static bool can_partition(const Bound& window) {
    return std::ranges::all_of(std::span(window.arguments).subspan(1), &Bound::elementwise);
  }

  bool is_last;
  std::vector<Group> groups;
};

class Lowering {
 public:
  Lowering(Plan& plan, Relation& relation, std::span<const BoundPtr> expressions)
      : plan_(plan), frame_(relation), used_(columns_of(expressions)) {}

  void lower(const Round::Group& group) {
    const std::vector<ColumnId> keys = define_all(plan_, frame_, group.keys);
    used_.insert(used_.end(), keys.begin(), keys.end());
    group.joins ? join_aggregate(keys, group.parts) : add_window(keys, group.parts);
  }

  const Replacements& replacements() const { return replacements_; }

 private:
  void replace(const BoundPtr& part, ColumnId id) {
    replacements_.emplace(part.get(), plan_.column(id));
    used_.push_back(id);
  }

  void join_aggregate(const std::vector<ColumnId>& keys, std::span<const BoundPtr> parts) {
    Duplicate copy = duplicate(plan_, frame_, used_);
    Join join{.kind = JoinKind::Left, .left_keys = keys, .nulls_equal = true, .keeps_order = true};
    for (const ColumnId key : keys) join.right_keys.push_back(copy.ids.at(key));
    std::vector<BoundPtr> values;
    for (const BoundPtr& part : parts) {
      values.push_back(rename_columns(keys.empty() ? part : part->arguments[0], copy.ids));
    }
    aggregate(plan_, copy.relation, join.right_keys, values);
    const std::vector<ColumnId> ids = define_all(plan_, copy.relation, values);
    for (size_t i = 0; i < parts.size(); ++i) replace(parts[i], ids[i]);
    frame_.node = plan_.add(std::move(join), {frame_.node, copy.relation.node});
  }

  void add_window(const std::vector<ColumnId>& keys, std::span<const BoundPtr> parts) {
    Window window{keys, {}};
    for (const BoundPtr& part : parts) {
      std::vector<BoundPtr> arguments = part->arguments;
      for (size_t i = 0; i < keys.size(); ++i) arguments[1 + i] = plan_.column(keys[i]);
      const ColumnId id = plan_.add_column({part->name, part->type});
      window.definitions.push_back({id, with_arguments(part, std::move(arguments))});
      replace(part, id);
    }
    extend(plan_, frame_, std::move(window));
  }

  Plan& plan_;
  Relation& frame_;
  std::vector<ColumnId> used_;
  Replacements replacements_;
};

// With one group, what the reductions read can be worked out beforehand, as in a `select`:
//   (x - x.mean()).abs().sum()
void make_arguments_elementwise(Plan& plan, Relation& relation, std::span<BoundPtr> expressions) {
  const std::vector<BoundPtr> parts = group_values(expressions);
  const auto can_stream = [](const BoundPtr& part) { return reduces_rows(*part); };
  if (std::ranges::all_of(parts, is_streaming_reduction) ||
      !std::ranges::all_of(parts, can_stream)) {
    return;
  }
  std::vector<BoundPtr> arguments;
  for (const BoundPtr& part : parts) {
    arguments.insert(arguments.end(), part->arguments.begin(), part->arguments.end());
  }
  make_elementwise(plan, relation, arguments);
  Replacements replacements;
  auto next = arguments.begin();
  for (const BoundPtr& part : parts) {
    const auto first = std::exchange(next, next + std::ssize(part->arguments));
    replacements.emplace(part.get(), with_arguments(part, {first, next}));
  }
  substitute(replacements, expressions);
}

// Several counts then share one count of rows, and cost nothing more for a column without nulls:
//   x.count()   ->   len() - x.null_count()
void count_by_nulls(std::span<BoundPtr> expressions) {
  intern_all(expressions);
  Replacements replacements;
  size_t counts = 0;
  for (const BoundPtr& part : group_values(expressions)) {
    counts += part->is_call(FunctionId::Len) ? 1 : 0;
    if (!part->is_call(FunctionId::Count) || !is_streaming_reduction(part)) continue;
    replacements.emplace(
        part.get(),
        bind_call("sub", {bind_call("len", {}), bind_call("null_count", part->arguments)},
                  unchecked()));
  }
  if (counts + replacements.size() > 1) substitute(replacements, expressions);
}

}  // namespace

void make_elementwise(Plan& plan, Relation& relation, std::span<BoundPtr> expressions) {
  for (size_t number = 1; !std::ranges::all_of(expressions, &Bound::elementwise); ++number) {
    intern_all(expressions);
    Round round{number >= kMaxRounds, {}};
    for_each_node(expressions, [&](const BoundPtr& node) { return round.visit(node); });
    // Joins go first, while their input may still be cheap to read twice.
    std::ranges::stable_partition(round.groups, &Round::Group::joins);
    Lowering lowering(plan, relation, expressions);
    for (const Round::Group& group : round.groups) lowering.lower(group);
    substitute(lowering.replacements(), expressions);
  }
}

BoundPtr with_single_values_as_literals(const BoundPtr& value) {
  if (keeps_length(value)) return value;
  return replace_nodes(value, [](const BoundPtr& node) -> BoundPtr {
    if (node->kind == Bound::Kind::Series && node->values.size() == 1)
      return bound_literal(Scalar::at(node->values, 0));
    return node->as<Elementwise>() != nullptr ? nullptr : node;
  });
}

bool is_shapeless(const Relation& relation) {
  const auto* scan = relation.node->as<Scan>();
  return relation.scope.ids.empty() && scan != nullptr && scan->dataset &&
         scan->dataset->morsel_count() == 0;
}

BoundPtr rearrange_rows(Plan& plan, Relation& relation, const BoundPtr& value) {
  std::vector<const Bound*> calls;
  BoundPtr values = value;
  const auto explodes_lists = [](const Bound& call) {
    const TypeId type =
        call.is_call(FunctionId::Explode) ? call.arguments[0]->type.id() : TypeId::Null;
    return type == TypeId::List || type == TypeId::Array;
  };
  while (values->is_call(FunctionId::Sort) || values->is_call(FunctionId::Unique) ||
         explodes_lists(*values)) {
    calls.push_back(values.get());
    values = BoundPtr(values->arguments[0]);
  }
  const bool filters = values->is_call(FunctionId::Filter) && keeps_length(values->arguments[1]);
  std::vector<BoundPtr> parts = filters ? values->arguments : std::vector{values};
  if (parts[0]->length != ResultLength::Same || (calls.empty() && !filters)) return value;
  make_elementwise(plan, relation, parts);
  ColumnId id = define(plan, relation, parts[0], parts[0]->name);
  if (filters) extend(plan, relation, Filter{{parts[1]}});
  for (size_t i = calls.size(); i-- > 0;) {
    const DeclaredOptions options = calls[i]->declared_options();
    if (calls[i]->is_call(FunctionId::Explode)) {
      const ColumnId list =
          std::exchange(id, plan.add_column({plan.field(id).name, calls[i]->type}));
      extend(
          plan, relation,
          Explode{
              {list}, {id}, options.get<bool>("empty_as_null"), options.get<bool>("keep_nulls")});
      continue;
    }
    if (calls[i]->is_call(FunctionId::Sort)) {
      extend(plan, relation,
             Sort{{id}, {{options.get<bool>("descending"), options.get<bool>("nulls_last")}}});
      continue;
    }
    BoundPtr kept = plan.column(id);
    const bool picks = has_distinct_equals(kept->type);
    if (picks) kept = bind_call("first", {kept});
    aggregate(plan, relation, {id}, {&kept, picks ? 1U : 0U},
              options.get_if_declared<bool>("maintain_order"));
    id = kept->column;
  }
  return plan.column(id);
}

void aggregate(Plan& plan, Relation& relation, std::vector<ColumnId> keys,
               std::span<BoundPtr> expressions, bool maintain_order) {
  if (keys.empty()) make_arguments_elementwise(plan, relation, expressions);
  count_by_nulls(expressions);
  intern_all(expressions);
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  Aggregate operation{std::move(keys), {}, maintain_order};
  Replacements replacements;
  for (const BoundPtr& part : group_values(expressions)) {
    const ColumnId id = plan.add_column({part->name, part->type});
    operation.definitions.push_back({id, part});
    replacements.emplace(part.get(), plan.column(id));
  }
  substitute(replacements, expressions);
  extend(plan, relation, std::move(operation));
}

}  // namespace frazil

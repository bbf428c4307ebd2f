#include "frazil/expr/bound.h"

#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/base/hash.h"
#include "frazil/base/tree.h"
#include "frazil/column/gather.h"

namespace frazil {
namespace {

// Each level of `over` is evaluated by a recursive call.
constexpr size_t kMaxWindowDepth = 64;

ResultLength combined_length(std::span<const BoundPtr> arguments) {
  ResultLength length = ResultLength::One;
  for (const BoundPtr& argument : arguments) {
    if (argument->length == ResultLength::Changed) return ResultLength::Changed;
    if (argument->length == ResultLength::Same) length = ResultLength::Same;
  }
  return length;
}

ResultLength length_of(const Bound& node) {
  if (node.kind == Bound::Kind::Window) {
    const bool explodes = node.declared_options().get<std::string>("mapping_strategy") == "explode";
    return explodes ? ResultLength::Changed : ResultLength::Same;
  }
  if (node.as<Reduction>() != nullptr) return ResultLength::One;
  if (const auto* whole = node.as<WholeSegment>()) {
    const bool follows_first = whole->length == ResultLength::Same && !node.arguments.empty();
    return follows_first ? node.arguments[0]->length : whole->length;
  }
  return combined_length(node.arguments);
}

bool holds_callback(const Options& options) {
  return std::ranges::any_of(options, [](const Options::Entry& entry) {
    return std::holds_alternative<std::shared_ptr<const Callback>>(entry.second.value());
  });
}

// For nodes whose arguments are interned already.
bool same_node(const Bound& left, const Bound& right) {
  if (left.kind != right.kind || left.type != right.type) return false;
  switch (left.kind) {
    case Bound::Kind::Column: return left.column == right.column;
    case Bound::Kind::Literal: return Scalar::at(left.values, 0) == Scalar::at(right.values, 0);
    case Bound::Kind::Series: return left.values.is(right.values);
    default:
      return left.name == right.name && left.arguments == right.arguments &&
             left.options == right.options;
  }
}

}  // namespace

Bound::~Bound() { release_children(arguments); }

BoundPtr bound_column(ColumnId id, const Field& field) {
  auto node = std::make_shared<Bound>();
  node->kind = Bound::Kind::Column;
  node->type = field.type;
  node->name = field.name;
  node->column = id;
  node->hash = hash_word(id);
  return node;
}

BoundPtr bound_literal(const Scalar& value) {
  auto node = std::make_shared<Bound>();
  node->kind = Bound::Kind::Literal;
  node->type = value.type();
  node->values = value.column();
  node->length = ResultLength::One;
  node->hash = Option(value.column()).hash();
  return node;
}

BoundPtr bound_series(const Column& values) {
  auto node = std::make_shared<Bound>();
  node->kind = Bound::Kind::Series;
  node->type = values.type();
  node->values = flatten(values);
  node->length = ResultLength::Changed;
  node->elementwise = false;
  node->reads_order = true;  // Its rows pair up with the frame's by position.
  node->hash = hash_word(values.size());
  return node;
}

BoundPtr complete(std::shared_ptr<Bound> node) {
  const bool is_window = node->kind == Bound::Kind::Window;
  node->length = length_of(*node);
  node->elementwise = node->as<Elementwise>() != nullptr;
  node->fallible = !is_window && node->implementation->fallible;
  node->reads_order =
      is_window ? node->length == ResultLength::Changed : node->implementation->reads_order;
  node->has_callback = holds_callback(node->options);
  node->window_depth = 0;
  node->hash = hash_combine(hash_bytes(node->name), node->options.hash());
  for (const BoundPtr& argument : node->arguments) {
    node->elementwise = node->elementwise && argument->elementwise;
    node->fallible = node->fallible || argument->fallible;
    node->reads_order = node->reads_order || argument->reads_order;
    node->has_callback = node->has_callback || argument->has_callback;
    node->window_depth = std::max(node->window_depth, argument->window_depth);
    node->hash = hash_combine(node->hash, argument->hash);
  }
  if (is_window && ++node->window_depth > kMaxWindowDepth) {
    fail<InvalidOperationError>("`over` can be nested at most {} deep", kMaxWindowDepth);
  }
  return node;
}

BoundPtr with_arguments(const BoundPtr& node, std::vector<BoundPtr> arguments) {
  if (arguments == node->arguments) return node;
  auto copy = std::make_shared<Bound>(*node);
  copy->arguments = std::move(arguments);
  return complete(std::move(copy));
}

void for_each_node(std::span<const BoundPtr> roots,
                   const std::function<bool(const BoundPtr&)>& visit) {
  std::vector<const BoundPtr*> pending;
  std::unordered_set<const Bound*> seen;
  const auto push = [&](std::span<const BoundPtr> nodes) {
    for (size_t i = nodes.size(); i-- > 0;) pending.push_back(&nodes[i]);
  };
  push(roots);
  while (!pending.empty()) {
    const BoundPtr& node = *pending.back();
    pending.pop_back();
    if (node.use_count() > 1 && !seen.insert(node.get()).second) continue;
    if (visit(node)) push(node->arguments);
  }
}

std::vector<ColumnId> columns_of(std::span<const BoundPtr> roots) {
  std::vector<ColumnId> ids;
  for_each_node(roots, [&](const BoundPtr& node) {
    if (node->is_column()) ids.push_back(node->column);
    return true;
  });
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

BoundPtr replace_nodes(const BoundPtr& root,
                       const std::function<BoundPtr(const BoundPtr&)>& replacement) {
  BoundPtr found;  // A replaced node has no children, so it is visited at once.
  return fold_tree<BoundPtr>(
      root,
      [&](const BoundPtr& node) {
        found = replacement(node);
        return found ? std::span<const BoundPtr>() : bound_arguments(node);
      },
      [&](const BoundPtr& node, std::vector<BoundPtr> arguments) {
        return found ? std::exchange(found, nullptr) : with_arguments(node, std::move(arguments));
      });
}

BoundPtr rename_columns(const BoundPtr& root, const ColumnMap& renamed) {
  return replace_nodes(root, [&](const BoundPtr& node) -> BoundPtr {
    const auto found = node->is_column() ? renamed.find(node->column) : renamed.end();
    return found == renamed.end() ? nullptr : bound_column(found->second, {node->name, node->type});
  });
}

std::vector<BoundPtr> split_chain(const BoundPtr& root, FunctionId connective) {
  std::vector<BoundPtr> operands;
  for_each_node({&root, 1}, [&](const BoundPtr& node) {
    const bool is_link = node->is_call(connective) && node->type == Boolean &&
                         node->arguments[0]->type == Boolean && node->arguments[1]->type == Boolean;
    if (!is_link) operands.push_back(node);
    return is_link;
  });
  return operands;
}

std::string to_string(const BoundPtr& root) {
  return fold_tree<std::string>(
      root, bound_arguments, [](const BoundPtr& node, const std::vector<std::string>& arguments) {
        if (node->is_column()) return fmt::format("col(\"{}\")", node->name);
        if (node->values) return Option(node->values).to_string();
        return describe_call(node->name, arguments, node->options);
      });
}

void blame(Error& error, const Bound& call, std::string value) {
  const ExprPtr& written = call.implementation->part_of;
  ErrorContext context{
      .expression = written ? to_string(written) : to_string(std::make_shared<const Bound>(call)),
      .value = std::move(value)};
  for_each_node(call.arguments, [&](const BoundPtr& node) {
    if (node->is_column() && context.column.empty()) context.column = node->name;
    return context.column.empty();
  });
  error.explain(std::move(context));
  if (call.implementation->location.file) error.place(call.implementation->location);
}

BoundPtr Interner::intern(const BoundPtr& root) {
  roots_.push_back(root);
  const auto visit = [&](const BoundPtr& node, std::vector<BoundPtr> arguments) {
    BoundPtr candidate = with_arguments(node, std::move(arguments));
    for (auto [known, end] = by_hash_.equal_range(candidate->hash); known != end; ++known) {
      if (same_node(*known->second, *candidate)) return known->second;
    }
    by_hash_.emplace(candidate->hash, candidate);
    return candidate;
  };
  return fold_tree<BoundPtr>(root, bound_arguments, visit, seen_);
}

}  // namespace frazil

#include "frazil/syntax/rewriting.h"

#include <unordered_set>

#include "frazil/base/tree.h"
#include "frazil/syntax/selector.h"

namespace frazil {

ExprPtr substitute(const ExprPtr& root, const std::function<ExprPtr(const ExprPtr&)>& replacement) {
  ExprPtr found;  // A replaced node has no children, so it is visited at once.
  return fold_tree<ExprPtr>(
      root,
      [&](const ExprPtr& node) {
        found = replacement(node);
        return found ? std::span<const ExprPtr>() : arguments_of(node);
      },
      [&](const ExprPtr& node, std::vector<ExprPtr> arguments) {
        if (found) return std::exchange(found, nullptr);
        if (arguments == node->arguments) return node;
        return make_expr(node->name, std::move(arguments), node->options);
      });
}

namespace {

// Replaces each column that is read as a value.
ExprPtr substitute_columns(const ExprPtr& root,
                           const std::function<ExprPtr(const std::string&)>& replacement) {
  return substitute(root, [&](const ExprPtr& node) -> ExprPtr {
    // The arguments of a selector of columns are no values.
    if (node->name == "selector" && !is_typed_selector(*node)) return node;
    return node->name == "col" ? replacement(node->options.get<std::string>("name")) : nullptr;
  });
}

}  // namespace

std::vector<std::string> root_names(const ExprPtr& root) {
  std::vector<std::string> names;
  std::unordered_set<std::string> seen;
  substitute_columns(root, [&](const std::string& name) {
    if (seen.insert(name).second) names.push_back(name);
    return nullptr;
  });
  return names;
}

ExprPtr make_list_call(std::string name, const ExprPtr& lists, const ExprPtr& inner) {
  std::vector<ExprPtr> arguments = {lists};
  const ExprPtr closed = substitute_columns(inner, [&](const std::string& column) -> ExprPtr {
    if (column.empty()) return nullptr;
    arguments.push_back(make_column(column));
    return make_argument(arguments.size() - 1);
  });
  return make_expr(std::move(name), std::move(arguments), {{"expr", closed}});
}

ExprPtr make_fields(const ExprPtr& structs, const ExprPtr& selector) {
  if (selector->name == "col") return make_expr("struct.field", {structs}, selector->options);
  return make_expr("selector", {structs}, {{"kind", "fields"}, {"fields", selector}});
}

ExprPtr make_struct_call(std::string name, const ExprPtr& structs,
                         std::span<const ExprPtr> fields) {
  std::vector<ExprPtr> arguments = {structs};
  for (const ExprPtr& field : fields) {
    arguments.push_back(substitute(field, [&](const ExprPtr& node) -> ExprPtr {
      return node->name == "field" ? make_fields(structs, node->options.get<ExprPtr>("fields"))
                                   : nullptr;
    }));
  }
  return make_expr(std::move(name), std::move(arguments));
}

ExprPtr make_rolling(const ExprPtr& inner, const ExprPtr& index, const Options& options) {
  return make_expr("rolling", {inner, index}, options);
}

}  // namespace frazil

#include "frazil/api/expr_meta.h"

#include <algorithm>

#include "frazil/base/tree.h"
#include "frazil/function/registry.h"
#include "frazil/syntax/rewriting.h"

namespace frazil {
namespace {

bool only_renames(const ExprNode& node) {
  return node.name == "alias" || (node.name.starts_with("name.") && !node.name.ends_with("_fields"));
}

const ExprNode& under_aliases(const ExprPtr& root, bool allow_aliasing) {
  const ExprNode* node = root.get();
  while (allow_aliasing && only_renames(*node)) node = node->arguments[0].get();
  return *node;
}

// Whether `test` holds for any node that the root's selectors do not hide.
bool has_node(const ExprPtr& root, const std::function<bool(const ExprNode&)>& test) {
  return fold_tree<bool>(root, arguments_of, [&](const ExprPtr& node, const std::vector<bool>& below) {
    return test(*node) || std::ranges::count(below, true) > 0;
  });
}

using Name = std::optional<std::string>;

Name result_name(const ExprPtr& node, const std::vector<Name>& arguments) {
  const Options& options = node->options;
  if (node->name == "selector") return std::nullopt;
  for (const char* named : {"col", "alias", "series", "struct.field"}) {
    if (node->name == named && options.has("name")) return options.get<std::string>("name");
  }
  if (node->name == "date" || node->name == "time") return node->name;
  if (arguments.empty()) return node->name == "len" ? "len" : "literal";
  if (node->name == "when") return arguments[1];
  if (node->name == "alias" && options.has("keep")) {
    const std::vector<std::string> roots = root_names(node);
    return roots.empty() ? arguments[0] : roots[0];
  }
  if (!arguments[0] || !only_renames(*node)) return arguments[0];
  if (node->name != "alias") {
    return Registry::instance().bind(node->name, {{Argument{Null, *arguments[0]}}}, options).name;
  }
  return options.get<std::string>("prefix", "") + *arguments[0] + options.get<std::string>("suffix", "");
}

}  // namespace

MetaExpr Expr::meta() const { return MetaExpr(*this); }

bool MetaExpr::eq(const Expr& other) const { return same_expression(self().node(), other.node()); }
bool MetaExpr::has_multiple_outputs() const { return self().node()->has_selector; }
bool MetaExpr::is_column() const { return self().node()->name == "col"; }

bool MetaExpr::is_column_selection(bool allow_aliasing) const {
  const ExprNode& node = under_aliases(self().node(), allow_aliasing);
  return node.name == "col" || (node.name == "selector" && node.arguments.size() != 1);
}

bool MetaExpr::is_literal(bool allow_aliasing) const {
  const ExprNode* node = &under_aliases(self().node(), allow_aliasing);
  if (node->name == "cast") node = node->arguments[0].get();
  const auto is_value = [](const ExprPtr& part) { return part->name == "lit"; };
  return node->name == "lit" || node->name == "series" ||
         (node->name == "datetime" && std::ranges::all_of(node->arguments, is_value));
}

bool MetaExpr::is_regex_projection() const {
  return has_node(self().node(), [](const ExprNode& node) {
    return node.name == "selector" &&
           std::ranges::any_of(node.options.list<std::string>("names"), [](const std::string& name) {
             return name.starts_with('^') && name.ends_with('$');
           });
  });
}

std::optional<std::string> MetaExpr::output_name() const {
  return fold_tree<Name>(self().node(), arguments_of, result_name);
}

std::vector<std::string> MetaExpr::root_names() const { return frazil::root_names(self().node()); }

std::vector<Expr> MetaExpr::pop() const {
  const std::vector<ExprPtr>& arguments = self().node()->arguments;
  return std::vector<Expr>(arguments.rbegin(), arguments.rend());
}

Expr MetaExpr::undo_aliases() const {
  return Expr(fold_tree<ExprPtr>(self().node(), arguments_of, [](const ExprPtr& node, std::vector<ExprPtr> arguments) {
    return only_renames(*node) ? arguments[0] : make_expr(node->name, std::move(arguments), node->options);
  }));
}

// One line for each call, under which its arguments are indented. Long trees are cut short.
std::string MetaExpr::tree_format() const {
  constexpr size_t kMostLines = 1'000;
  std::string text;
  std::vector<std::pair<ExprPtr, size_t>> pending = {{self().node(), 0}};
  for (size_t line = 0; !pending.empty(); ++line) {
    if (line == kMostLines) return text + "...\n";
    const auto [node, depth] = pending.back();
    pending.pop_back();
    text.append(2 * depth, ' ');
    text += node->arguments.empty() ? to_string(node) : describe_call(node->name, {}, node->options);
    text += '\n';
    for (size_t i = node->arguments.size(); i-- > 0;) pending.emplace_back(node->arguments[i], depth + 1);
  }
  return text;
}

}  // namespace frazil

#include "frazil/api/expr_meta.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/display/terminal_text.h"
#include "frazil/expr/binder.h"
#include "frazil/function/registry.h"
#include "frazil/syntax/rewriting.h"

namespace frazil {
namespace {

bool only_renames(const ExprNode& node) {
  return node.name == "alias" ||
         (node.name.starts_with("name.") && !node.name.ends_with("_fields"));
}

const ExprNode& under_aliases(const ExprPtr& root, bool allow_aliasing) {
  const ExprNode* node = root.get();
  while (allow_aliasing && only_renames(*node)) node = node->arguments[0].get();
  return *node;
}

bool has_node(const ExprPtr& root, const std::function<bool(const ExprNode&)>& test) {
  return fold_tree<bool>(root, arguments_of,
                         [&](const ExprPtr& node, const std::vector<bool>& below) {
                           return test(*node) || std::ranges::count(below, true) > 0;
                         });
}

using Name = std::optional<std::string>;

Name result_name(const ExprPtr& node, const std::vector<Name>& arguments) {
  const Options& options = node->options;
  if (node->name == "selector") {
    const auto names = options.list<std::string>("names");
    return options.has("exact") && names.size() == 1 ? Name(names[0]) : std::nullopt;
  }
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
  return options.get<std::string>("prefix", "") + *arguments[0] +
         options.get<std::string>("suffix", "");
}

std::string label_of(const ExprPtr& node) {
  return node->arguments.empty() ? to_string(node) : describe_call(node->name, {}, node->options);
}

BoundPtr bound_in(const ExprPtr& expression, const Schema& schema) {
  Scope scope;
  for (ColumnId id = 0; id < schema.size(); ++id) scope.add(schema[id], id);
  const std::vector<Named> bound = bind_expressions({&expression, 1}, scope);
  if (bound.empty()) fail<ComputeError>("{} gives no column", to_string(expression));
  return bound[0].value;
}

BoundPtr bound_somehow(const ExprPtr& expression, const std::optional<Schema>& schema) {
  if (schema) return bound_in(expression, *schema);
  for (const DataType& type :
       {Int64, String, Boolean, Datetime(), Duration(), List(Int64), List(String)}) {
    Schema guessed;
    for (const std::string& name : root_names(expression)) guessed.add({name, type});
    if (guessed.size() == 0) guessed.add({"", type});
    try {
      return bound_in(expression, guessed);
    } catch (const Error&) {
      continue;
    }
  }
  fail<ComputeError>("only a schema can tell the length of {}", to_string(expression));
}

// Whether `test` holds for every node above the single values.
bool holds_for_rows(const BoundPtr& root, const std::function<bool(const Bound&)>& test) {
  bool holds = true;
  for_each_node({&root, 1}, [&](const BoundPtr& node) {
    if (node->length == ResultLength::One) return false;
    holds = holds && test(*node);
    return true;
  });
  return holds;
}

}  // namespace

bool MetaExpr::is_scalar(const std::optional<Schema>& schema) const {
  return bound_somehow(self().node(), schema)->length == ResultLength::One;
}

bool MetaExpr::is_length_preserving(const std::optional<Schema>& schema) const {
  return bound_somehow(self().node(), schema)->length == ResultLength::Same;
}

bool MetaExpr::is_known_length(const std::optional<Schema>& schema) const {
  return holds_for_rows(bound_somehow(self().node(), schema), [](const Bound& node) {
    const auto* whole = node.as<WholeSegment>();
    return whole == nullptr || whole->length == ResultLength::Same ||
           (node.is_call(FunctionId::Explode) && node.arguments[0]->length == ResultLength::One);
  });
}

bool MetaExpr::is_row_separable(const std::optional<Schema>& schema) const {
  const BoundPtr root = bound_somehow(self().node(), schema);
  const auto is_elementwise = [](const BoundPtr& node) { return node->elementwise; };

  return root->elementwise ||
         (root->has(kRowSeparable) && std::ranges::all_of(root->arguments, is_elementwise));
}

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
    return node.name == "selector" && !node.options.has("exact") &&
           std::ranges::any_of(node.options.list<std::string>("names"),
                               [](const std::string& name) {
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
  return Expr(fold_tree<ExprPtr>(
      self().node(), arguments_of, [](const ExprPtr& node, std::vector<ExprPtr> arguments) {
        return only_renames(*node) ? arguments[0]
                                   : make_expr(node->name, std::move(arguments), node->options);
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
    text += escape_controls(label_of(node), Newlines::KeepWithTabs);
    text += '\n';
    for (size_t i = node->arguments.size(); i-- > 0;)
      pending.emplace_back(node->arguments[i], depth + 1);
  }
  return text;
}

}  // namespace frazil

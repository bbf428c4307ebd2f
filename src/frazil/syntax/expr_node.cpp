#include "frazil/syntax/expr_node.h"

#include <map>
#include <set>

#include "frazil/base/check.h"
#include "frazil/base/hash.h"
#include "frazil/base/tree.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

// Keeps the text of a huge expression readable, and its cost linear.
constexpr size_t kMaxDescription = 600;
// Expressions within options are worked through by recursion. A cast may need one for each level.
constexpr uint32_t kMaxInnerDepth = 2 * kMaxTypeDepth;

uint32_t inner_depth_of(const Option& option) {
  if (const auto* inner = std::get_if<ExprPtr>(&option.value())) return (*inner)->inner_depth + 1;
  uint32_t depth = 0;
  if (const auto* items = std::get_if<Option::List>(&option.value())) {
    for (const Option& item : *items) depth = std::max(depth, inner_depth_of(item));
  }
  return depth;
}

const std::map<std::string_view, std::string_view>& operator_symbols() {
  static const std::map<std::string_view, std::string_view> symbols = {
      {"add", "+"}, {"sub", "-"}, {"mul", "*"}, {"truediv", "/"}, {"floordiv", "//"},
      {"mod", "%"}, {"eq", "=="}, {"ne", "!="}, {"lt", "<"},      {"le", "<="},
      {"gt", ">"},  {"ge", ">="}, {"and", "&"}, {"or", "|"},      {"xor", "^"}};
  return symbols;
}

std::string shortened(std::string text) {
  if (text.size() <= kMaxDescription) return text;
  size_t cut = kMaxDescription;
  while (!starts_code_point(text[cut])) --cut;
  return text.substr(0, cut) + "...";
}

// The registry checks a function's arguments when it is bound, but these nodes are looked into
// before that, and a stored plan may hold anything.
void require_shape(std::string_view name, size_t arguments, const Options& options) {
  bool is_sound = true;
  if (name == "lit") {
    is_sound = options.get<Column>("value").size() == 1;
  } else if (name == "alias" || name == "cast" || name.starts_with("name.")) {
    is_sound = arguments == 1;
  } else if (name == "when") {
    is_sound = arguments >= 2;
  } else if (name == "selector") {
    const auto kind = options.get<std::string>("kind");
    if (kind == "union" || kind == "intersection" || kind == "difference")
      is_sound = arguments == 2;
    if (kind == "fields" || kind == "piped") is_sound = arguments >= 1 || options.has("function");
  }
  if (!is_sound) fail<InvalidOperationError>("this `{}` expression is malformed", name);
}

}  // namespace

ExprNode::~ExprNode() { release_children(arguments); }

ExprPtr make_expr(std::string name, std::vector<ExprPtr> arguments, Options options) {
  require_shape(name, arguments.size(), options);
  auto node = std::make_shared<ExprNode>();
  node->hash = hash_combine(hash_bytes(name), options.hash());
  node->has_selector = name == "selector";
  for (const ExprPtr& argument : arguments) {
    node->hash = hash_combine(node->hash, argument->hash);
    node->depth = std::max(node->depth, argument->depth + 1);
    node->inner_depth = std::max(node->inner_depth, argument->inner_depth);
    node->has_selector = node->has_selector || argument->has_selector;
  }
  for (const auto& [key, option] : options) {
    node->inner_depth = std::max(node->inner_depth, inner_depth_of(option));
  }
  if (node->inner_depth > kMaxInnerDepth) {
    fail<InvalidOperationError>("`{}` can be nested at most {} deep", name, kMaxInnerDepth);
  }
  if (node->depth > kMaxExpressionDepth) {
    fail<InvalidOperationError>("expressions can be nested at most {} deep", kMaxExpressionDepth);
  }
  node->name = std::move(name);
  node->arguments = std::move(arguments);
  node->options = std::move(options);
  return node;
}

ExprPtr make_column(std::string name) { return make_expr("col", {}, {{"name", std::move(name)}}); }

ExprPtr make_literal(const Scalar& value, bool untyped) {
  return make_expr("lit", {}, {{"value", value.column()}, {"untyped", untyped}});
}

ExprPtr make_argument(size_t index) { return make_expr("argument", {}, {{"index", index}}); }

bool same_expression(const ExprPtr& left, const ExprPtr& right) {
  using Pair = std::pair<const ExprNode*, const ExprNode*>;
  std::vector<Pair> pending = {{left.get(), right.get()}};
  std::set<Pair> seen;
  while (!pending.empty()) {
    const auto [a, b] = pending.back();
    pending.pop_back();
    if (a == b || !seen.emplace(a, b).second) continue;
    if (a->hash != b->hash || a->name != b->name || a->arguments.size() != b->arguments.size() ||
        a->options != b->options) {
      return false;
    }
    for (size_t i = 0; i < a->arguments.size(); ++i) {
      pending.emplace_back(a->arguments[i].get(), b->arguments[i].get());
    }
  }
  return true;
}

std::string describe_call(std::string_view name, std::span<const std::string> arguments,
                          const Options& options) {
  const auto symbol = operator_symbols().find(name);
  if (symbol != operator_symbols().end() && arguments.size() == 2) {
    return shortened(fmt::format("({} {} {})", arguments[0], symbol->second, arguments[1]));
  }
  const bool is_method = !arguments.empty() && name != "when";
  std::string rest;
  for (const std::string& argument : arguments.subspan(is_method ? 1 : 0)) {
    rest += (rest.empty() ? "" : ", ") + argument;
  }
  const std::string settings = options.to_string();
  rest += (rest.empty() || settings.empty() ? "" : ", ") + settings;
  return shortened(fmt::format("{}{}({})", is_method ? arguments[0] + "." : "", name, rest));
}

std::string to_string(const ExprPtr& expression) {
  return fold_tree<std::string>(
      expression, arguments_of, [](const ExprPtr& node, const std::vector<std::string>& arguments) {
        if (node->name == "col") {
          return fmt::format("col(\"{}\")", node->options.get<std::string>("name"));
        }
        if (node->name == "lit") return Option(node->options.get<Column>("value")).to_string();
        return describe_call(node->name, arguments, node->options);
      });
}

}  // namespace frazil

// Function calls, with the keywords that some take between their arguments and the clauses that
// aggregates and windows take after them.
#include "frazil/frontend/sql/parser.h"

namespace frazil::sql_frontend {
namespace {

using Kind = Expression::Kind;

// Elsewhere `x -> y` reads a field of JSON.
bool takes_lambda(std::string_view function) {
  return function.ends_with("transform") || function.ends_with("filter") ||
         function.ends_with("apply") || function.ends_with("reduce");
}

}  // namespace

// `receiver` is the first argument, in the form x.upper().
ExpressionPtr Parser::function_call(ExpressionPtr receiver) {
  const Identifier name = identifier();
  Expression node{Kind::Call, receiver ? receiver->span : name.span, ascii_lower(name.name)};
  expect("(");
  if (receiver) node.arguments.push_back(std::move(receiver));
  if (!node.arguments.empty() || !special_arguments(node)) call_arguments(node);
  expect(")");
  call_clauses(node);
  return finish(std::move(node));
}

// Says whether the function has a syntax of its own, and reads it if so.
bool Parser::special_arguments(Expression& node) {
  Expressions& arguments = node.arguments;
  const auto word_as_text = [&] {
    const Token& word = advance();
    return literal(word.span, word.value);
  };
  if (node.name == "cast" || node.name == "try_cast") {
    arguments = {expression()};
    expect("as");
    node.options.set("dtype", type());
  } else if (node.name == "extract" && is_at_any({"from", ","}, 1)) {
    node.name = "date_part";
    arguments = {word_as_text()};
    advance();
    arguments.push_back(expression());
  } else if (node.name == "position") {
    node.name = "strpos";
    const ExpressionPtr part = expression(Level::Pattern);
    if (accept(",")) {
      arguments = {part, expression()};
      return true;
    }
    expect("in");
    arguments = {expression(), part};
  } else if (node.name == "substring" || node.name == "substr" || node.name == "overlay") {
    arguments = {expression()};
    if (is_at("for")) arguments.push_back(literal(peek().span, 1));
    while (accept(",") || accept("placing") || accept("from") || accept("for"))
      arguments.push_back(expression());
  } else if (node.name == "normalize") {
    arguments = {expression()};
    if (accept(",")) arguments.push_back(word_as_text());
  } else if (node.name == "trim") {
    trim_arguments(node);
  } else {
    return false;
  }
  return true;
}

// TRIM([BOTH | LEADING | TRAILING] [characters] FROM text), or TRIM(text [, characters]).
void Parser::trim_arguments(Expression& node) {
  if (is_at_any({"both", "leading", "trailing"}) && !is_at_any({")", ","}, 1)) {
    const std::string& side = advance().key;
    node.name = side == "leading" ? "ltrim" : side == "trailing" ? "rtrim" : "trim";
  }
  if (!is_at("from")) node.arguments = expressions();
  if (accept("from")) node.arguments.insert(node.arguments.begin(), expression());
}

void Parser::call_arguments(Expression& node) {
  if (is_at(")")) return;
  if (is_at("*") && is_at(")", 1) && node.name == "count") {
    advance();
    return;
  }
  node.is_distinct = accept("distinct");
  if (is_at("all") && !is_at_any({")", ","}, 1)) advance();
  std::vector<std::string> names;
  list_of([&] {
    if (is_at_any({":=", "=>"}, 1)) {
      names.resize(node.arguments.size());
      names.push_back(identifier().name);
      advance();
    }
    const ExpressionPtr function =
        takes_lambda(node.name) && !node.arguments.empty() ? lambda() : nullptr;
    node.arguments.push_back(function ? function : expression());
  });
  if (!names.empty()) {
    names.resize(node.arguments.size());
    node.options.set("names", names);
  }
  if (accept("order", "by")) node.order_by = order_items();
  if (accept("limit")) node.limit = expression();
  if (!accept("respect", "nulls")) node.ignores_nulls = accept("ignore", "nulls");
}

// LAMBDA x, i: body, or x -> body, or (x, i) -> body. Null if none starts here.
ExpressionPtr Parser::lambda() {
  Expression node{Kind::Lambda, peek().span};
  if (is_at("lambda") && is_at_name(1)) {
    advance();
    list_of([&] { node.path.push_back(identifier().name); });
    expect(":");
  } else if (is_at("(") && is_at("->", closers_[at_] + 1 - at_)) {
    for (const Identifier& name : identifiers_in_parentheses()) node.path.push_back(name.name);
    expect("->");
  } else if (is_at("->", 1)) {
    node.path = {identifier().name};
    expect("->");
  } else {
    return nullptr;
  }
  node.arguments = {expression()};
  return finish(std::move(node));
}

void Parser::call_clauses(Expression& node) {
  if (accept("within", "group")) {
    node.is_within_group = true;
    expect("(");
    expect("order");
    expect("by");
    node.order_by = order_items();
    expect(")");
  }
  if (accept("filter", "(")) {
    accept("where");
    node.filter = expression();
    expect(")");
  }
  // In lag(abs(x) IGNORE NULLS), the words belong to the outer call.
  if (!is_at(")", 2) && !accept("respect", "nulls") && accept("ignore", "nulls"))
    node.ignores_nulls = true;
  if (!is_at("over") || (!is_at("(", 1) && !is_at_name(1))) return;
  advance();
  node.window = is_at("(")
                    ? window_spec()
                    : window_uses_.emplace_back(identifier(), std::make_shared<WindowSpec>()).spec;
}

std::shared_ptr<WindowSpec> Parser::window_spec() {
  const auto spec = std::make_shared<WindowSpec>();
  const auto is_at_frame = [&] { return is_at_any({"rows", "range", "groups"}); };
  expect("(");
  if (is_at_name() && !is_at("partition") && !is_at_frame())
    window_uses_.emplace_back(identifier(), spec);
  if (accept("partition", "by")) spec->partition_by = expressions();
  if (accept("order", "by")) spec->order_by = order_items();
  if (is_at_frame()) spec->frame = window_frame();
  expect(")");
  return spec;
}

WindowFrame Parser::window_frame() {
  using Unit = WindowFrame::Unit;
  using Edge = WindowFrame::Edge::Kind;
  const Token& unit = advance();
  WindowFrame frame{unit.key == "rows"    ? Unit::Rows
                    : unit.key == "range" ? Unit::Range
                                          : Unit::Groups};
  const bool has_end = accept("between");
  frame.start = frame_edge();
  if (has_end) {
    expect("and");
    frame.end = frame_edge();
  }
  if (frame.start.kind == Edge::Last || frame.end.kind == Edge::First ||
      frame.end.kind < frame.start.kind)
    fail_at(span_from(unit.span), "a window's frame cannot end before it starts");
  if (!accept("exclude") || accept("no", "others")) return frame;
  if (accept("current", "row")) {
    frame.exclusion = WindowFrame::Exclusion::CurrentRow;
  } else if (accept("group")) {
    frame.exclusion = WindowFrame::Exclusion::Group;
  } else if (accept("ties")) {
    frame.exclusion = WindowFrame::Exclusion::Ties;
  } else {
    refuse("CURRENT ROW, GROUP, TIES or NO OTHERS");
  }
  return frame;
}

WindowFrame::Edge Parser::frame_edge() {
  using Edge = WindowFrame::Edge::Kind;
  if (accept("current", "row")) return {Edge::Current};
  if (accept("unbounded", "preceding")) return {Edge::First};
  if (accept("unbounded", "following")) return {Edge::Last};
  const ExpressionPtr offset = expression(Level::And);
  if (!is_at_any({"preceding", "following"})) refuse("PRECEDING or FOLLOWING");
  return {advance().key == "preceding" ? Edge::Preceding : Edge::Following, offset};
}

}  // namespace frazil::sql_frontend

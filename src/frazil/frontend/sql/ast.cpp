#include "frazil/frontend/sql/ast.h"

namespace frazil::sql_frontend {

ExpressionPtr call_at(const Span& span, std::string name, Expressions arguments, Options options) {
  return std::make_shared<Expression>(Expression{Expression::Kind::Call, span, std::move(name),
                                                 std::move(arguments), std::move(options)});
}

Expressions parts_of(const Expression& expression) {
  Expressions parts = expression.arguments;
  const auto add = [&](const ExpressionPtr& part) {
    if (part) parts.push_back(part);
  };
  add(expression.filter);
  for (const OrderItem& item : expression.order_by) add(item.key);
  add(expression.limit);
  if (const auto& window = expression.window) {
    for (const ExpressionPtr& key : window->partition_by) add(key);
    for (const OrderItem& item : window->order_by) add(item.key);
    if (window->frame) {
      add(window->frame->start.offset);
      add(window->frame->end.offset);
    }
  }
  return parts;
}

const Expression* find_part(const Expression& expression,
                            const std::function<bool(const Expression&)>& test) {
  for (std::vector<const Expression*> pending{&expression}; !pending.empty();) {
    const Expression* next = pending.back();
    pending.pop_back();
    if (test(*next)) return next;
    const Expressions parts = parts_of(*next);
    for (size_t i = parts.size(); i-- > 0;) pending.push_back(parts[i].get());
  }
  return nullptr;
}

}  // namespace frazil::sql_frontend

#include "frazil/expr/typed_selectors.h"

#include "frazil/base/check.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/expand.h"
#include "frazil/function/nested/structs.h"
#include "frazil/function/user_function.h"
#include "frazil/syntax/selector.h"

namespace frazil {

std::vector<ExprPtr> expand_typed_selector(const ExprNode& node, const Schema& schema) {
  Scope scope{schema, std::vector<ColumnId>(schema.size())};
  for (ColumnId id = 0; id < schema.size(); ++id) scope.ids[id] = id;
  std::vector<DataType> types;
  for (const Named& argument : bind_expressions(node.arguments, scope))
    types.push_back(argument.value->type);
  if (node.options.has("function")) {
    return expand_selectors(UserFunction::in(node.options)->expand(node.arguments, types), schema);
  }
  if (types.at(0).id() != TypeId::Struct) {
    fail<InvalidOperationError>("expected a struct, to take fields from, not {}",
                                types[0].to_string());
  }
  Schema fields;
  for (const Field& field : types[0].fields()) fields.add(field);
  std::vector<ExprPtr> picked;
  try {
    std::vector<size_t> positions = select_columns(node.options.get<ExprPtr>("fields"), fields);
    std::ranges::sort(positions);
    for (const size_t position : positions) {
      picked.push_back(make_field(node.arguments[0], fields[position].name));
    }
  } catch (const ColumnNotFoundError& error) {
    throw StructFieldNotFoundError(error.what());
  }
  return picked;
}

}  // namespace frazil

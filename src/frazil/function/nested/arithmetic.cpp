// Arithmetic on lists, arrays and structs, which goes to their elements and fields.
#include "frazil/function/scalar/arithmetic.h"

#include "frazil/function/nested/lists.h"
#include "frazil/function/nested/structs.h"
#include "frazil/function/segments.h"

namespace frazil {
namespace {

// The first nested operand, null also where the other is nested and null.
ExprPtr shape_of(const Call& call, size_t side) {
  const DataType& other = call.type(1 - side);
  if (!other.is_nested() && !(other.is_null() && call.type(side).id() == TypeId::Struct)) {
    return make_argument(side);
  }
  return make_expr("when", {make_expr("is_not_null", {make_argument(1 - side)}),
                            make_argument(side), make_literal(Scalar())});
}

// Fields pair up by position, and a lone field meets all of the other's.
Binding of_structs(const Call& call) {
  const size_t side =
      fields_if_any(call.type(0)).size() >= fields_if_any(call.type(1)).size() ? 0 : 1;
  const auto fields = fields_if_any(call.type(side));
  std::vector<ExprPtr> results = {shape_of(call, side)};
  for (size_t i = 0; i < fields.size(); ++i) {
    std::vector<ExprPtr> operands = {make_argument(0), make_argument(1)};
    for (size_t j = 0; j < 2; ++j) {
      const auto own = fields_if_any(call.type(j));
      if (own.size() > 1 && own.size() != fields.size()) call.refuse();
      if (!own.empty()) operands[j] = make_field(operands[j], own[i % own.size()].name);
    }
    results.push_back(make_expr("alias", {make_expr(std::string(call.name), operands)},
                                {{"name", fields[i].name}}));
  }
  return rewrite(make_expr("struct.eval", results));
}

Binding of_lists(const Call& call) {
  const size_t side = is_list_like(call.type(0)) ? 0 : 1;
  if (call.type(0).id() == TypeId::Array && call.type(1).id() == TypeId::Array &&
      call.type(0).array_size() != call.type(1).array_size()) {
    call.refuse();
  }
  std::vector<ExprPtr> operands = {make_element(), make_argument(1)};
  if (is_list_like(call.type(1 - side))) {
    operands[1] = make_expr("pair_elements", {make_element(), operands[1]});
  }
  if (side == 1) std::swap(operands[0], operands[1]);
  return rewrite(make_expr(call.type(side).id() == TypeId::Array ? "arr.eval" : "list.eval",
                           {shape_of(call, side), make_argument(1 - side)},
                           {{"expr", make_expr(std::string(call.name), operands)}}));
}

// The elements of each segment's one list, of which there must be one for each row.
Binding bind_pair_elements(const Call& call) {
  if (!is_list_like(call.type(1))) call.refuse();
  return fallible(for_each_row(call.type(1).inner(), [](Segments in) {
    require_scalar(in[1], "other");
    const Segmented elements = segments_of(in[1].values);
    if (!std::ranges::equal(elements.offsets, in[0].offsets)) {
      fail<ShapeError>("list lengths differed, in arithmetic on two lists");
    }
    return elements.values;
  }));
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("pair_elements", 2, bind_pair_elements, kInternal);
});

}  // namespace

Binding bind_nested_arithmetic(const Call& call) {
  const auto either_is = [&](TypeId id) {
    return call.type(0).id() == id || call.type(1).id() == id;
  };
  if (either_is(TypeId::Map) || (either_is(TypeId::List) && either_is(TypeId::Array)))
    call.refuse();
  if (either_is(TypeId::List) || either_is(TypeId::Array)) return of_lists(call);
  if (fields_if_any(call.type(0)).empty() && fields_if_any(call.type(1)).empty()) call.refuse();
  return of_structs(call);
}

}  // namespace frazil

// and, or, xor and not: three-valued on Booleans, and bitwise on integers.
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

// One side that holds the deciding value (false for `and`, true for `or`) makes the row valid.
template <bool kDeciding>
Column kleene(Columns columns) {
  const size_t rows = columns[0].size();
  const Bitmap left = row_bits(columns[0]);
  const Bitmap right = row_bits(columns[1]);
  const Bitmap bits = Bitmap::from_words(rows, [&](size_t w) {
    return kDeciding ? left.word(w) | right.word(w) : left.word(w) & right.word(w);
  });
  const Bitmap left_valid = columns[0].row_validity();
  const Bitmap right_valid = columns[1].row_validity();
  if (!left_valid && !right_valid) return Column::of_bits(rows, bits);
  const Bitmap validity = Bitmap::from_words(rows, [&](size_t w) {
    constexpr uint64_t kFlip = kDeciding ? 0 : ~uint64_t{0};
    const uint64_t has_left = left_valid ? left_valid.word(w) : ~uint64_t{0};
    const uint64_t has_right = right_valid ? right_valid.word(w) : ~uint64_t{0};
    return (has_left & has_right) | (has_left & (left.word(w) ^ kFlip)) |
           (has_right & (right.word(w) ^ kFlip));
  });
  return Column::of_bits(rows, bits, validity);
}

Column exclusive_or(Columns columns) {
  const size_t rows = columns[0].size();
  const Bitmap bits =
      Bitmap::from_words(rows, [left = row_bits(columns[0]), right = row_bits(columns[1])](
                                   size_t w) { return left.word(w) ^ right.word(w); });
  return Column::of_bits(rows, bits, joint_validity(columns));
}

template <typename Operation>
Column bitwise(Columns columns) {
  const DataType& type = columns[0].type();
  return dispatch_width(type.width(),
                        [&]<typename T>(T) { return map_pairs<T>(columns, type, Operation()); });
}

Binding bind_connective(const Call& call, const Elementwise& on_bits,
                        const Elementwise& on_integers) {
  if (call.type(0).is_temporal() || call.type(1).is_temporal()) call.refuse();
  const DataType type = common_type(call);
  if (type.is_numeric() && (call.type(0) == Boolean || call.type(1) == Boolean)) {
    fail<ComputeError>("`{}` is not supported for {} and {}: cast one to the other's type",
                       call.name, call.type(0).to_string(), call.type(1).to_string());
  }
  if (type != Boolean && !type.is_integer()) call.refuse();
  return {type, type == Boolean ? on_bits : on_integers, {type, type}};
}

Column negate(const Column& column) {
  if (column.type() == Boolean) {
    return Column::of_bits(column.size(), invert(column.bits(), column.size()), column.validity());
  }
  return dispatch_width(column.type().width(), [&]<typename T>(T) {
    return map_values<T, T>(column, column.type(), std::bit_not<>());
  });
}

Binding bind_not(const Call& call) {
  if (call.type() != Boolean && !call.type().is_integer()) call.refuse();
  return {call.type(), unary(negate)};
}

// Written with `and` and `or`, which the optimizer can take apart.
Binding bind_horizontal(const Call& call, const char* connective) {
  // A selector may match no column.
  if (call.arguments.empty()) {
    Binding binding = rewrite(make_literal(call.name == "all_horizontal"));
    binding.name = call.name;
    return binding;
  }
  ExprPtr result;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    ExprPtr term = make_argument(i);
    if (call.type(i) != Boolean) term = make_cast(term, Boolean);
    result = result ? make_expr(connective, {result, term}) : term;
  }
  return rewrite(result);
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, Elementwise on_bits, Elementwise on_integers,
                       Declaration declaration) {
    registry.add(
        name, 2, [=](const Call& call) { return bind_connective(call, on_bits, on_integers); },
        std::move(declaration));
  };
  add("and", kleene<false>, bitwise<std::bit_and<>>, {.id = FunctionId::And});
  add("or", kleene<true>, bitwise<std::bit_or<>>, {.id = FunctionId::Or});
  add("xor", exclusive_or, bitwise<std::bit_xor<>>, {.properties = kPropagatesNulls});
  registry.add("not", 1, bind_not, kPropagatesNulls);
  registry.add("all_horizontal", Arity::variadic(0),
               [](const Call& call) { return bind_horizontal(call, "and"); });
  registry.add("any_horizontal", Arity::variadic(0),
               [](const Call& call) { return bind_horizontal(call, "or"); });
});

}  // namespace
}  // namespace frazil

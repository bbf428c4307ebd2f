#include "frazil/frontend/frame/join_sides.h"

#include "frazil/base/check.h"
#include "frazil/column/uuid.h"
#include "frazil/frontend/frame/lowering.h"
#include "frazil/function/supertype.h"
#include "frazil/syntax/selector.h"

namespace frazil {
namespace {

// Keys are widened only where that loses nothing.
DataType key_type(const Named& left, const Named& right) {
  const DataType& a = left.value->type;
  const DataType& b = right.value->type;
  if (a == b || differs_only_by_nulls(b, a)) return a;
  if (differs_only_by_nulls(a, b)) return b;
  if ((is_uuid(a) && b == Binary) || (a == Binary && is_uuid(b))) return Binary;
  const bool are_alike = (a.is_integer() && b.is_integer()) || (a.is_float() && b.is_float()) ||
                         (a.is_decimal() && b.is_decimal());
  const auto common = are_alike ? supertype(a, b) : std::nullopt;
  if (!common || common->is_integer() != a.is_integer()) {
    fail<SchemaError>("cannot join '{}' ({}) with '{}' ({}): cast one key to the other's type",
                      left.name, a.to_string(), right.name, b.to_string());
  }
  return *common;
}

// A key that depends on other rows would pair a row by a value that is not its own.
bool reads_other_rows(const BoundPtr& key) {
  if (key->length == ResultLength::One) return false;
  bool found = key->length == ResultLength::Changed;
  for_each_node({&key, 1}, [&](const BoundPtr& node) {
    if (node->elementwise || node->as<Elementwise>() != nullptr) return !node->elementwise;
    // The engine's own summaries, such as the format of dates, are no concern of the user's.
    found = found || (!node->has(kInternal) && !columns_of(node).empty());
    return false;
  });
  return found;
}

}  // namespace

void JoinSide::add_keys(std::span<const ExprPtr> expressions) {
  for (const ExprPtr& written : expressions) {
    std::ranges::move(bind_expressions({&written, 1}, relation.scope), std::back_inserter(keys));
    for (const Named& key : std::span(keys).subspan(is_plain.size())) {
      if (!reads_other_rows(key.value)) continue;
      fail<InvalidOperationError>(
          "all join key expressions must be elementwise, but {} is not: make it a column with "
          "`with_columns` first",
          to_string(written));
    }
    is_plain.resize(keys.size(), written->name == "col" ||
                                     (written->name == "selector" && !is_typed_selector(*written)));
  }
}

void define_keys(Plan& plan, JoinSide& left, JoinSide& right) {
  if (left.keys.size() != right.keys.size()) {
    fail<InvalidOperationError>("a join has {} keys on the left, but {} on the right",
                                left.keys.size(), right.keys.size());
  }
  for (JoinSide* side : {&left, &right}) {
    std::vector<BoundPtr> values;
    for (size_t i = 0; i < side->keys.size(); ++i) {
      values.push_back(cast_to(side->keys[i].value, key_type(left.keys[i], right.keys[i])));
    }
    make_elementwise(plan, side->relation, values);
    side->key_ids = define_all(plan, side->relation, values);
  }
}

void add_join_columns(Scope& scope, const Scope& from, std::span<const Named> dropped,
                      const std::string& suffix) {
  const Schema before = scope.schema;
  for (size_t i = 0; i < from.ids.size(); ++i) {
    Field field = from.schema[i];
    if (std::ranges::count(dropped, field.name, &Named::name) > 0) continue;
    if (before.find(field.name)) field.name += suffix;
    if (scope.schema.find(field.name)) {
      fail<DuplicateError>("the join would have two columns named '{}'; choose another `suffix`",
                           field.name);
    }
    scope.add(std::move(field), from.ids[i]);
  }
}

}  // namespace frazil

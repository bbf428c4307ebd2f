// The `list`, `arr` and `map` namespaces. Most run the function of the same name on each row's
// elements, through "list.eval" or "list.agg" (see expr/list_eval.cpp).
#include "frazil/function/cast.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/nested/structs.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

std::string base_name(const Call& call) {
  return std::string(call.name.substr(call.name.find('.') + 1));
}

// In `inner`, the element is make_element(), and the other arguments stand for the row's values.
ExprPtr on_each_list(const Call& call, const char* how, const ExprPtr& inner) {
  require_container(call);
  return make_expr(how, all_arguments(call), {{"expr", inner}});
}

ExprPtr same_call(const Call& call, std::string name) {
  std::vector<ExprPtr> arguments = {make_element()};
  // All others take positions and counts, for which a float will do.
  const bool takes_values = name == "eq_missing" || name == "sample";
  for (size_t i = 1; i < call.arguments.size(); ++i) {
    const DataType& type = call.type(i);
    const bool is_inexact = !takes_values && (type.is_float() || type == Boolean);
    arguments.push_back(is_inexact ? make_cast(make_argument(i), Int64) : make_argument(i));
  }
  return make_expr(std::move(name), std::move(arguments), call.options.given());
}

// Null where one of the `count` arguments after the first is, before it can do harm.
Binding needing_arguments(const Call& call, const char* how, const ExprPtr& inner,
                          size_t count = 1) {
  require_container(call);
  return rewrite(make_expr(how, all_arguments(call), {{"expr", inner}, {"needed", count}}));
}

Binding bind_part(const Call& call) {
  std::vector<ExprPtr> arguments = same_call(call, "")->arguments;
  // A negative length is no limit.
  if (!call.name.ends_with("tail")) {
    arguments.back() = make_expr("when", {make_expr("lt", {arguments.back(), make_literal(0)}),
                                          make_literal(Scalar()), arguments.back()});
  }
  const auto& count = call.arguments[1].literal;
  // An array knows its width, so a negative count of its head leaves that many out.
  if (call.name == "arr.head" && call.options.get_if_declared<bool>("as_array") && count &&
      !count->is_null() && count->as_double() < 0) {
    const int64_t kept =
        std::max<int64_t>(static_cast<int64_t>(call.type().array_size()) + count->as_int(), 0);
    return rewrite(
        make_expr("arr.head", {make_argument(0), make_literal(kept)}, call.options.given()));
  }
  const ExprPtr inner = make_expr(base_name(call), arguments);
  Binding lists = call.name.ends_with("head") ? rewrite(on_each_list(call, "list.eval", inner))
                                              : needing_arguments(call, "list.eval", inner);
  if (!call.options.get_if_declared<bool>("as_array")) return lists;
  const auto known = [&](size_t i) {
    const auto& literal = call.arguments[i].literal;
    if (!literal) fail<InvalidOperationError>("`as_array` needs fixed positions");
    return literal->is_null() ? INT32_MAX : literal->as_int();
  };
  const auto size = static_cast<int64_t>(call.type().array_size());
  const int64_t first = std::clamp<int64_t>(known(1), INT32_MIN, INT32_MAX);
  int64_t width = first < 0 ? size + first : first;
  if (call.arguments.size() == 3) {
    width = std::min(size, known(2) < 0 ? size : width + std::min<int64_t>(known(2), INT32_MAX)) -
            std::max<int64_t>(width, 0);
  }
  return rewrite(make_cast(std::get<Rewrite>(lists.implementation).expression,
                           Array(call.type().inner(), std::clamp<int64_t>(width, 0, size))));
}

Column lengths(const Column& lists) {
  const bool is_array = lists.type().id() == TypeId::Array;
  Vector<uint32_t> counts(lists.size(), is_array ? lists.type().array_size() : 0);
  if (!is_array) {
    std::transform(lists.offsets() + 1, lists.offsets() + 1 + lists.size(), lists.offsets(),
                   counts.begin(), std::minus());
  }
  return Column::of_values(UInt32, counts.release(), lists.validity());
}

Binding bind_get(const Call& call) {
  require_container(call);
  if (!call.type(1).is_float() && call.type(1) != Boolean) require_integers(call, 1);
  const bool null_on_oob = call.options.get<bool>("null_on_oob");
  if (const auto& index = call.arguments[1].literal; index && !index->is_null() &&
                                                     index->type().is_integer() && !null_on_oob &&
                                                     call.type().id() == TypeId::Array) {
    const auto width = static_cast<double>(call.type().array_size());
    if (index->as_double() >= width || index->as_double() < -width) {
      fail<ComputeError>("get index is out of bounds: {} for an Array of width {}",
                         index->as_double(), width);
    }
  }
  const auto kernel = [null_on_oob](Columns columns) {
    const Column& lists = stored(columns[0]);
    check_row_count(lists.elements().size());
    const Rows<int64_t> indices(columns[1]);
    const Bitmap valid = joint_validity(columns);
    Vector<uint32_t> rows(columns[0].size(), RowPicker::kNullRow);
    for (size_t row = 0; row < rows.size(); ++row) {
      if (valid && !valid[row]) continue;
      const size_t list = columns[0].is_flat() ? row : 0;
      const size_t start = lists.element_offset(list);
      const size_t size = lists.element_offset(list + 1) - start;
      const size_t index = indices[row] < 0 ? indices[row] + size : indices[row];
      if (index < size) {
        rows[row] = static_cast<uint32_t>(start + index);
      } else if (!null_on_oob) {
        fail<ComputeError>("get index is out of bounds: {} for {} elements", indices[row], size);
      }
    }
    return gather_or_null(lists.elements(), std::move(rows));
  };
  return {call.type().inner(), kernel, {call.type(), Int64}, !null_on_oob};
}

ExprPtr element_at(const Call& call, int64_t index) {
  return make_expr(call.name.starts_with("arr.") ? "arr.get" : "list.get",
                   {make_argument(0), make_literal(index)}, {{"null_on_oob", true}});
}

Binding bind_to_struct(const Call& call) {
  require_container(call);
  auto names = call.options.list<std::string>("fields");
  if (!call.options.has("fields") && call.type().id() == TypeId::Array) {
    while (names.size() < call.type().array_size())
      names.push_back(fmt::format("field_{}", names.size()));
  }
  if (call.type().id() == TypeId::Array && names.size() != call.type().array_size()) {
    fail<ComputeError>("the number of field names ({}) is not the array's width ({})", names.size(),
                       call.type().array_size());
  }
  std::vector<ExprPtr> fields;
  for (size_t i = 0; i < names.size(); ++i)
    fields.push_back(element_at(call, static_cast<int64_t>(i)));
  const ExprPtr structs = names.empty()
                              ? make_literal(Scalar::at(Column::of_structs(Struct({}), 1, {}), 0))
                              : make_expr("struct", fields, {{"names", names}});
  return rewrite(make_expr(
      "when", {make_expr("is_not_null", {make_argument(0)}), structs, make_literal(Scalar())}));
}

Binding bind_contains(const Call& call) {
  require_container(call);
  const bool nulls_equal = call.options.get<bool>("nulls_equal");
  const Argument& item = call.arguments[1];
  const DataType& inner = call.type().inner();
  const ExprPtr value =
      item.untyped && inner.is_float() ? make_cast(make_argument(1), inner) : make_argument(1);
  return rewrite(make_expr("is_in", {value, make_argument(0)}, {{"nulls_equal", nulls_equal}}));
}

Binding bind_set_operation(const Call& call) {
  require_container(call);
  if (call.type(1).id() != TypeId::List) call.refuse();
  ExprPtr other = make_argument(1);
  if (call.arguments[1].untyped) other = make_cast(other, common_type(call));
  if (call.arguments[1].literal && call.type().inner().has_categories()) {
    other = make_cast(other, call.type());
  }
  other = make_expr("explode", {other});
  return needing_arguments(call, "list.eval", make_expr(base_name(call), {make_element(), other}));
}

Binding bind_dot(const Call& call) {
  require_container(call);
  if (!is_list_like(call.type(1))) call.refuse();
  const size_t width = call.type().array_size();
  size_t other_width = call.type(1).id() == TypeId::Array ? call.type(1).array_size() : width;
  if (const auto& list = call.arguments[1].literal; list && !list->is_null())
    other_width = list->column().elements_at(0).size();
  if (other_width != width)
    fail<ShapeError>("`arr.dot` needs equal widths, not {} and {}", width, other_width);
  const ExprPtr other =
      make_cast(make_argument(1), Array(call.type(1).inner(), call.type().array_size()));
  return rewrite(make_expr("arr.sum", {make_expr("mul", {make_argument(0), other})}));
}

// Keys keep their first position and their last value.
Binding bind_to_map(const Call& call) {
  require_container(call);
  const auto fields = fields_if_any(call.type().inner());
  const auto key = std::ranges::find(fields, "key", &Field::name);
  const auto value = std::ranges::find(fields, "value", &Field::name);
  if (fields.size() != 2 || key == fields.end() || value == fields.end()) call.refuse();
  const ExprPtr keys = make_field(make_element(), "key");
  const ExprPtr last =
      make_expr("over", {make_expr("last", {make_field(make_element(), "value")}), keys});
  const ExprPtr entries = make_expr(
      "filter", {make_expr("struct", {keys, last}), make_expr("is_first_distinct", {keys})});
  return rewrite(make_expr("entries_as_map", {on_each_list(call, "list.eval", entries)}));
}

Binding bind_entries_as_map(const Call& call) {
  if (call.type().id() != TypeId::List || fields_if_any(call.type().inner()).size() != 2)
    call.refuse();
  const auto fields = call.type().inner().fields();
  const DataType type = Map(fields[0].type, fields[1].type);
  return fallible({type, unary([type](const Column& lists) {
                     const Segmented entries = segments_of(lists);
                     if (entries.values.fields()[0].null_count() > 0) {
                       fail<InvalidOperationError>("the keys of a map must not be null");
                     }
                     return lists_of({entries.values.relabel(type.inner()), entries.offsets}, type,
                                     lists.validity());
                   })});
}

Binding bind_map_lookup(const Call& call) {
  require_container(call);
  const DataType& key = call.type().inner().fields()[0].type;
  const ExprPtr found = make_expr("eq", {make_field(make_element(), "key"), make_argument(1)});
  const ExprPtr value = make_expr("filter", {make_field(make_element(), "value"), found});
  if (!supertype(key, call.type(1))) call.refuse();
  return rewrite(on_each_list(
      call, "list.agg",
      call.name == "map.get" ? make_expr("first", {value}) : make_expr("any", {found})));
}

void add_map_functions(Registry& registry) {
  const auto add = [&](const char* name, const ExprPtr& inner) {
    registry.add(
        name, 1,
        [inner](const Call& call) { return rewrite(on_each_list(call, "list.eval", inner)); },
        kPropagatesNulls);
  };
  add("map.entries", make_element());
  add("map.keys", make_field(make_element(), "key"));
  add("map.values", make_field(make_element(), "value"));
  registry.add("map.get", 2, bind_map_lookup, kPropagatesNulls);
  registry.add("map.contains_key", 2, bind_map_lookup);
  registry.add("list.to_map", 1, bind_to_map, kPropagatesNulls);
  registry.add("entries_as_map", 1, bind_entries_as_map, kPropagatesNulls | kInternal);
}

bool is_statistic(std::string_view name) {
  return name == "mean" || name == "median" || name == "std" || name == "var";
}

void add_shared_functions(Registry& registry, const std::string& space) {
  const auto add = [&](const char* name, size_t arity, const char* how, Declaration declaration) {
    registry.add(
        space + name, arity,
        [how](const Call& call) {
          ExprPtr inner = same_call(call, base_name(call));
          require_container(call);
          if (call.type().inner().is_null() && is_statistic(inner->name)) {
            inner = make_cast(inner, Float64);
          }
          if (call.arguments.size() == 1) return rewrite(on_each_list(call, how, inner));
          if (inner->name == "gather_every")
            inner = make_expr(inner->name, inner->arguments, {{"of_lists", true}});
          return needing_arguments(call, how, inner, inner->name == "gather_every" ? 2 : 1);
        },
        std::move(declaration));
  };
  const bool is_array = space == "arr.";
  // For those that the APIs offer only for lists.
  const Properties of_lists = kPropagatesNulls | (is_array ? kInternal : kNoProperties);
  const auto add_unary = [&](const char* name, const char* how, OptionSpecs options = {}) {
    add(name, 1, how, {std::move(options), kPropagatesNulls});
  };
  for (const char* name :
       {"sum", "mean", "median", "min", "max", "n_unique", "arg_min", "arg_max"}) {
    add_unary(name, "list.agg");
  }
  for (const char* name : {"std", "var"}) add_unary(name, "list.agg", {common_options::ddof()});
  for (const char* name : {"any", "all"}) add_unary(name, "list.agg", common_options::any_or_all());
  add("item", 1, "list.agg", {common_options::item(), of_lists});
  const char* keeping_shape = is_array ? "arr.eval" : "list.eval";
  add_unary("sort", keeping_shape, common_options::order());
  add_unary("reverse", keeping_shape);
  add_unary("unique", "list.eval", common_options::unique());
  add("drop_nulls", 1, "list.eval", {.properties = of_lists});
  add("shift", 3, keeping_shape, {});
  add("diff", 2, "list.eval", {.options = common_options::diff(), .properties = of_lists});
  registry.add(
      space + "gather", 2,
      [](const Call& call) {
        if (is_list_like(call.type(1)) ? call.type(1).inner().is_nested()
                                       : !call.type(1).is_null()) {
          fail<InvalidOperationError>(
              "`{}` takes one list of positions, or a List column with one for each row, not {}",
              call.name, call.type(1).to_string());
        }
        return needing_arguments(call, "list.eval", same_call(call, "gather"));
      },
      {.options = {common_options::null_on_oob()}, .properties = of_lists});
  add("gather_every", 3, "list.eval", {.properties = of_lists});
  add("sample", 2, "list.eval", {.options = common_options::sample(), .properties = of_lists});
  const OptionSpecs part = is_array ? OptionSpecs{{"as_array", false}} : OptionSpecs{};
  registry.add(space + "slice", 3, bind_part, {.options = part});
  registry.add(space + "head", 2, bind_part, {.options = part});
  registry.add(space + "tail", 2, bind_part, {.options = part, .properties = kPropagatesNulls});
  registry.add(space + "get", 2, bind_get,
               {.options = {common_options::null_on_oob()}, .properties = kPropagatesNulls});
  registry.add(
      space + "first", 1, [](const Call& call) { return rewrite(element_at(call, 0)); },
      kPropagatesNulls);
  registry.add(
      space + "last", 1, [](const Call& call) { return rewrite(element_at(call, -1)); },
      kPropagatesNulls);
  registry.add(space + "to_struct", 1, bind_to_struct,
               {.options = {{"fields", OptionKind::Texts}}, .properties = kPropagatesNulls});
  registry.add(space + "contains", 2, bind_contains, {.options = {{"nulls_equal", true}}});
  registry.add(space + "count_matches", 2, [](const Call& call) {
    return rewrite(
        on_each_list(call, "list.agg", make_expr("sum", {same_call(call, "eq_missing")})));
  });
  registry.add(space + "join", 2,
               [](const Call& call) {
                 require_container(call);
                 if (call.type().inner() != String && !call.type().inner().is_null()) {
                   fail<InvalidOperationError>(
                       "cannot join the elements of the non-string dtype {}",
                       call.type().short_name());
                 }
                 return needing_arguments(call, "list.agg", same_call(call, "str.join"));
               },
               {.options = common_options::str_join(), .properties = kPropagatesNulls});
}

const FunctionFamily kFamily([](Registry& registry) {
  add_shared_functions(registry, "list.");
  add_shared_functions(registry, "arr.");
  add_map_functions(registry);
  for (const char* name : {"list.len", "arr.len", "map.len"}) {
    registry.add(
        name, 1,
        [](const Call& call) {
          require_container(call);
          return Binding{UInt32, unary(lengths)};
        },
        kPropagatesNulls);
  }
  for (const std::string name : {"union", "intersection", "difference", "symmetric_difference"}) {
    registry.add("list.set_" + name, 2, bind_set_operation, kPropagatesNulls);
  }
  registry.add(
      "list.to_array", 1,
      [](const Call& call) {
        require_container(call);
        const auto width = call.options.get<int64_t>("width");
        if (width < 0) fail<ArgumentError>("`width` must not be negative, but is {}", width);
        return rewrite(make_cast(make_argument(0), Array(call.type().inner(), width)));
      },
      {.options = {required("width", OptionKind::Integer)}, .properties = kPropagatesNulls});
  registry.add(
      "arr.to_list", 1,
      [](const Call& call) {
        require_container(call);
        return rewrite(make_cast(make_argument(0), List(call.type().inner())));
      },
      kPropagatesNulls);
  registry.add("arr.dot", 2, bind_dot, kPropagatesNulls);
});

}  // namespace
}  // namespace frazil

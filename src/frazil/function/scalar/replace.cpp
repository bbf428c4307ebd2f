// replace and replace_strict: values looked up in one list and taken from another.
#include "frazil/algorithm/grouper.h"
#include "frazil/column/format_value.h"
#include "frazil/function/cast.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/scalar/row_comparison.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

class Replacer {
 public:
  Replacer(const Column& olds, Column news, const DataType& type) : news_(std::move(news)) {
    if (news_.size() != olds.size() && news_.size() != 1) {
      fail<InvalidOperationError>(
          "`new` input for `replace` must have the same length as `old` ({}) or length 1, not {}",
          olds.size(), news_.size());
    }
    // A value that the type cannot hold replaces nothing.
    const bool is_text = type == String || olds.type() == String;
    const Column keys =
        flatten(is_text || type.is_float() ? cast_column(olds, type) : convert_exactly(olds, type));
    const Indices usable = Indices::of_set_bits(
        Bitmap::from_test(keys.size(),
                          [&](size_t i) { return keys.is_valid(i) == olds.is_valid(i); }),
        keys.size());
    auto grouper = std::make_shared<Grouper>(std::span(&type, 1), usable.size());
    Vector<uint32_t> ids(usable.size());
    grouper->insert({{take(keys, usable)}}, usable.size(), ids.data());
    if (grouper->size() != usable.size())
      fail<InvalidOperationError>("`old` input for `replace` must not contain duplicates");
    olds_ = std::move(grouper);
    if (usable.size() <= kMostCompared) few_olds_ = gather(keys, usable);
    if (news_.size() == 1) news_ = Column::constant(news_, olds.size());
    news_ = gather(news_, usable);
  }

  // The columns are the values, both lists, and any fallback.
  Column operator()(Columns columns) {
    const size_t rows = columns[0].size();
    if (few_olds_ && columns.size() > 3 && columns[0].is_flat())
      return replace_one_by_one(columns[0], columns[3]);
    Vector<uint32_t> ids(rows);
    olds_->find(columns.first(1), rows, ids.data(), *lookup_);
    const Column numbers = Column::of_values(UInt32, ids.share());
    const Bitmap found =
        equal_rows(numbers, Column::constant(Scalar(kNoId).column(), rows), /*negate=*/true);
    if (columns.size() > 3) {
      if (found.count_set(rows) == 0) return columns[3];
      for (uint32_t& id : ids) id = id == kNoId ? 0 : id;
      return choose(found, gather(news_, std::move(ids)), columns[3]);
    }
    if (const auto row = first_row_in(columns[0].row_validity(), found, rows)) {
      fail<InvalidOperationError>(
          "incomplete mapping specified for `replace_strict`: it lacks {}; set `default`",
          format_value(columns[0], *row));
    }
    return gather_or_null(news_, std::move(ids));
  }

 private:
  // Up to here, a pass of comparisons for each beats a look-up for each row.
  static constexpr size_t kMostCompared = 3;

  Column replace_one_by_one(const Column& values, Column result) const {
    const size_t rows = values.size();
    for (size_t i = 0; i < few_olds_.size(); ++i) {
      const Bitmap found =
          few_olds_.is_valid(i)
              ? intersect(equal_rows(values, Column::constant(few_olds_.slice(i, 1), rows)),
                          values.validity(), rows)
              : invert(values.validity(), rows);
      result = choose(found, Column::constant(news_.slice(i, 1), rows), result);
    }
    return result;
  }

  std::shared_ptr<const Grouper> olds_;
  Column few_olds_;
  Column news_;
  std::optional<Grouper::Lookup> lookup_{std::in_place};
};

size_t list_depth(const DataType& type) {
  return is_list_like(type) ? 1 + list_depth(type.inner()) : 0;
}

// Whether argument `i` is a list of values, rather than one value that happens to be a list.
bool lists_values(const Call& call, size_t i) {
  if (!is_list_like(call.type(i))) return false;
  const bool has_own_type = i == 2 && call.name == "replace_strict";
  return has_own_type || call.type(i).inner().is_null() ||
         list_depth(call.type(i)) != list_depth(call.type());
}

// The values' own type, unless they are integers and a new value is written as a fraction.
DataType replaced_type(const Call& call) {
  const std::optional<Scalar>& news = call.arguments[2].literal;
  const bool has_fraction = call.type().is_integer() && news && news->type().inner().is_float() &&
                            would_round(news->column(), List(call.type()));
  return has_fraction ? Float64 : call.type();
}

Binding bind_replace(const Call& call) {
  const bool is_strict = call.name == "replace_strict";
  std::vector<ExprPtr> arguments;
  bool has_lists = true;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    arguments.push_back(make_argument(i));
    if ((i != 1 && i != 2) || lists_values(call, i)) continue;
    arguments[i] = make_expr(call.arguments[i].literal ? "list" : "implode", {arguments[i]});
    has_lists = false;
  }
  if (!has_lists)
    return rewrite(make_expr(std::string(call.name), arguments, call.options.given()));
  if (!is_strict) {
    arguments.push_back(make_argument(0));
    return rewrite(make_expr("replace_strict", arguments, {{"dtype", replaced_type(call)}}));
  }
  std::vector<Argument> results = {{call.type(2).inner()}};
  if (call.arguments.size() > 3) results.push_back(call.arguments[3]);
  // An empty mapping says nothing of the type.
  if (const auto& news = call.arguments[2].literal;
      results.size() == 1 && news && news->column().elements_at(0).size() == 0) {
    results[0].type = call.type();
  }
  const auto common =
      call.options.has("dtype") ? call.options.get<DataType>("dtype") : supertype(results);
  if (!common) call.refuse();
  const auto prepare = [type = call.type(), result = *common](Columns lists) -> Elementwise {
    if (lists[0].null_count() + lists[1].null_count() == 0) {
      return Replacer(lists[0].elements_at(0), lists[1].elements_at(0), type);
    }
    // A `when` makes all arguments null in the rows that do not reach this call.
    return [result](Columns columns) {
      if (columns[0].null_count() < columns[0].size()) {
        fail<InvalidOperationError>("`old` and `new` must not be null lists");
      }
      return Column::nulls(result, columns[0].size());
    };
  };
  std::vector<DataType> casts = {call.type(), call.type(1), List(*common)};
  casts.resize(call.arguments.size(), *common);
  return {*common, with_prepared_lists(*common, 2, prepare), casts, /*fallible=*/true};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("replace", 3, bind_replace);
  registry.add("replace_strict", {3, 4}, bind_replace,
               {.options = {{"dtype", OptionKind::Type}}, .properties = kPassesValuesOn});
});

}  // namespace
}  // namespace frazil

// Making lists and taking them apart: concat_list, concat_arr, list, repeat_by, explode, reshape.
#include <fmt/ranges.h>
#include "frazil/function/nested/lists.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

// Each row's elements from all columns. A column of `type`'s element type gives one, and any other
// is a list that gives all of its own.
Column join_rows(Columns columns, const DataType& type) {
  const size_t rows = columns[0].size();
  std::vector<Segmented> parts;
  std::vector<Column> pieces;
  Bitmap validity;
  for (const Column& column : columns) {
    const bool is_single = column.type() == type.inner();
    parts.push_back(is_single ? one_for_each_segment(column) : segments_of(column));
    pieces.push_back(parts.back().values);
    if (!is_single) validity = intersect(validity, column.row_validity(), rows);
  }
  const Column elements = concat_columns(type.inner(), pieces);
  check_row_count(elements.size());
  RowPicker picker;
  for (size_t row = 0; row < rows; ++row) {
    size_t first = 0;
    for (const Segmented& part : parts) {
      if (!validity || validity[row]) picker.pick_range(first + part.start(row), part.length(row));
      first += part.values.size();
    }
    picker.close_segment();
  }
  return lists_of(picker.finish(elements), type, validity);
}

Binding bind_concat(const Call& call) {
  const bool makes_array = call.name == "concat_arr";
  const auto is_spliced = [&](const DataType& type) {
    return call.name != "list" && type.id() == (makes_array ? TypeId::Array : TypeId::List);
  };
  std::vector<Argument> elements;
  size_t width = 0;
  for (const Argument& argument : call.arguments) {
    const bool splices = is_spliced(argument.type);
    // Only in an array do literals give way.
    elements.push_back(splices || !makes_array
                           ? Argument{splices ? argument.type.inner() : argument.type}
                           : argument);
    width += splices && makes_array ? argument.type.array_size() : 1;
  }
  const DataType inner = common_type(call, elements);
  std::vector<DataType> casts;
  for (const Argument& argument : call.arguments) {
    casts.push_back(is_spliced(argument.type) ? List(inner) : inner);
  }
  const DataType type = makes_array ? Array(inner, width) : List(inner);
  return {type, [type](Columns columns) { return join_rows(columns, type); }, casts};
}

Binding bind_repeat_by(const Call& call) {
  require_integers(call, 1);
  const DataType type = List(call.type());
  const auto kernel = [type](Columns columns) {
    const Rows<uint32_t> counts(columns[1]);
    RowPicker picker;
    for (size_t row = 0; row < columns[0].size(); ++row) {
      if (columns[1].is_valid(row)) picker.repeat(row, counts[row]);
      picker.close_segment();
    }
    return lists_of(picker.finish(columns[0]), type, columns[1].row_validity());
  };
  return {type, kernel, {call.type(), UInt32}};
}

Binding bind_explode(const Call& call) {
  if (call.name == "arr.explode") require_container(call);
  // Nothing changes, but one value becomes a column, as it would from a list.
  if (!is_list_like(call.type()))
    return rewrite(make_expr("slice", {make_argument(0), make_literal(0), make_literal(Scalar())}));
  const bool empty_as_null = call.options.get<bool>("empty_as_null");
  const bool keep_nulls = call.options.get<bool>("keep_nulls");
  const auto kernel = [=](Segments in) -> Segmented {
    const Column& lists = in[0].values;
    const Segmented elements = segments_of(lists);
    if (!empty_as_null && !(keep_nulls && lists.null_count() > 0)) {
      return {elements.values, elements.offsets.take(in[0].offsets)};
    }
    RowPicker picker;
    for (size_t segment = 0; segment < in[0].count(); ++segment) {
      for (size_t row = in[0].start(segment); row < in[0].start(segment + 1); ++row) {
        picker.pick_range(elements.start(row), elements.length(row));
        if (elements.length(row) == 0 && (lists.is_valid(row) ? empty_as_null : keep_nulls)) {
          picker.pick_null();
        }
      }
      picker.close_segment();
    }
    return picker.finish(elements.values);
  };
  return in_pieces(segmentwise(call.type().inner(), ResultLength::Changed, kernel),
                   {Piecewise::Basic::Separable});
}

Binding bind_reshape(const Call& call) {
  if (is_list_like(call.type())) {
    ExprPtr lists = make_argument(0);
    if (call.type().id() == TypeId::Array) {
      // A null array still has its places.
      const Column nulls = Column::nulls(call.type().inner(), call.type().array_size());
      const Scalar blank = Scalar::at(Column::of_arrays(call.type(), 1, nulls), 0);
      lists = make_expr("coalesce", {lists, make_literal(blank)});
    }
    return rewrite(make_expr("reshape", {make_expr("explode", {lists}, {{"keep_nulls", false}})},
                             call.options.given()));
  }
  const auto shape = call.options.list<int64_t>("dimensions");
  if (shape.empty() ||
      std::any_of(shape.begin() + 1, shape.end(), [](int64_t size) { return size < 0; })) {
    fail<InvalidOperationError>(
        "a shape needs a dimension, and can only infer the first dimension");
  }
  std::vector<DataType> types = {call.type()};
  uint128_t per_row = 1;
  for (size_t i = shape.size() - 1; i > 0; --i) {
    check_row_count(per_row *= shape[i]);
    types.push_back(Array(types.back(), shape[i]));
  }
  const auto width = static_cast<size_t>(per_row);
  const auto rows_for = [shape, width](size_t size) {
    const size_t count = shape[0] >= 0 ? shape[0] : size / std::max<size_t>(width, 1);
    if (uint128_t{count} * width != size || count > kMaxColumnRows) {
      throw InvalidOperationError(fmt::format("cannot reshape array of size {} into shape ({})",
                                              size, fmt::join(shape, ", ")));
    }
    return count;
  };
  const auto nest = [types](Column values, size_t rows) {
    for (size_t level = 1; level < types.size(); ++level) {
      size_t count = rows;
      for (size_t i = level + 1; i < types.size(); ++i) count *= types[i].array_size();
      values = Column::of_arrays(types[level], count, values);
    }
    return values;
  };
  const auto kernel = [=](Segments in) {
    Vector<uint32_t> offsets(in[0].count() + 1, 0);
    for (size_t i = 0; i < in[0].count(); ++i)
      offsets[i + 1] = offsets[i] + static_cast<uint32_t>(rows_for(in[0].length(i)));
    return Segmented{nest(in[0].values, offsets.back()), std::move(offsets)};
  };
  const auto resume = [=, seen = size_t{0}, waiting = std::vector<Column>(), done = size_t{0}](
                          Segments piece, bool is_last) mutable {
    waiting.push_back(piece[0].values);
    seen += piece[0].length(0);
    const size_t rows = (is_last ? rows_for(seen) : seen / std::max<size_t>(width, 1)) - done;
    if (rows == 0 || (width == 0 && !is_last)) return Column::empty(types.back());
    const Column values = concat_columns(types[0], waiting);
    waiting = {values.slice(rows * width, values.size() - rows * width)};
    done += rows;
    return nest(values.slice(0, rows * width), rows);
  };
  return in_pieces(fallible(segmentwise(types.back(), ResultLength::Changed, kernel)),
                   {Piecewise::Streamed{resume}});
}

const FunctionFamily kFamily([](Registry& registry) {
  for (const char* name : {"concat_list", "concat_arr", "list"}) {
    registry.add(name, Arity::variadic(), bind_concat, kPassesValuesOn);
  }
  registry.add("repeat_by", 2, bind_repeat_by);
  registry.add("explode", 1, bind_explode,
               {.options = common_options::explode(),
                .properties = kRowSeparable,
                .id = FunctionId::Explode});
  for (const char* name : {"list.explode", "arr.explode"}) {
    registry.add(name, 1, bind_explode,
                 {.options = common_options::explode(), .id = FunctionId::Explode});
  }
  registry.add("reshape", 1, bind_reshape,
               {.options = {required("dimensions", OptionKind::Integers)}});
});

}  // namespace
}  // namespace frazil

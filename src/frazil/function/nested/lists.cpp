#include "frazil/function/nested/lists.h"

#include "frazil/function/segments.h"

namespace frazil {

void require_container(const Call& call) {
  const TypeId wanted = call.name.starts_with("arr.")
                            ? TypeId::Array
                            : (call.name.starts_with("map.") ? TypeId::Map : TypeId::List);
  if (call.type().id() == wanted) return;
  const char* kind = wanted == TypeId::Array ? "Array" : (wanted == TypeId::Map ? "Map" : "List");
  fail<InvalidOperationError>("expected {} data type for `{}`, got: {} (of '{}')", kind, call.name,
                              call.type().to_string(), call.arguments[0].name);
}

Segmented segments_of(const Column& column) {
  const Column lists = flatten(column);
  const size_t rows = lists.size();
  const size_t first = lists.element_offset(0);
  const size_t count = lists.element_offset(rows) - first;
  check_row_count(count);
  Vector<uint32_t> offsets(rows + 1);
  if (lists.type().id() == TypeId::Array) {
    const size_t width = lists.type().array_size();
    for (size_t row = 0; row <= rows; ++row) offsets[row] = static_cast<uint32_t>(row * width);
  } else {
    std::transform(lists.offsets(), lists.offsets() + rows + 1, offsets.begin(),
                   [first](size_t offset) { return static_cast<uint32_t>(offset - first); });
  }
  bool hides_elements = false;
  for (size_t row = 0; lists.validity() && row < rows; ++row) {
    hides_elements |= !lists.validity()[row] && offsets[row + 1] > offsets[row];
  }
  const Segmented all{lists.elements().slice(first, count), std::move(offsets)};
  if (!hides_elements) return all;
  RowPicker picker;
  for (size_t row = 0; row < rows; ++row) {
    if (lists.is_valid(row)) picker.pick_range(all.start(row), all.length(row));
    picker.close_segment();
  }
  return picker.finish(all.values);
}

Column lists_of(const Segmented& elements, const DataType& type, const Bitmap& validity) {
  const size_t rows = elements.count();
  if (type.id() != TypeId::Array) {
    Vector<int64_t> offsets(rows + 1);
    std::ranges::copy(elements.offsets, offsets.begin());
    return Column::of_lists(type, offsets.release(), flatten(elements.values), validity);
  }
  const size_t width = type.array_size();
  const bool fits = vectorized([rows, width, ends = elements.offsets.data()] {
    uint32_t misfits = 0;
    for (size_t row = 0; row < rows; ++row)
      misfits |= (ends[row + 1] - ends[row]) ^ static_cast<uint32_t>(width);
    return misfits == 0;
  });
  if (fits) return Column::of_arrays(type, rows, elements.values, validity);
  RowPicker picker;
  for (size_t row = 0; row < rows; ++row) {
    if (validity && !validity[row]) {
      picker.repeat(RowPicker::kNullRow, width);
    } else if (elements.length(row) == width) {
      picker.pick_range(elements.start(row), width);
    } else {
      fail<ComputeError>("a result of {} elements does not fit an Array of width {}",
                         elements.length(row), width);
    }
  }
  return Column::of_arrays(type, rows, picker.finish(elements.values).values, validity);
}

Column on_valid_rows(Columns columns, const Bitmap& valid,
                     const std::function<Column(Columns)>& compute) {
  const size_t rows = columns[0].size();
  const bool is_complete = !valid || valid.count_set(rows) == rows;
  const Indices kept = is_complete ? Indices() : Indices::of_set_bits(valid, rows);
  std::vector<Column> flat;
  for (const Column& column : columns) {
    flat.push_back(is_complete ? flatten(column) : gather(column, kept));
  }
  if (is_complete) return compute(flat);
  Vector<uint32_t> places(rows, RowPicker::kNullRow);
  for (uint32_t i = 0; i < kept.size(); ++i) places[kept[i]] = i;
  return gather_or_null(compute(flat), std::move(places));
}

Elementwise with_prepared_lists(DataType type, size_t count,
                                std::function<Elementwise(Columns lists)> prepare) {
  return [=, prepared_for = std::vector<Column>(),
          kernel = Elementwise()](Columns columns) mutable -> Column {
    const size_t rows = columns[0].size();
    if (rows == 0) return Column::empty(type);
    const Columns lists = columns.subspan(1, count);
    if (std::ranges::all_of(lists, &Column::is_constant)) {
      std::vector<Column> bases;
      for (const Column& list : lists) bases.push_back(list.base());
      if (!std::ranges::equal(bases, prepared_for, &Column::is)) {
        kernel = prepare(bases);
        prepared_for = std::move(bases);
      }
      return kernel(columns);
    }
    Bitmap same;
    for (const Column& list : lists) {
      if (list.is_constant()) continue;
      Vector<uint32_t> whole(2, 0);
      whole[1] = static_cast<uint32_t>(rows);
      same = intersect(same, invert(run_starts({list, std::move(whole)}), rows), rows);
    }
    std::vector<Column> pieces;
    for (size_t start = 0, end = 0; start < rows; start = end) {
      for (end = start + 1; end < rows && same[end];) ++end;
      std::vector<Column> run;
      std::vector<Column> firsts;
      for (const Column& column : columns) run.push_back(column.slice(start, end - start));
      for (const Column& list : lists) firsts.push_back(flatten(list.slice(start, 1)));
      run[0] = flatten(run[0]);
      pieces.push_back(prepare(firsts)(run));
    }
    return concat_columns(type, pieces);
  };
}

}  // namespace frazil

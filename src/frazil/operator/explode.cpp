// Gives a row for each element of some list columns, repeating the other columns.
#include "frazil/algorithm/partition.h"
#include "frazil/base/check.h"
#include "frazil/column/expanded_bytes.h"
#include "frazil/column/gather.h"
#include "frazil/context/settings.h"
#include "frazil/function/nested/lists.h"
#include "frazil/operator/operators.h"

namespace frazil {
namespace {

// Bounds the row numbers that are made for one batch of lists.
constexpr size_t kMaxBatchesAtOnce = 16;

size_t length_at(const Column& lists, size_t row) {
  return lists.is_valid(row) ? lists.element_offset(row + 1) - lists.element_offset(row) : 0;
}

struct ExplodeLayout {
  const Explode& explode;
  std::vector<size_t> lists;
  std::vector<size_t> outputs;  // Among the inputs, and then the elements.
};

class LocalExplode final : public LocalOperator {
 public:
  explicit LocalExplode(const ExplodeLayout& layout) : layout_(layout) {}

  void push(Batch batch) override {
    // Lists that rows share are copied out for each row, so only some at a time.
    const Batch lists = batch.select(layout_.lists);
    const Indices ends = std::ranges::all_of(lists.columns, &Column::is_flat)
                             ? Indices()
                             : slice_ends(lists, batch_byte_limit());
    if (ends.empty()) return explode(batch);
    for (size_t i = 0, start = 0; i < ends.size() && is_wanted(); start = ends[i++]) {
      explode(batch.slice(start, ends[i] - start));
    }
  }

 private:
  void explode(const Batch& batch) {
    std::vector<Column> lists;
    for (const size_t position : layout_.lists) lists.push_back(flatten(batch.columns[position]));
    if (lists.size() == 1 && passes_all_elements(lists[0])) return emit_elements(batch, lists[0]);
    const size_t capacity = settings().batch_rows;
    for (uint32_t row = 0; row < batch.rows && is_wanted(); ++row) {
      const size_t length = length_at(lists[0], row);
      const size_t count = rows_from(lists[0], row);
      for (const Column& other : std::span(lists).subspan(1)) {
        if (length_at(other, row) == length && rows_from(other, row) == count) continue;
        fail<ShapeError>("exploded columns must have matching element counts, not {} and {}",
                         length, length_at(other, row));
      }
      for (size_t done = 0; done < count;) {
        const size_t taken = std::min(count - done, capacity - rows_.size());
        std::fill_n(rows_.extend(taken), taken, row);
        for (size_t i = 0; i < taken; ++i) places_.push_back(static_cast<uint32_t>(done++));
        present_.append_repeated(length > 0, taken);
        if (rows_.size() == capacity) flush(batch, lists);
      }
    }
    flush(batch, lists);
  }

  bool passes_all_elements(const Column& lists) const {
    if (lists.null_count() > 0 || lists.element_offset(lists.size()) - lists.element_offset(0) >
                                      kMaxBatchesAtOnce * settings().batch_rows)
      return false;
    if (!layout_.explode.empty_as_null) return true;
    if (lists.type().storage() == Storage::Array) return lists.type().array_size() > 0;
    const std::span offsets(lists.offsets(), lists.size() + 1);
    return std::ranges::adjacent_find(offsets) == offsets.end();
  }

  // The elements come out as they lie.
  void emit_elements(const Batch& batch, const Column& lists) {
    const Segmented elements = segments_of(lists);
    const bool repeats_others = std::ranges::any_of(
        layout_.outputs, [&](size_t output) { return output < batch.columns.size(); });
    Batch result = repeats_others
                       ? batch.take(segment_ids(elements.offsets))
                       : Batch{elements.values.size(), std::vector<Column>(batch.columns.size())};
    result.columns.push_back(elements.values);
    emit(result.select(layout_.outputs));
  }

  size_t rows_from(const Column& lists, size_t row) const {
    const bool gives_null =
        lists.is_valid(row) ? layout_.explode.empty_as_null : layout_.explode.keep_nulls;
    return std::max<size_t>(length_at(lists, row), gives_null ? 1 : 0);
  }

  void flush(const Batch& batch, std::span<const Column> lists) {
    if (rows_.empty()) return;
    const Indices rows = std::move(rows_);
    const Indices places = std::move(places_);
    Bitmap present = present_.finish();
    if (present.count_set(rows.size()) == rows.size()) present = {};
    Batch result = batch.take(rows);
    for (const Column& column : lists) {
      if (column.elements().size() > kMaxColumnRows) {
        fail<ComputeError>("a list column can hold at most {} elements in one piece",
                           kMaxColumnRows);
      }
      Vector<uint32_t> elements(rows.size());
      for (size_t i = 0; i < rows.size(); ++i) {
        elements[i] = present && !present[i] ? 0 : column.element_offset(rows[i]) + places[i];
      }
      result.columns.push_back(take(column.elements(), std::move(elements), present));
    }
    emit(result.select(layout_.outputs));
  }

  const ExplodeLayout& layout_;
  // For each row that is due: its input row, its place in that row's list, and whether it has one.
  Vector<uint32_t> rows_;
  Vector<uint32_t> places_;
  BitmapBuilder present_;
};

class ExplodeOperator final : public Operator {
 public:
  ExplodeOperator(std::vector<DataType> types, ExplodeLayout layout)
      : Operator(std::move(types)), layout_(std::move(layout)) {}
  std::unique_ptr<LocalOperator> make_local() override {
    return std::make_unique<LocalExplode>(layout_);
  }

 private:
  ExplodeLayout layout_;
};

}  // namespace

std::shared_ptr<Operator> make_explode(const Plan& plan, const Node& node) {
  const Explode& explode = *node.as<Explode>();
  std::vector<ColumnId> available = node.inputs[0]->outputs;
  std::vector<size_t> lists = positions_of(explode.keys, available);
  available.insert(available.end(), explode.ids.begin(), explode.ids.end());
  return std::make_shared<ExplodeOperator>(
      plan.types(node.outputs),
      ExplodeLayout{explode, std::move(lists), positions_of(node.outputs, available)});
}

}  // namespace frazil

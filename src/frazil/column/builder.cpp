#include "frazil/column/builder.h"

#include <functional>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/column/heap_copies.h"

namespace frazil {
namespace {

// However often shorter strings are copied, they take only a few times what their views do.
constexpr size_t kLongString = 128;
constexpr size_t kStringsAhead = 32;

}  // namespace

ColumnBuilder::ColumnBuilder(DataType type, size_t expected_rows) : type_(std::move(type)) {
  values_.reserve(expected_rows * type_.width());
  if (type_.storage() == Storage::Struct) {
    for (const Field& field : type_.fields()) children_.emplace_back(field.type, expected_rows);
  } else if (type_.is_nested()) {
    children_.emplace_back(type_.inner(), expected_rows * type_.array_size());
  }
  if (type_.storage() == Storage::List) offsets_.push_back(0);
}

void ColumnBuilder::append_nulls(size_t count) {
  if (count == 0) return;
  validity_.append_repeated(true, size_ - validity_.size());
  validity_.append_repeated(false, count);
  size_ += count;
  switch (type_.storage()) {
    case Storage::Bit: bits_.append_repeated(false, count); break;
    case Storage::List: offsets_.resize(size_ + 1, offsets_.back()); break;
    case Storage::Array: elements().append_nulls(count * type_.array_size()); break;
    case Storage::Struct:
      for (ColumnBuilder& child : children_) child.append_nulls(count);
      break;
    default: values_.resize(size_ * type_.width(), 0);
  }
}

void ColumnBuilder::close_nested() {
  if (type_.storage() == Storage::List) offsets_.push_back(static_cast<int64_t>(elements().size()));
  ++size_;
}

void ColumnBuilder::append_column(const Column& column) {
  FRAZIL_CHECK(column.type() == type_);
  if (column.size() == 0) return;
  const Bitmap validity = column.row_validity();
  if (validity && validity.count_set(column.size()) < column.size()) {
    validity_.append_repeated(true, size_ - validity_.size());
    validity_.append(validity, column.size());
  }
  if (type_.width() > 0) {
    append_fixed_width(column);
    if (type_.storage() == Storage::View) {
      const Column& source = column.is_flat() ? column : column.base();
      take_over_strings({reinterpret_cast<View*>(values_.data()) + size_, column.size()}, source,
                        validity, !column.is_flat() || column.has_sparse_heaps());
    }
  } else if (type_.storage() == Storage::Bit) {
    bits_.append(flatten(column).bits(), column.size());
  } else if (type_.is_nested()) {
    append_nested(flatten(column));
  }
  size_ += column.size();
}

void ColumnBuilder::append_fixed_width(const Column& column) {
  const size_t bytes = column.size() * type_.width();
  uint8_t* out = values_.extend(bytes);
  if (column.is_indexed()) {
    gather_values(column.base().buffer().data(), type_.width(), column.indices(), out,
                  column.base().size());
  } else {
    std::memcpy(out, flatten(column).buffer().data(), bytes);
  }
}

void ColumnBuilder::take_over_strings(std::span<View> views, const Column& source,
                                      const Bitmap& validity, bool sparse) {
  if (!source.heaps()) return;
  const Heaps& heaps = *source.heaps();
  bool copy = heaps.size() > kFewHeaps + views.size() / 8;
  sparse = sparse && !may_share_all_strings();
  if (copy || sparse) {
    size_t used = 0;
    for (size_t i = 0; i < views.size(); ++i) {
      if (validity && !validity[i]) views[i] = {};
      used += views[i].is_inline() ? 0 : views[i].size;
    }
    if (used == 0) return;
    size_t held = 0;
    for (size_t i = 0; i < heaps.size() && !copy; ++i) held += heaps[i].size();
    copy = copy || used < held / 2;
    if (copy && used >= views.size() * kLongString) copy = is_worth_copying(source.heaps(), used);
    if (copy) heaps_.reserve(used);
  }
  if (copy) {
    for (size_t i = 0; i < views.size(); ++i) {
      // After a sort or a join, the bytes lie anywhere.
      if (i + kStringsAhead < views.size())
        __builtin_prefetch(views[i + kStringsAhead].text(heaps.data()).data());
      if (!views[i].is_inline()) views[i] = heaps_.add(views[i].text(heaps.data()));
    }
    return;
  }
  // Short and long strings come in any mix, so these loops take no branch on that. `shifts` has
  // what to add to each heap's number, after a zero for the short strings.
  const auto place_of = [](const View& view) {
    return (view.heap + 1) & -static_cast<uint32_t>(!view.is_inline());
  };
  std::vector<uint32_t> shifts(heaps.size() + 1, 0);
  for (const View& view : views) shifts[place_of(view)] = 1;
  shifts[0] = 0;
  for (uint32_t heap = 0; heap < heaps.size(); ++heap) {
    if (shifts[heap + 1] != 0) shifts[heap + 1] = heaps_.adopt(heaps[heap]) - heap;
  }
  if (std::ranges::all_of(shifts, std::logical_not())) return;
  for (View& view : views) view.heap += shifts[place_of(view)];
}

void ColumnBuilder::append_nested(const Column& flat) {
  if (type_.storage() == Storage::Struct) {
    for (size_t i = 0; i < children_.size(); ++i) children_[i].append_column(flat.fields()[i]);
    return;
  }
  const size_t first = flat.element_offset(0);
  if (type_.storage() == Storage::List) {
    const int64_t shift = offsets_.back() - flat.offsets()[0];
    int64_t* out = offsets_.extend(flat.size());
    for (size_t i = 0; i < flat.size(); ++i) out[i] = flat.offsets()[i + 1] + shift;
  }
  elements().append_column(flat.elements().slice(first, flat.element_offset(flat.size()) - first));
}

Column ColumnBuilder::finish() {
  const size_t size = std::exchange(size_, 0);
  Bitmap validity;
  if (validity_.size() > 0) {
    validity_.append_repeated(true, size - validity_.size());
    validity = validity_.finish();
  }
  switch (type_.storage()) {
    case Storage::Null: return Column::nulls(type_, size);
    case Storage::Bit: return Column::of_bits(size, bits_.finish(), validity);
    case Storage::View:
      return Column::of_views(type_, values_.release(), heaps_.finish(), validity);
    case Storage::List: {
      const Buffer offsets = offsets_.release();
      offsets_.push_back(0);
      return Column::of_lists(type_, offsets, elements().finish(), validity);
    }
    case Storage::Array: return Column::of_arrays(type_, size, elements().finish(), validity);
    case Storage::Struct: {
      std::vector<Column> fields;
      fields.reserve(children_.size());
      for (ColumnBuilder& child : children_) fields.push_back(child.finish());
      return Column::of_structs(type_, size, std::move(fields), validity);
    }
    default: FRAZIL_CHECK(values_.size() == size * type_.width());
  }
  return Column::of_values(type_, values_.release(), validity);
}

}  // namespace frazil

#include "frazil/column/gather.h"

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/heap_copies.h"
#include "frazil/context/long_loop.h"
#include "frazil/platform/bit_gather.h"
#include "frazil/platform/selection.h"

namespace frazil {
namespace {

constexpr size_t kCachedBytes = size_t{2} << 20;
constexpr size_t kPrefetchDistance = 64;

Selection selection_of(const Indices& rows) {
  return {rows.bits(), size_t{rows[rows.size() - 1]} + 1, rows.size()};
}

Indices checked_indices(Vector<uint32_t> rows, const Column& elements) {
  if (elements.size() > kMaxColumnRows) {
    fail<ComputeError>("a list column can hold at most {} elements in one piece", kMaxColumnRows);
  }
  return rows;
}

Column gather_nested(const Column& base, const Indices& indices, Bitmap validity) {
  // A loop for each list would mispredict its end. This writes a fixed number of rows, and lets the
  // next list overwrite the excess, or the buffer's padding take it.
  constexpr uint32_t kStep = 8;
  static_assert(kStep * sizeof(uint32_t) <= Buffer::kPadding);
  const bool is_list = base.type().storage() == Storage::List;
  const int64_t* known = is_list ? base.offsets() : nullptr;
  const auto width = static_cast<int64_t>(is_list ? 0 : base.type().array_size());
  const size_t count = indices.size();
  Vector<int64_t> offsets(count + 1);
  Vector<uint32_t> firsts(count);
  int64_t total = offsets[0] = 0;
  for (size_t i = 0; i < count; ++i) {
    const size_t row = indices[i];
    firsts[i] = static_cast<uint32_t>(is_list ? known[row] : static_cast<int64_t>(row) * width);
    const bool dropped = is_list && validity && !validity[i];
    offsets[i + 1] = total += dropped ? 0 : is_list ? known[row + 1] - known[row] : width;
  }
  Vector<uint32_t> rows(static_cast<size_t>(total));
  for (size_t i = 0; i < count; ++i) {
    uint32_t* out = rows.data() + offsets[i];
    const uint32_t* end = rows.data() + offsets[i + 1];
    uint32_t row = firsts[i];
    do {
      for (uint32_t step = 0; step < kStep; ++step) out[step] = row + step;
      row += kStep;
      out += kStep;
    } while (out < end);
  }
  Column elements = gather(base.elements(), checked_indices(std::move(rows), base.elements()));
  if (is_list) {
    return Column::of_lists(base.type(), offsets.release(), elements, std::move(validity));
  }
  return Column::of_arrays(base.type(), count, elements, std::move(validity));
}

Column gather_flat(const Column& base, const Indices& indices, Bitmap validity) {
  const DataType& type = base.type();
  switch (type.storage()) {
    case Storage::Null: return Column::nulls(type, indices.size());
    case Storage::Bit:
      return Column::of_bits(indices.size(), gather_bits(base.bits(), indices),
                             std::move(validity));
    case Storage::List:
    case Storage::Array: return gather_nested(base, indices, std::move(validity));
    case Storage::Struct: {
      std::vector<Column> fields;
      for (const Column& field : base.fields()) fields.push_back(gather(field, indices));
      return Column::of_structs(type, indices.size(), std::move(fields), std::move(validity));
    }
    default: break;
  }
  Buffer values = Buffer::allocate(indices.size() * type.width());
  gather_values(base.buffer().data(), type.width(), indices, values.data(), base.size());
  if (type.storage() != Storage::View) {
    return Column::of_values(type, std::move(values), std::move(validity));
  }
  return Column::of_views(type, std::move(values), base.heaps(), std::move(validity),
                          /*sparse_heaps=*/true);
}

bool is_compact(const Column& column) {
  if (!column.is_flat() || column.has_sparse_heaps()) return false;
  if (column.elements() && !is_compact(column.elements())) return false;
  return std::ranges::all_of(column.fields(), is_compact);
}

// After a sort or a join of long tables, each batch has strings in nearly all their heaps. It keeps
// the list of them as it is, where the builder would renumber every heap or copy every string.
bool keeps_list_of_heaps(const Column& piece) {
  if (piece.type().storage() != Storage::View || piece.is_constant()) return false;
  const auto& heaps = (piece.is_flat() ? piece : piece.base()).heaps();
  return heaps && heaps->size() > kFewHeaps && heaps->size() <= piece.size() &&
         may_share_all_strings();
}

// The children of flat pieces are each joined in one go, and often without a copy.
Column concat_nested(const DataType& type, std::span<const Column> pieces, size_t rows) {
  std::vector<Column> parts(pieces.size());
  if (type.storage() == Storage::Struct) {
    std::vector<Column> fields;
    for (const Field& field : type.fields()) {
      for (size_t i = 0; i < pieces.size(); ++i) parts[i] = pieces[i].fields()[fields.size()];
      fields.push_back(concat_columns(field.type, parts));
    }
    return Column::of_structs(type, rows, std::move(fields), concat_validity(pieces));
  }
  const bool is_list = type.storage() == Storage::List;
  Vector<int64_t> offsets(1, 0);
  offsets.reserve(is_list ? rows + 1 : 0);
  for (size_t i = 0; i < pieces.size(); ++i) {
    const Column& piece = pieces[i];
    const size_t first = piece.element_offset(0);
    parts[i] = piece.elements().slice(first, piece.element_offset(piece.size()) - first);
    if (!is_list) continue;
    const int64_t shift = offsets.back() - piece.offsets()[0];
    std::transform(piece.offsets() + 1, piece.offsets() + 1 + piece.size(),
                   offsets.extend(piece.size()), [shift](int64_t end) { return end + shift; });
  }
  const Column elements = concat_columns(type.inner(), parts);
  return is_list ? Column::of_lists(type, offsets.release(), elements, concat_validity(pieces))
                 : Column::of_arrays(type, rows, elements, concat_validity(pieces));
}

Column repeat_row(const Column& one_row, size_t rows) {
  const DataType& type = one_row.type();
  if (!one_row.is_valid(0)) return Column::nulls(type, rows);
  if (type == Boolean) return Column::of_bits(rows, Bitmap::filled(rows, one_row.bits()[0]));
  if (type.width() == 0) return gather_flat(one_row, Vector<uint32_t>(rows, 0), {});
  Buffer values = dispatch_width(type.width(), [&]<typename T>(T) {
    return Vector<T>(rows, load<T>(one_row.buffer().data())).release();
  });
  return type.storage() == Storage::View
             ? Column::of_views(type, std::move(values), one_row.heaps(), {}, /*sparse_heaps=*/true)
             : Column::of_values(type, std::move(values));
}

}  // namespace

Column take(const Column& column, const Indices& indices, const Bitmap& validity) {
  if (column.size() == 0) {
    FRAZIL_CHECK(indices.empty() || (validity && validity.count_set(indices.size()) == 0));
    return Column::nulls(column.type(), indices.size());
  }
  if (column.is_flat()) return Column::indexed(column, indices, validity);
  if (column.is_constant()) {
    return Column::constant(column.base(), indices.size()).keep_valid(validity);
  }
  const Bitmap own = column.validity() ? gather_bits(column.validity(), indices) : Bitmap();
  return Column::indexed(column.base(), column.indices().take(indices),
                         intersect(own, validity, indices.size()));
}

Column flatten(Column column) {
  if (column.is_flat()) return column;
  if (column.is_indexed()) {
    return gather_flat(column.base(), column.indices(), column.row_validity());
  }
  if (column.size() == 1) return column.base();
  return repeat_row(column.base(), column.size());
}

Bitmap gather_bits(const Bitmap& bits, const Indices& indices) {
  const size_t rows = indices.size();
  Vector<uint8_t> out(divide_up(rows, 64) * 8, 0);
  if (rows > 0 && indices.bits() != nullptr &&
      select_bits_with_simd(bits.buffer().data(), bits.offset(), selection_of(indices),
                            reinterpret_cast<uint64_t*>(out.data())) == rows) {
    return Bitmap(out.release());
  }
  gather_packed_bits({bits.buffer().data(), bits.buffer().size()}, bits.offset(),
                     {indices.data(), rows}, out.data());
  return Bitmap(out.release());
}

void gather_values(const void* values, size_t width, const Indices& indices, void* out,
                   size_t count) {
  // What a filter kept is mostly being read for the first time, however few values there are.
  const bool is_cold = count * width > kCachedBytes || indices.size() < count;
  const size_t ahead = is_cold ? kPrefetchDistance : SIZE_MAX;
  const size_t done = indices.bits() != nullptr && !indices.empty()
                          ? select_values_with_simd(values, width, selection_of(indices), out)
                          : 0;
  dispatch_width(width, [&]<typename T>(T) {
    const auto* source = static_cast<const char*>(values);
    auto* target = static_cast<char*>(out) + done * sizeof(T);
    for (size_t first = done; first < indices.size(); first += kRowsBetweenStops) {
      if (first > done) check_stop();
      const uint32_t* next = indices.data() + first;
      const uint32_t* end = next + std::min(kRowsBetweenStops, indices.size() - first);
      for (; static_cast<size_t>(end - next) > ahead; ++next, target += sizeof(T)) {
        __builtin_prefetch(source + size_t{next[kPrefetchDistance]} * sizeof(T));
        std::memcpy(target, source + size_t{*next} * sizeof(T), sizeof(T));
      }
#pragma GCC unroll 4
      for (const uint32_t row : std::span(next, end)) {
        std::memcpy(target, source + size_t{row} * sizeof(T), sizeof(T));
        target += sizeof(T);
      }
    }
  });
}

Column compact(const Column& column) { return concat_columns(column.type(), {&column, 1}); }

Column trim_elements(const Column& lists) {
  const size_t first = lists.element_offset(0);
  const Column elements = lists.elements().slice(first, lists.element_offset(lists.size()) - first);
  if (lists.type().id() == TypeId::Array) {
    return Column::of_arrays(lists.type(), lists.size(), elements, lists.validity());
  }
  Vector<int64_t> offsets(lists.size() + 1);
  for (size_t row = 0; row < offsets.size(); ++row) {
    offsets[row] = lists.offsets()[row] - static_cast<int64_t>(first);
  }
  return Column::of_lists(lists.type(), offsets.release(), elements, lists.validity());
}

Column rejoined(std::span<const Column> pieces) {
  const Column& first = pieces[0];
  if (first.type().width() == 0 || !first.buffer()) return {};
  size_t row = 0;
  for (const Column& piece : pieces) {
    if (!is_compact(piece) || !piece.buffer().shares_block_with(first.buffer()) ||
        piece.buffer().data() != first.buffer().data() + row * first.type().width() ||
        piece.heaps() != first.heaps() ||
        piece.validity().buffer().data() != first.validity().buffer().data() ||
        (piece.validity() && piece.validity().offset() != first.validity().offset() + row)) {
      return {};
    }
    row += piece.size();
  }
  Buffer values = first.buffer().slice(0, row * first.type().width());
  return first.type().storage() == Storage::View
             ? Column::of_views(first.type(), std::move(values), first.heaps(), first.validity())
             : Column::of_values(first.type(), std::move(values), first.validity());
}

Bitmap concat_validity(std::span<const Column> pieces) {
  if (std::ranges::none_of(pieces, &Column::null_count)) return {};
  BitmapBuilder validity;
  for (const Column& piece : pieces) validity.append(piece.validity(), piece.size());
  return validity.finish();
}

Column concat_columns(const DataType& type, std::span<const Column> pieces) {
  if (pieces.size() == 1 && is_compact(pieces[0])) return pieces[0];
  if (pieces.size() == 1 && keeps_list_of_heaps(pieces[0])) {
    const Column flat = flatten(pieces[0]);
    return Column::of_views(type, flat.buffer(), flat.heaps(), flat.validity());
  }
  size_t rows = 0;
  for (const Column& piece : pieces) rows += piece.size();
  if (pieces.size() > 1) {
    if (Column whole = rejoined(pieces)) return whole;
    if (type.is_nested() && std::ranges::all_of(pieces, &Column::is_flat))
      return concat_nested(type, pieces, rows);
  }
  ColumnBuilder builder(type, rows);
  for (const Column& piece : pieces) {
    if (rows > kRowsBetweenStops) check_stop();
    builder.append_column(piece);
  }
  return builder.finish();
}

Indices true_rows(const Column& mask) {
  FRAZIL_CHECK(mask.type() == Boolean);
  const Column flat = flatten(mask);
  return Indices::of_set_bits(intersect(flat.bits(), flat.validity(), flat.size()), flat.size());
}

}  // namespace frazil

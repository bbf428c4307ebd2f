#include "frazil/store/column_codec.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/column/categories.h"
#include "frazil/column/gather.h"
#include "frazil/column/objects.h"
#include "frazil/platform/cpu.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

bool may_narrow(const DataType& type) {
  return type.storage() == Storage::Int64 || type.storage() == Storage::UInt64;
}

void add_piece(EncodedColumns& out, Buffer piece) {
  out.size += round_up(piece.size(), EncodedColumns::kAlignment);
  out.shape.push_back(piece.size());
  out.pieces.push_back(std::move(piece));
}

void add_integers(EncodedColumns& out, const Column& column) {
  const size_t rows = column.size();
  const auto* values = column.values<uint64_t>();
  const uint64_t base = rows > 0 ? values[0] - (uint64_t{1} << 31) : 0;
  Vector<uint32_t> distances(rows);
  const uint64_t seen = vectorized([=, narrow = distances.data()] {
    uint64_t bits = 0;
    for (size_t row = 0; row < rows; ++row) {
      bits |= values[row] - base;
      narrow[row] = static_cast<uint32_t>(values[row] - base);
    }
    return bits;
  });
  out.shape.push_back(base);
  add_piece(out, seen <= UINT32_MAX ? distances.release() : column.buffer());
}

void add_strings(EncodedColumns& out, const Column& column) {
  const size_t rows = column.size();
  const View* views = column.views();
  Vector<uint32_t> sizes(rows);
  size_t total = 0;
  for (size_t row = 0; row < rows; ++row) {
    sizes[row] = column.validity() && !column.validity()[row] ? 0 : views[row].size;
    total += sizes[row];
  }
  Buffer bytes = Buffer::allocate(total);
  uint8_t* end = bytes.data();
  const Buffer* heaps = column.heap_data();
  for (size_t row = 0; row < rows; end += sizes[row++]) {
    // The excess of a short string lands on the next, or in the buffer's padding.
    if (sizes[row] <= View::kInlineSize) {
      std::memcpy(end, &views[row].prefix, View::kInlineSize);
    } else {
      std::memcpy(end, views[row].text(heaps).data(), sizes[row]);
    }
  }
  add_piece(out, sizes.release());
  add_piece(out, std::move(bytes));
}

void add_elements(EncodedColumns& out, const Column& column) {
  const size_t first = column.element_offset(0);
  if (column.type().storage() == Storage::List) {
    Vector<int64_t> offsets(column.size() + 1);
    for (size_t i = 0; i < offsets.size(); ++i)
      offsets[i] = column.offsets()[i] - column.offsets()[0];
    add_piece(out, offsets.release());
  }
  out.add(column.elements().slice(first, column.element_offset(column.size()) - first));
}

}  // namespace

void require_intact(bool is_intact) {
  if (!is_intact) fail<ComputeError>("the serialised data is damaged");
}

void EncodedColumns::add(const Column& column) {
  FRAZIL_CHECK(column.is_flat());
  if (reach != Reach::Process) {
    if (column.type().has_categories()) return add(flatten(decode_categories(column)));
    if (column.type().is_nested() && is_object(column.type()))
      fail<InvalidOperationError>("values of type Object cannot leave their process");
  }
  const size_t rows = column.size();
  add_piece(*this, column.validity() ? column.validity().aligned(rows) : Buffer());
  switch (column.type().storage()) {
    case Storage::Null: break;
    case Storage::Bit: add_piece(*this, column.bits().aligned(rows)); break;
    case Storage::View: add_strings(*this, column); break;
    case Storage::List:
    case Storage::Array: add_elements(*this, column); break;
    case Storage::Struct:
      for (const Column& field : column.fields()) add(field);
      break;
    default:
      may_narrow(column.type()) ? add_integers(*this, column) : add_piece(*this, column.buffer());
  }
}

uint64_t ColumnDecoder::next_number() {
  require_intact(!shape_.empty());
  return std::exchange(shape_, shape_.subspan(1))[0];
}

Buffer ColumnDecoder::next_piece() {
  const size_t size = next_number();
  require_intact(position_ <= bytes_.size() && size <= bytes_.size() - position_);
  return bytes_.slice(
      std::exchange(position_, position_ + round_up(size, EncodedColumns::kAlignment)), size);
}

Buffer ColumnDecoder::next_piece(size_t size) {
  Buffer piece = next_piece();
  require_intact(piece.size() == size);
  return piece;
}

Buffer ColumnDecoder::next_integers(size_t rows) {
  const uint64_t base = next_number();
  Buffer stored = next_piece();
  if (stored.size() == rows * sizeof(uint64_t)) return stored;
  require_intact(stored.size() == rows * sizeof(uint32_t));
  Vector<uint64_t> values(rows);
  vectorized([=, distances = stored.as<uint32_t>(), out = values.data()] {
    for (size_t row = 0; row < rows; ++row) out[row] = base + distances[row];
  });
  return values.release();
}

Column ColumnDecoder::next_strings(const DataType& type, size_t rows, const Bitmap& validity) {
  const Buffer sizes = next_piece(rows * sizeof(uint32_t));
  const Buffer text = next_piece();
  const bool checks_text = reach_ == Reach::Storage && type == String;
  Vector<View> views(rows);
  Heaps heaps;
  size_t heap_start = 0;
  for (size_t row = 0, at = 0; row < rows; ++row) {
    const size_t size = sizes.as<uint32_t>()[row];
    if (size > std::min(text.size() - at, View::kMaxSize)) require_intact(false);
    const std::string_view value(text.as<char>() + at, size);
    if (checks_text) require_intact(is_valid_utf8(value));
    if (size > View::kInlineSize && (heaps.empty() || at + size - heap_start > View::kMaxSize)) {
      heap_start = at;
      heaps.push_back(text.slice(at, std::min(text.size() - at, View::kMaxSize)));
    }
    views[row] = View::of(value, heaps.size() - 1, at - heap_start);
    at += size;
  }
  return Column::of_views(type, views.release(),
                          heaps.empty() ? nullptr : std::make_shared<const Heaps>(std::move(heaps)),
                          validity);
}

Column ColumnDecoder::next_lists(const DataType& type, size_t rows, const Bitmap& validity) {
  const Buffer offsets = next_piece((rows + 1) * sizeof(int64_t));
  const std::span ends(offsets.as<int64_t>(), rows + 1);
  require_intact(ends[0] == 0 && std::ranges::is_sorted(ends));
  return Column::of_lists(type, offsets, next(type.inner(), ends[rows]), validity);
}

Column ColumnDecoder::next(const DataType& type, size_t rows) {
  require_intact(reach_ == Reach::Process || rows <= kMaxColumnRows);
  if (reach_ != Reach::Process && type.has_categories())
    return type.categories()->encode(next(String, rows)).relabel(type);
  const auto bitmap = [&](Buffer bits) {
    require_intact(bits.size() >= divide_up(rows, 8));
    return Bitmap(std::move(bits));
  };
  Buffer first = next_piece();
  const Bitmap validity = first.size() > 0 || type.is_null() ? bitmap(std::move(first)) : Bitmap();
  switch (type.storage()) {
    case Storage::Null: return Column::nulls(type, rows);
    case Storage::Bit: return Column::of_bits(rows, bitmap(next_piece()), validity);
    case Storage::View: return next_strings(type, rows, validity);
    case Storage::List: return next_lists(type, rows, validity);
    case Storage::Array:
      return Column::of_arrays(type, rows, next(type.inner(), rows * type.array_size()), validity);
    case Storage::Struct: {
      std::vector<Column> fields;
      for (const Field& field : type.fields()) fields.push_back(next(field.type, rows));
      return Column::of_structs(type, rows, std::move(fields), validity);
    }
    default:
      return Column::of_values(
          type, may_narrow(type) ? next_integers(rows) : next_piece(rows * type.width()), validity);
  }
}

}  // namespace frazil

#include "frazil/column/row_bytes.h"

#include <cstring>
#include <string_view>

#include "frazil/base/hash.h"
#include "frazil/column/categories.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"
#include "frazil/column/objects.h"

namespace frazil {
namespace {

// The encoding: a marker byte for each value, then its payload.
//   number   its ordered bits, big-endian
//   string   to be ordered: its bytes, with 0x00 written as 0x00 0xff, then 0x00 0x00
//            otherwise: its size in one byte, or else in kLongSize and four more; then its bytes
//   list     its elements, then kEnd
//   struct   its fields
enum Marker : char { kEnd = 0, kNull = 1, kValue = 2 };
constexpr uint8_t kLongSize = 0xff;

constexpr size_t kFingerprintRows = 16;
constexpr size_t kFingerprintLists = 2;

// One row's encoding. Unlike a std::string, it can be written a word at a time.
class RowText {
 public:
  void clear() { size_ = 0; }
  std::string_view text() const { return {bytes_.data(), size_}; }

  // Where up to `most` more bytes go. Call end_at() after writing them.
  char* room_for(size_t most) {
    if (size_ + most > bytes_.size()) [[unlikely]]
      bytes_.resize(2 * (size_ + most));
    return bytes_.data() + size_;
  }
  void end_at(const char* end) { size_ = end - bytes_.data(); }
  void add(char byte) {
    *room_for(1) = byte;
    ++size_;
  }

 private:
  Vector<char> bytes_;
  size_t size_ = 0;
};

template <typename Bits>
void store_big_endian(char* out, Bits bits) {
  if constexpr (sizeof(Bits) == 16) {
    store_big_endian(out, static_cast<uint64_t>(bits >> 64));
    store_big_endian(out + 8, static_cast<uint64_t>(bits));
  } else {
    store(out, static_cast<Bits>(__builtin_bswap64(bits) >> (64 - 8 * sizeof(Bits))));
  }
}

class RowEncoder {
 public:
  RowEncoder(const Column& column, RowBytes purpose) : column_(flatten(column)) {
    if (column_.elements()) children_.emplace_back(column_.elements(), purpose);
    for (const Column& field : column_.fields()) children_.emplace_back(field, purpose);
    const DataType& type = column_.type();
    if (is_object(type) && purpose != RowBytes::Exact) {
      if (purpose != RowBytes::Key)
        fail<InvalidOperationError>("values of dtype `object` have no order");
      append_ = &RowEncoder::append_each<&RowEncoder::append_object>;
    } else if (type.id() == TypeId::Categorical && purpose == RowBytes::Ordered) {
      labels_ = type.categories()->labels();
      append_ = &RowEncoder::append_each<&RowEncoder::append_label>;
    } else {
      append_ = appender_for(type, purpose);
    }
  }

  void append(size_t first, size_t end, RowText& out) const { (this->*append_)(first, end, out); }

 private:
  using Appender = void (RowEncoder::*)(size_t first, size_t end, RowText& out) const;

  // This stands before its use, since Clang 19 would otherwise not instantiate it.
  template <typename T>
  void append_numbers(size_t first, size_t end, RowText& out) const {
    constexpr size_t kSize = sizeof(ordered_bits(T{}));
    const Bitmap& validity = column_.validity();
    const T* values = column_.values<T>();
    char* next = out.room_for((end - first) * (1 + kSize));
    for (size_t row = first; row < end; ++row) {
      const bool is_valid = !validity || validity[row];
      *next = is_valid ? kValue : kNull;
      store_big_endian(next + 1, ordered_bits(values[row]));
      next += is_valid ? 1 + kSize : 1;
    }
    out.end_at(next);
  }

  static Appender appender_for(const DataType& type, RowBytes purpose) {
    switch (type.storage()) {
      case Storage::Null:
      case Storage::Struct: return &RowEncoder::append_each<&RowEncoder::append_fields>;
      case Storage::Bit: return &RowEncoder::append_each<&RowEncoder::append_bit>;
      case Storage::View:
        return purpose == RowBytes::Ordered
                   ? &RowEncoder::append_each<&RowEncoder::append_ordered_string>
                   : &RowEncoder::append_each<&RowEncoder::append_sized_string>;
      case Storage::List:
      case Storage::Array: return &RowEncoder::append_each<&RowEncoder::append_elements>;
      default: break;
    }
    const auto of_numbers = []<typename T>(T) -> Appender {
      return &RowEncoder::append_numbers<T>;
    };
    if (purpose == RowBytes::Exact) return dispatch_width(type.width(), of_numbers);
    return type == Float16 ? of_numbers(Half{}) : dispatch_number(type.storage(), of_numbers);
  }

  template <void (RowEncoder::*kPayload)(size_t, RowText&) const>
  void append_each(size_t first, size_t end, RowText& out) const {
    const Bitmap& validity = column_.validity();
    for (size_t row = first; row < end; ++row) {
      const bool is_valid = !validity || validity[row];
      out.add(is_valid ? kValue : kNull);
      if (is_valid) (this->*kPayload)(row, out);
    }
  }

  void append_bit(size_t row, RowText& out) const {
    out.add(static_cast<char>(column_.bits()[row]));
  }

  void append_object(size_t row, RowText& out) const {
    const auto [pool, index] = object_at(column_, row);
    char* next = out.room_for(sizeof(uint64_t));
    store<uint64_t>(next, pool->key(index));
    out.end_at(next + sizeof(uint64_t));
  }

  void append_fields(size_t row, RowText& out) const {
    for (const RowEncoder& field : children_) field.append(row, row + 1, out);
  }

  void append_elements(size_t row, RowText& out) const {
    children_[0].append(column_.element_offset(row), column_.element_offset(row + 1), out);
    out.add(kEnd);
  }

  void append_sized_string(size_t row, RowText& out) const {
    const View& view = column_.views()[row];
    char* next = out.room_for(sizeof(View) + view.size);
    *next++ = static_cast<char>(std::min<uint32_t>(view.size, kLongSize));
    if (view.size >= kLongSize) {
      store(next, view.size);
      next += sizeof(view.size);
    }
    copy_text(view, column_, next);
    out.end_at(next + view.size);
  }

  void append_ordered_string(size_t row, RowText& out) const {
    append_ordered_text(column_.views()[row], column_, out);
  }

  void append_label(size_t row, RowText& out) const {
    append_ordered_text(labels_.views()[column_.values<uint32_t>()[row]], labels_, out);
  }

  static void append_ordered_text(const View& view, const Column& strings, RowText& out) {
    char* next = out.room_for(sizeof(View) + view.size);
    copy_text(view, strings, next);
    if (const std::string_view text = view.text(strings.heap_data());
        text.find('\0') == std::string_view::npos) {
      next += text.size();
    } else {
      next = out.room_for(2 * text.size() + 2);
      for (const char byte : text) {
        *next++ = byte;
        if (byte == '\0') *next++ = '\xff';
      }
    }
    store<uint16_t>(next, 0);
    out.end_at(next + 2);
  }

  // It may write a short string's padding too.
  static void copy_text(const View& view, const Column& strings, char* out) {
    const char* text = view.text(strings.heap_data()).data();
    view.is_inline() ? std::memcpy(out, text, View::kInlineSize)
                     : std::memcpy(out, text, view.size);
  }

  Column column_;
  Column labels_;
  std::vector<RowEncoder> children_;
  Appender append_;
};

}  // namespace

Column encode_rows(const Column& column, RowBytes purpose) {
  const RowEncoder encoder(column, purpose);
  Vector<View> views(column.size());
  HeapWriter heaps;
  RowText bytes;
  for (size_t row = 0; row < views.size(); ++row) {
    bytes.clear();
    encoder.append(row, row + 1, bytes);
    views[row] = heaps.add(bytes.text());
  }
  return Column::of_views(Binary, views.release(), heaps.finish(), column.row_validity());
}

bool identical(const Column& left, const Column& right) {
  if (left.is(right)) return true;
  if (left.type() != right.type() || left.size() != right.size()) return false;
  const RowEncoder left_encoder(left, RowBytes::Exact);
  const RowEncoder right_encoder(right, RowBytes::Exact);
  RowText left_bytes;
  RowText right_bytes;
  for (size_t row = 0; row < left.size() && left_bytes.text() == right_bytes.text(); ++row) {
    left_bytes.clear();
    right_bytes.clear();
    left_encoder.append(row, row + 1, left_bytes);
    right_encoder.append(row, row + 1, right_bytes);
  }
  return left_bytes.text() == right_bytes.text();
}

size_t fingerprint(const Column& column) {
  size_t hash = hash_combine(column.type().hash(), column.size());
  const Column first = flatten(column.slice(0, std::min(column.size(), kFingerprintRows)));
  if (!column.type().is_nested()) {
    RowText bytes;
    RowEncoder(first, RowBytes::Exact).append(0, first.size(), bytes);
    return hash_combine(hash, hash_bytes(bytes.text()));
  }
  for (const Column& field : first.fields()) hash = hash_combine(hash, fingerprint(field));
  for (size_t row = 0; first.elements() && row < std::min(first.size(), kFingerprintLists); ++row) {
    if (first.is_valid(row)) hash = hash_combine(hash, fingerprint(first.elements_at(row)));
  }
  return hash;
}

}  // namespace frazil

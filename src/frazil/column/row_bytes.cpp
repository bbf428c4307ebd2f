#include "frazil/column/row_bytes.h"

#include <string>

#include "frazil/base/hash.h"
#include "frazil/column/builder.h"
#include "frazil/column/categories.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"
#include "frazil/column/objects.h"

namespace frazil {
namespace {

// The encoding: a marker byte for each value, then its payload.
//   number   its ordered bits, big-endian
//   string   its bytes, with 0x00 written as 0x00 0xff, then 0x00 0x00
//   list     its elements, then kEnd
//   struct   its fields
enum Marker : char { kEnd = 0, kNull = 1, kValue = 2 };

constexpr size_t kFingerprintRows = 16;

class RowEncoder {
 public:
  RowEncoder(const Column& column, RowBytes purpose) : column_(flatten(column)), purpose_(purpose) {
    if (column_.type().id() == TypeId::Categorical && purpose == RowBytes::Ordered) {
      labels_ = column_.type().categories()->labels();
    }
    compares_objects_ = purpose != RowBytes::Exact && is_object(column_.type());
    if (compares_objects_ && purpose != RowBytes::Key) {
      fail<InvalidOperationError>("values of dtype `object` have no order");
    }
    if (column_.elements()) children_.emplace_back(column_.elements(), purpose);
    for (const Column& field : column_.fields()) children_.emplace_back(field, purpose);
  }

  void append(size_t row, std::string& out) const {
    if (!column_.is_valid(row)) {
      out += kNull;
      return;
    }
    out += kValue;
    if (compares_objects_) {
      const auto [pool, index] = object_at(column_, row);
      const uint64_t key = pool->key(index);
      out.append(reinterpret_cast<const char*>(&key), sizeof(key));
      return;
    }
    switch (column_.type().storage()) {
      case Storage::Bit: out += static_cast<char>(column_.bits()[row]); break;
      case Storage::View: append_text(column_.string_at(row), out); break;
      case Storage::List:
      case Storage::Array:
        children_[0].append_all(column_.element_offset(row), column_.element_offset(row + 1), out);
        out += kEnd;
        break;
      case Storage::Struct:
        for (const RowEncoder& field : children_) field.append(row, out);
        break;
      default: append_number(row, out);
    }
  }

 private:
  // Lists of plain numbers are written in one go, which is several times quicker.
  void append_all(size_t first, size_t end, std::string& out) const {
    const DataType& type = column_.type();
    if (purpose_ == RowBytes::Exact || column_.validity() || type == Float16 ||
        (!type.is_numeric() && !type.is_temporal())) {
      for (size_t row = first; row < end; ++row) append(row, out);
      return;
    }
    dispatch_number(type.storage(), [&]<typename T>(T) {
      const size_t before = out.size();
      out.resize(before + (end - first) * (1 + sizeof(T)));
      char* next = out.data() + before;
      for (const T value : std::span(column_.values<T>() + first, end - first)) {
        const auto bits = ordered_bits(value);
        *next++ = kValue;
#pragma GCC unroll 16
        for (size_t byte = 0; byte < sizeof(T); ++byte)
          next[byte] = static_cast<char>(bits >> (8 * (sizeof(T) - 1 - byte)));
        next += sizeof(T);
      }
    });
  }

  static void append_text(std::string_view text, std::string& out) {
    for (const char byte : text) {
      out += byte;
      if (byte == '\0') out += '\xff';
    }
    out.append(2, '\0');
  }

  void append_number(size_t row, std::string& out) const {
    const DataType& type = column_.type();
    const auto append_ordered = [&]<typename T>(T) {
      const auto bits = ordered_bits(column_.values<T>()[row]);
      for (size_t byte = sizeof(bits); byte-- > 0;) out += static_cast<char>(bits >> (8 * byte));
    };
    if (labels_) {
      append_text(labels_.string_at(column_.values<uint32_t>()[row]), out);
    } else if (purpose_ == RowBytes::Exact) {
      out.append(column_.values<char>() + row * type.width(), type.width());
    } else if (type == Float16) {
      append_ordered(Half{});
    } else {
      dispatch_number(type.storage(), append_ordered);
    }
  }

  Column column_;
  RowBytes purpose_;
  bool compares_objects_ = false;
  Column labels_;
  std::vector<RowEncoder> children_;
};

}  // namespace

Column encode_rows(const Column& column, RowBytes purpose) {
  const RowEncoder encoder(column, purpose);
  ColumnBuilder builder(Binary, column.size());
  std::string bytes;
  for (size_t row = 0; row < column.size(); ++row) {
    bytes.clear();
    encoder.append(row, bytes);
    builder.append_string(bytes);
  }
  return builder.finish().keep_valid(column.row_validity());
}

bool identical(const Column& left, const Column& right) {
  if (left.is(right)) return true;
  if (left.type() != right.type() || left.size() != right.size()) return false;
  const RowEncoder left_encoder(left, RowBytes::Exact);
  const RowEncoder right_encoder(right, RowBytes::Exact);
  std::string left_bytes;
  std::string right_bytes;
  for (size_t row = 0; row < left.size() && left_bytes == right_bytes; ++row) {
    left_bytes.clear();
    right_bytes.clear();
    left_encoder.append(row, left_bytes);
    right_encoder.append(row, right_bytes);
  }
  return left_bytes == right_bytes;
}

size_t fingerprint(const Column& column) {
  const size_t rows = std::min(column.size(), kFingerprintRows);
  const RowEncoder encoder(column.slice(0, rows), RowBytes::Exact);
  std::string bytes;
  for (size_t row = 0; row < rows; ++row) encoder.append(row, bytes);
  return hash_combine(hash_combine(column.type().hash(), column.size()), hash_bytes(bytes));
}

}  // namespace frazil

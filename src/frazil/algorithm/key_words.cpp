#include "frazil/algorithm/key_words.h"

#include <limits>

#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

template <typename T>
uint64_t word_of(T value, size_t part) {
  if constexpr (std::is_same_v<T, Half>) {
    const unsigned magnitude = value.bits & 0x7fffU;
    if (magnitude > 0x7c00) return 0x7e00;
    return magnitude == 0 ? 0 : value.bits;
  } else if constexpr (std::is_floating_point_v<T>) {
    const T canonical = value != value ? std::numeric_limits<T>::quiet_NaN() : value + T{0};
    return load<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(&canonical);
  } else if constexpr (sizeof(T) == 16) {
    return static_cast<uint64_t>(value >> (64 * part));
  } else {
    return static_cast<uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse)
  }
}

template <typename T>
void fill_words(const Column& column, size_t part, uint64_t* out) {
  const size_t rows = column.size();
  const T* values = (column.is_flat() ? column : column.base()).values<T>();
  Vector<T> gathered;
  if (column.is_indexed()) {
    // Such a value is its own word.
    constexpr bool kIsWord = std::is_integral_v<T> && sizeof(T) == sizeof(uint64_t);
    if (!kIsWord) gathered.resize(rows);
    gather_values(values, sizeof(T), column.indices(),
                  kIsWord ? static_cast<void*>(out) : gathered.data(), column.base().size());
    if (kIsWord) return;
    values = gathered.data();
  }
  if (column.is_constant()) {
    std::fill_n(out, rows, word_of(values[0], part));
  } else {
    vectorized([=] {
      for (size_t i = 0; i < rows; ++i) out[i] = word_of(values[i], part);
    });
  }
}

}  // namespace

size_t key_word_count(const DataType& type) {
  if (type.storage() == Storage::View) return 0;
  return type == Boolean ? 1 : divide_up(type.width(), 8);
}

const uint64_t* key_words(const Column& column, size_t part, Vector<uint64_t>& scratch) {
  const Storage storage = column.type().storage();
  if (column.is_flat() && (storage == Storage::Int64 || storage == Storage::UInt64)) {
    return column.values<uint64_t>();
  }
  scratch.clear();
  scratch.resize(column.size());
  if (storage == Storage::Bit) {
    const Bitmap bits = flatten(column).bits();
    for (size_t i = 0; i < column.size(); ++i) scratch[i] = static_cast<uint64_t>(bits[i]);
  } else if (storage == Storage::Float16) {
    fill_words<Half>(column, part, scratch.data());
  } else {
    dispatch_number(storage, [&]<typename T>(T) { fill_words<T>(column, part, scratch.data()); });
  }
  return scratch.data();
}

Column column_from_key_words(const DataType& type, std::span<const Vector<uint64_t>> parts,
                             size_t rows, Bitmap validity) {
  if (type == Boolean) {
    const Bitmap bits = Bitmap::from_test(rows, [&](size_t i) { return parts[0][i] != 0; });
    return Column::of_bits(rows, bits, std::move(validity));
  }
  Buffer values = Buffer::allocate(rows * type.width());
  dispatch_width(type.width(), [&]<typename T>(T) {
    T* out = values.as<T>();
    for (size_t i = 0; i < rows; ++i) {
      out[i] = static_cast<T>(parts[0][i]);
      if constexpr (sizeof(T) == 16) out[i] |= static_cast<T>(parts[1][i]) << 64;
    }
  });
  return Column::of_values(type, std::move(values), std::move(validity));
}

}  // namespace frazil

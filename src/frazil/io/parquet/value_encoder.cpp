#include "frazil/io/parquet/value_encoder.h"

#include <bit>

#include "frazil/column/dispatch.h"
#include "frazil/column/string_table.h"
#include "frazil/platform/cpu.h"

namespace frazil::parquet_io {
namespace {

constexpr size_t kGroup = 8;
// Shorter runs of one value save too little to be worth a reader's switch.
constexpr size_t kShortestRun = 32;
// A dictionary stays small enough for the caches of its writer and its readers.
constexpr size_t kMaxDictionaryValues = 32 << 10;
constexpr size_t kMaxDictionaryBytes = size_t{1} << 20;
// How many values are looked up between two decisions whether to go on.
constexpr size_t kTrialValues = 4096;

void append_packed(Bytes& out, std::span<const uint32_t> values, size_t width) {
  if (values.empty()) return;
  const size_t groups = divide_up(values.size(), kGroup);
  append_varint(out, groups * 2 + 1);
  vectorized([=, next = out.extend(groups * width)]() {
    uint8_t* to = next;
    const auto mask = static_cast<uint32_t>(low_bits(width));
    uint64_t pending = 0;
    size_t bits = 0;
    // Two at a time, which with the seven bits that may be pending fit a word.
    for (size_t i = 0; i < groups * kGroup; i += 2) {
      const uint64_t first = i < values.size() ? values[i] & mask : 0;
      const uint64_t second = i + 1 < values.size() ? values[i + 1] & mask : 0;
      pending |= (first | second << width) << bits;
      bits += 2 * width;
      store(to, pending);
      to += bits / 8;
      pending >>= bits / 8 * 8;
      bits %= 8;
    }
  });
}

void append_strings(Bytes& out, const Column& strings) {
  const std::span views(strings.views(), strings.size());
  size_t bytes = views.size() * sizeof(uint32_t);
  for (const View& view : views) bytes += view.size;
  uint8_t* to = out.extend(bytes);
  const Buffer* const heaps = strings.heap_data();
  for (const View& view : views) {
    // A short string's view is its stored form already.
    store(to, view);
    if (!view.is_inline()) std::memcpy(to + sizeof(uint32_t), view.text(heaps).data(), view.size);
    to += sizeof(uint32_t) + view.size;
  }
}

template <typename To>
void append_converted(Bytes& out, const Column& values) {
  uint8_t* const to = out.extend(values.size() * sizeof(To));
  dispatch_integer(values.type().storage(), [&]<typename T>(T) {
    const T* const from = values.values<T>();
    for (size_t i = 0; i < values.size(); ++i) store(to + i * sizeof(To), static_cast<To>(from[i]));
  });
}

// Has the interface of StringTable, for values of up to eight bytes, which it tells apart by bits.
template <typename T>
class NumberTable {
 public:
  size_t size() const { return values_.size(); }
  Column strings(const DataType& type) const { return Column::of_values(type, values_.share()); }

  void insert(const Column& column, uint32_t* ids) {
    const size_t wanted = std::bit_ceil(4 * (size() + column.size()));
    if (wanted > slots_.size()) {
      slots_ = Vector<uint16_t>(wanted, 0);
      for (size_t id = 0; id < size(); ++id) *find(values_[id]) = static_cast<uint16_t>(id + 1);
    }
    const T* const all = column.values<T>();
    for (size_t i = 0, count = column.size(); i < count; ++i) {
      uint16_t* const slot = find(all[i]);
      if (*slot == 0) {
        values_.push_back(all[i]);
        *slot = static_cast<uint16_t>(size());
      }
      ids[i] = *slot - 1;
    }
  }

 private:
  static_assert(kMaxDictionaryValues + kTrialValues < UINT16_MAX);

  uint16_t* find(T value) {
    const uint64_t bits = value;
    const size_t mask = slots_.size() - 1;
    size_t at = ((bits ^ bits >> 32) * 0x9E3779B97F4A7C15 >> 44) & mask;
    while (slots_[at] != 0 && values_[slots_[at] - 1] != value) at = (at + 1) & mask;
    return &slots_[at];
  }

  Vector<uint16_t> slots_;  // An id plus one.
  Vector<T> values_;
};

template <typename Table>
std::optional<Dictionary> fill_dictionary(std::span<const Column> pieces) {
  size_t total = 0;
  for (const Column& piece : pieces) total += piece.size();
  Table table;
  Vector<uint32_t> indices;
  indices.reserve(total);
  size_t bytes = 0;
  for (const Column& piece : pieces) {
    for (size_t done = 0; done < piece.size(); done += kTrialValues) {
      const Column part = piece.slice(done, std::min(kTrialValues, piece.size() - done));
      const size_t before = table.size();
      table.insert(part, indices.extend(part.size()));
      if (part.heaps() && table.size() > before) {
        bytes += (table.size() - before) * part.views()[part.size() / 2].size;
      }
      const bool rarely_repeats =
          indices.size() >= kTrialValues && table.size() > indices.size() / 16 * 15;
      if (rarely_repeats || table.size() > std::min(kMaxDictionaryValues, total / 2) ||
          bytes > kMaxDictionaryBytes) {
        return std::nullopt;
      }
    }
  }
  if (total == 0) return std::nullopt;
  return Dictionary{table.strings(pieces[0].type()), std::move(indices)};
}

}  // namespace

void append_runs(Bytes& out, std::span<const uint32_t> values, size_t width) {
  size_t written = 0;
  // Packed values come in whole groups, so a run can start only at one.
  for (size_t start = 0; start + kShortestRun <= values.size();) {
    const uint32_t value = values[start];
    uint32_t differences = 0;
    for (size_t i = 0; i < kShortestRun; ++i) differences |= values[start + i] ^ value;
    size_t end = start + kShortestRun;
    if (differences == 0) {
      while (end < values.size() && values[end] == value) ++end;
      append_packed(out, values.subspan(written, start - written), width);
      append_varint(out, 2 * (end - start));
      store(out.extend(divide_up(width, 8)), value);
      written = end;
    }
    start = end;
  }
  append_packed(out, values.subspan(written), width);
}

void append_plain(Bytes& out, const Column& values, const FlatColumn& column) {
  const DataType& type = values.type();
  if (values.size() == 0) return;
  if (type == Boolean) {
    const size_t bytes = divide_up(values.size(), 8);
    out.append({values.bits().aligned(values.size()).data(), bytes});
    out.back() &= low_bits(values.size() - 8 * (bytes - 1));
  } else if (column.physical == PhysicalType::Bytes) {
    append_strings(out, values);
  } else if (type == Binary) {
    for (size_t row = 0; row < values.size(); ++row) {
      const std::string_view value = values.string_at(row);
      if (value.size() != column.width) {
        fail<ComputeError>("a value has {} bytes, but its Parquet column has a fixed size of {}",
                           value.size(), column.width);
      }
      std::ranges::copy(value, out.extend(value.size()));
    }
  } else if (type.is_decimal() && column.physical == PhysicalType::FixedBytes) {
    for (const uint8_t* value = values.buffer().data();
         value != values.buffer().data() + values.buffer().size(); value += sizeof(int128_t)) {
      std::reverse_copy(value, value + column.width, out.extend(column.width));
    }
  } else if (type.width() == column.width) {
    out.append({values.buffer().data(), values.size() * column.width});
  } else {
    column.width == 4 ? append_converted<int32_t>(out, values)
                      : append_converted<int64_t>(out, values);
  }
}

std::optional<Dictionary> make_dictionary(std::span<const Column> pieces) {
  const DataType& type = pieces[0].type();
  if (type.storage() == Storage::View) return fill_dictionary<StringTable>(pieces);
  if (type == Float16) return std::nullopt;
  switch (type.width()) {
    case 1: return fill_dictionary<NumberTable<uint8_t>>(pieces);
    case 2: return fill_dictionary<NumberTable<uint16_t>>(pieces);
    case 4: return fill_dictionary<NumberTable<uint32_t>>(pieces);
    case 8: return fill_dictionary<NumberTable<uint64_t>>(pieces);
    default: return std::nullopt;
  }
}

Dictionary dictionary_of(const Column& labels, std::span<const Column> pieces) {
  StringTable table;
  Vector<uint32_t> indices(labels.size());
  table.insert(labels, indices.data());
  indices.clear();
  for (const Column& piece : pieces) table.find(piece, indices.extend(piece.size()));
  return {labels, std::move(indices)};
}

}  // namespace frazil::parquet_io

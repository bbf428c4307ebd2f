#include "frazil/io/parquet/statistics_encoder.h"

#include "frazil/column/dispatch.h"
#include "frazil/column/scalar.h"
#include "frazil/io/parquet/thrift_writer.h"

namespace frazil::parquet_io {
namespace {

constexpr size_t kMaxBoundBytes = 1024;

std::optional<Extremes> string_extremes(std::span<const Column> pieces) {
  struct Found {
    std::string_view text;
    const Column* piece = nullptr;
    size_t row = 0;
  };
  Found lower;
  Found upper;
  // The first four bytes, in the order that compares them, settle most strings.
  uint32_t lowest = UINT32_MAX;
  uint32_t highest = 0;
  for (const Column& piece : pieces) {
    const View* const views = piece.views();
    for (size_t row = 0, rows = piece.size(); row < rows; ++row) {
      const uint32_t prefix = __builtin_bswap32(views[row].prefix);
      if (prefix > lowest && prefix < highest) continue;
      const std::string_view text = views[row].text(piece.heap_data());
      if (lower.piece == nullptr || text < lower.text) lower = {text, &piece, row};
      if (upper.piece == nullptr || text > upper.text) upper = {text, &piece, row};
      lowest = std::min(lowest, prefix);
      highest = std::max(highest, prefix);
    }
  }
  if (lower.piece == nullptr) return std::nullopt;
  return Extremes{lower.piece->slice(lower.row, 1), upper.piece->slice(upper.row, 1)};
}

template <typename T>
std::optional<Extremes> number_extremes(std::span<const Column> pieces) {
  std::optional<std::pair<T, T>> bounds;
  bool has_nan = false;
  for (const Column& piece : pieces) {
    for (const T value : std::span(piece.values<T>(), piece.size())) {
      if (bounds && value >= bounds->first && value <= bounds->second) [[likely]]
        continue;
      has_nan |= value != value;  // NOLINT(misc-redundant-expression)
      bounds = bounds ? std::pair(std::min(bounds->first, value), std::max(bounds->second, value))
                      : std::pair(value, value);
    }
  }
  if (!bounds || has_nan) return std::nullopt;
  // The format asks for the zeros that include both.
  if constexpr (std::is_floating_point_v<T>) {
    bounds = {bounds->first == 0 ? -T{0} : bounds->first,
              bounds->second == 0 ? T{0} : bounds->second};
  }
  const DataType& type = pieces[0].type();
  return Extremes{Scalar(type, bounds->first).column(), Scalar(type, bounds->second).column()};
}

std::optional<Extremes> boolean_extremes(std::span<const Column> pieces) {
  size_t count = 0;
  size_t set = 0;
  for (const Column& piece : pieces) {
    count += piece.size();
    set += piece.size() > 0 ? piece.bits().count_set(piece.size()) : 0;
  }
  if (count == 0) return std::nullopt;
  return Extremes{Scalar(set == count).column(), Scalar(set > 0).column()};
}

}  // namespace

std::optional<Extremes> find_extremes(std::span<const Column> pieces) {
  if (pieces.empty()) return std::nullopt;
  const DataType& type = pieces[0].type();
  if (type.storage() == Storage::View) return string_extremes(pieces);
  if (type == Boolean) return boolean_extremes(pieces);
  // Readers would compare the bytes of 128-bit integers in the wrong order.
  if (type.is_null() || type == Float16 || type == Int128 || type == UInt128) return std::nullopt;
  return dispatch_number(type.storage(), [&]<typename T>(T) { return number_extremes<T>(pieces); });
}

EncodedBounds encode_bounds(const std::optional<Extremes>& extremes, const FlatColumn& column) {
  if (!extremes) return std::nullopt;
  if (column.type.storage() == Storage::View) {
    const std::pair texts(extremes->lower.string_at(0), extremes->upper.string_at(0));
    if (std::max(texts.first.size(), texts.second.size()) > kMaxBoundBytes) return std::nullopt;
    return EncodedBounds(texts);
  }
  const auto stored = [&](const Column& value) {
    Bytes bytes;
    append_plain(bytes, value, column);
    return std::string(text_of(bytes));
  };
  return std::pair(stored(extremes->lower), stored(extremes->upper));
}

}  // namespace frazil::parquet_io

#include "frazil/io/parquet/statistics.h"

#include <cmath>

#include "frazil/column/dispatch.h"
#include "frazil/column/scalar.h"
#include "frazil/io/parquet/plain_values.h"

namespace frazil::parquet_io {
namespace {

// A placeholder if the bytes are no usable bound: NaN, or text that was cut within a character.
Column decode_bound(const FlatColumn& column, std::optional<std::string_view> stored) {
  if (!stored) return {};
  std::string bytes(*stored);
  if (column.physical == PhysicalType::Bytes) {
    const auto size = static_cast<uint32_t>(bytes.size());
    bytes.insert(0, reinterpret_cast<const char*>(&size), sizeof(size));
  }
  try {
    const Column bound = decode_plain(column, Buffer::copy_of(bytes.data(), bytes.size()), 1);
    return column.type.is_float() && std::isnan(Scalar::at(bound, 0).as_double()) ? Column()
                                                                                  : bound;
  } catch (const ComputeError&) {
    return {};
  }
}

bool is_above(const Column& left, const Column& right) {
  const DataType& type = left.type();
  if (type.storage() == Storage::View) return left.string_at(0) > right.string_at(0);
  if (type == Boolean) return left.bits()[0] && !right.bits()[0];
  if (type.is_float()) return Scalar::at(left, 0).as_double() > Scalar::at(right, 0).as_double();
  return dispatch_integer(
      type.storage(), [&]<typename T>(T) { return left.values<T>()[0] > right.values<T>()[0]; });
}

}  // namespace

ChunkStatistics decode_statistics(const StoredLeaf& leaf, const StoredStatistics& stored) {
  ChunkStatistics result;
  if (leaf.has_sound_null_count) result.null_count = stored.null_count;
  if (leaf.bounds == SoundBounds::Neither) return result;
  const auto& bounds = leaf.bounds == SoundBounds::New ? stored.new_bounds : stored.old_bounds;
  result.lower = decode_bound(leaf.column, bounds[0]);
  result.upper = decode_bound(leaf.column, bounds[1]);
  // A writer that met NaN may have got the other bound wrong too.
  if (!result.lower || !result.upper || is_above(result.lower, result.upper))
    result.lower = result.upper = {};
  return result;
}

}  // namespace frazil::parquet_io

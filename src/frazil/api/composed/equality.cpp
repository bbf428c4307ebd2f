// Whether two series or frames hold the same values.

#include <cmath>

#include "frazil/api/data_frame.h"
#include "frazil/base/check.h"
#include "frazil/column/categories.h"
#include "frazil/column/gather.h"
#include "frazil/column/objects.h"
#include "frazil/function/scalar/row_comparison.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

bool is_close(double left, double right, Tolerance tolerance) {
  if (left == right || (std::isnan(left) && std::isnan(right))) return true;
  if (std::isinf(left) || std::isinf(right)) return false;
  const double larger = std::max(std::abs(left), std::abs(right));
  return std::abs(left - right) <= std::max(tolerance.relative * larger, tolerance.absolute);
}

// For flat columns of one type.
bool same_value(const Column& left, size_t i, const Column& right, size_t j, Tolerance tolerance) {
  if (!left.is_valid(i) || !right.is_valid(j)) return left.is_valid(i) == right.is_valid(j);
  switch (left.type().storage()) {
    case Storage::Bit: return left.bits()[i] == right.bits()[j];
    case Storage::View: return left.string_at(i) == right.string_at(j);
    case Storage::Float16:
      return is_close(left.values<Half>()[i].to_float(), right.values<Half>()[j].to_float(),
                      tolerance);
    case Storage::Float32:
      return is_close(left.values<float>()[i], right.values<float>()[j], tolerance);
    case Storage::Float64:
      return is_close(left.values<double>()[i], right.values<double>()[j], tolerance);
    case Storage::List:
    case Storage::Array: {
      const size_t left_start = left.element_offset(i);
      const size_t right_start = right.element_offset(j);
      const size_t count = left.element_offset(i + 1) - left_start;
      if (count != right.element_offset(j + 1) - right_start) return false;
      for (size_t k = 0; k < count; ++k) {
        if (!same_value(left.elements(), left_start + k, right.elements(), right_start + k,
                        tolerance)) {
          return false;
        }
      }
      return true;
    }
    case Storage::Struct:
      if (is_object(left.type())) {
        const PooledObject own = object_at(left, i);
        const PooledObject other = object_at(right, j);
        return (own.pool == other.pool && own.index == other.index) ||
               own.pool->equals(own.index, other);
      }
      for (size_t k = 0; k < left.fields().size(); ++k) {
        if (!same_value(left.fields()[k], i, right.fields()[k], j, tolerance)) return false;
      }
      return true;
    default: {
      const size_t width = left.type().width();
      return std::memcmp(left.buffer().data() + i * width, right.buffer().data() + j * width,
                         width) == 0;
    }
  }
}

bool is_text(const DataType& type) { return type == String || type.has_categories(); }

// Text never equals a number, although String is their supertype.
std::optional<DataType> comparison_type(const DataType& left, const DataType& right) {
  if (left == right) return left;
  if (is_text(left) && is_text(right)) return String;
  if (is_text(left) != is_text(right) && !left.is_null() && !right.is_null()) return std::nullopt;
  return supertype(left, right);
}

// Columns that are not comparable are equal only where both are null.
std::optional<size_t> first_unequal(const Column& left, const Column& right, bool are_comparable,
                                    Tolerance tolerance) {
  if (left.is(right)) return std::nullopt;
  const size_t rows = left.size();
  // A quick pass settles the rows that are plainly equal, which is mostly all.
  Bitmap settled = Bitmap::filled(rows, false);
  if (are_comparable && !left.type().is_nested() && left.type() != Float16) {
    const Bitmap valid = intersect(left.validity(), right.validity(), rows);
    settled = intersect(equal_rows(left, right), valid, rows);
    if (settled.count_set(rows) == rows) return std::nullopt;
  }
  for (size_t row = 0; row < rows; ++row) {
    if (settled[row]) continue;
    const bool same = are_comparable ? same_value(left, row, right, row, tolerance)
                                     : !left.is_valid(row) && !right.is_valid(row);
    if (!same) return row;
  }
  return std::nullopt;
}

}  // namespace

std::optional<size_t> Series::first_difference(const Series& other, Tolerance tolerance) const {
  if (len() != other.len()) {
    fail<ShapeError>("cannot compare series of {} and {} rows", len(), other.len());
  }
  const auto type = comparison_type(dtype(), other.dtype());
  // Block by block, so that neither column is copied whole. A block ends with a long piece.
  constexpr size_t kMostRows = size_t{1} << 16;
  constexpr size_t kFewestRows = 1024;
  for (size_t first = 0, rows = 0; first < len(); first += rows) {
    rows = kMostRows;
    for (const Series* whole : {this, &other}) {
      const auto [piece, row] = whole->values().locate(first);
      rows = std::clamp(whole->values().pieces()[piece].size() - row, kFewestRows, rows);
    }
    const auto block_of = [&](const Series& whole) {
      const Series block = whole.slice(static_cast<int64_t>(first), rows);
      return (type ? block.cast(*type, false) : block).values().contiguous();
    };
    if (const auto row =
            first_unequal(block_of(*this), block_of(other), type.has_value(), tolerance)) {
      return first + *row;
    }
  }
  return std::nullopt;
}

bool Series::equals(const Series& other, const EqualsOptions& options) const {
  if (len() != other.len() || (options.check_names && name_ != other.name_) ||
      (options.check_dtypes && dtype() != other.dtype())) {
    return false;
  }
  return (options.null_equal || null_count() == 0) && !first_difference(other);
}

bool DataFrame::equals(const DataFrame& other, bool null_equal) const {
  if (shape() != other.shape()) return false;
  for (int64_t i = 0; i < static_cast<int64_t>(width()); ++i) {
    if (!to_series(i).equals(other.to_series(i), {.check_names = true, .null_equal = null_equal})) {
      return false;
    }
  }
  return true;
}

}  // namespace frazil

// Methods whose columns or parts depend on the values, so that only a DataFrame has them.

#include "frazil/algorithm/grouper.h"
#include "frazil/api/column_names.h"
#include "frazil/api/composed/new_columns.h"
#include "frazil/api/composed/steps.h"
#include "frazil/api/concat.h"
#include "frazil/api/functions.h"
#include "frazil/base/check.h"
#include "frazil/column/format_value.h"
#include "frazil/column/gather.h"
#include "frazil/function/cast.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/supertype.h"
#include "frazil/memory/counted.h"

namespace frazil {
namespace {

constexpr size_t kTransposedCells = size_t{1} << 19;
// With fewer, slicing a wide frame's columns would take longer than copying their values.
constexpr size_t kLeastTransposedRows = 256;

// The `count` rows from `start` that are `step` apart.
Series strided(const Series& values, size_t start, size_t step, size_t count) {
  Vector<uint32_t> rows(count);
  for (size_t i = 0; i < count; ++i) rows[i] = static_cast<uint32_t>(start + i * step);
  return {values.name(), take(values.values().contiguous(), std::move(rows))};
}

Series widened(const Series& values, const DataType& type) {
  return may_round(values.dtype(), type) ? values.call("exact_cast", {}, {{"dtype", type}})
                                         : values.cast(type);
}

// As a table shows the value, but never shortened, so that no two are alike.
std::string dummy_label(const Scalar& value) {
  const DataType& type = value.type();
  if (!value.is_null() && (type == String || type.has_categories() || type.is_float())) {
    return Scalar::at(cast_column(value.column(), String), 0).as_string();
  }
  return format_value(value.column(), 0, {.full_floats = true, .list_items = SIZE_MAX});
}

void add_dummies(const Series& column, const DummyOptions& options, std::vector<Series>& out) {
  const Series distinct = column.unique(true);
  const Column values = distinct.values().contiguous();

  const CountedBytes names(values.size() * kBytesForNewColumn);
  Grouper grouper(std::span(&values.type(), 1));
  Vector<uint32_t> value_ids(values.size());
  grouper.insert({&values, 1}, values.size(), value_ids.data());

  std::map<std::string, Buffer> dummies;
  std::vector<uint8_t*> by_id(grouper.size());
  bool drops_next = options.drop_first;  // Null is not a first category.
  for (size_t i = 0; i < values.size(); ++i) {
    if (values.is_valid(i) ? std::exchange(drops_next, false) : options.drop_nulls) continue;
    const std::string name = column.name() + options.separator + dummy_label(Scalar::at(values, i));
    const auto [dummy, is_new] = dummies.emplace(name, Buffer::zeroed(column.len()));
    if (!is_new) {
      fail<DuplicateError>("two values of '{}' would both have the dummy column '{}': replace one",
                           column.name(), name);
    }
    by_id[value_ids[i]] = dummy->second.data();
  }
  size_t row = 0;
  for (const Column& piece : column.values().pieces()) {
    Vector<uint32_t> ids(piece.size());
    grouper.insert({&piece, 1}, ids.size(), ids.data());
    for (const uint32_t id : ids) {
      if (by_id.at(id) != nullptr) by_id[id][row] = 1;
      ++row;
    }
  }
  for (auto& [name, flags] : dummies)
    out.emplace_back(name, Column::of_values(UInt8, std::move(flags)));
}

}  // namespace

std::vector<DataFrame> DataFrame::split(const Series& row_numbers) const {
  const Column lists = compact(row_numbers.values().contiguous());
  const DataFrame grouped = gather(Series("", lists.elements()));
  std::vector<DataFrame> parts;
  parts.reserve(lists.size());
  for (size_t row = 0; row < lists.size(); ++row) {
    const int64_t start = lists.offsets()[row];
    parts.push_back(grouped.slice(start, static_cast<size_t>(lists.offsets()[row + 1] - start)));
  }
  return parts;
}

std::vector<DataFrame> DataFrame::partition_by(const ExprList& by, bool include_key) const {
  const std::vector<Expr> keys = exact(by.names_in(schema()));
  return (include_key ? *this : drop(keys)).split(group_by(keys).row_numbers().to_series(-1));
}

// Stacks the pieces that it has, where the query would read the frame once for each column.
DataFrame DataFrame::unpivot(const UnpivotOptions& options) const {
  const composed::UnpivotRoles roles = composed::unpivot_roles(schema(), options);
  if (roles.on.empty()) return FrameMethods::unpivot(options);
  std::vector<Series> result;
  for (const std::string& name : roles.index) {
    result.push_back(concat(std::vector(roles.on.size(), get_column(name))));
  }
  std::vector<Series> labels;
  std::vector<Series> values;
  for (const std::string& name : roles.on) {
    labels.emplace_back(options.variable_name, Column::constant(Scalar(name).column(), height()));
    values.push_back(widened(get_column(name), roles.common).alias(options.value_name));
  }
  result.push_back(concat(labels));
  result.push_back(concat(values));
  // Pieces this short would slow down whatever reads them.
  constexpr size_t kShortPiece = 1024;
  return height() < kShortPiece ? DataFrame(result).rechunk() : DataFrame(result);
}

DataFrame DataFrame::to_dummies(const DummyOptions& options) const {
  const std::vector<std::string> names = options.columns.names_in(schema());
  std::vector<Series> result;
  for (const Series& column : get_columns()) {
    if (is_among(column.name(), names)) {
      add_dummies(column, options, result);
    } else {
      result.push_back(column);
    }
  }
  return DataFrame(result, height());
}

DataFrame DataFrame::transpose(const TransposeOptions& options) const {
  if (options.column_names && options.column_names->size() != height()) {
    fail<ShapeError>("{} names were given for the {} columns of the transposed frame",
                     options.column_names->size(), height());
  }
  DataType common = Null;
  for (const auto& [name, type] : schema()) {
    auto wider = supertype(common, type);
    if (!wider && (common == String || type == String)) wider = String;
    if (!wider) {
      fail<SchemaError>("cannot transpose column '{}': {} and {} have no common type", name,
                        type.to_string(), common.to_string());
    }
    common = *wider;
  }
  const CountedBytes names(height() * kBytesForNewColumn);
  std::vector<Series> result;
  if (options.header_name) result.emplace_back(*options.header_name, columns());
  // Some rows at a time, so that no second copy of the frame is made.
  const size_t step = std::max(kLeastTransposedRows, kTransposedCells / (width() + 1));
  for (size_t first = 0; first < height(); first += step) {
    const DataFrame rows = slice(static_cast<int64_t>(first), step);
    std::vector<Series> parts{Series("", Column::empty(common))};
    for (const Series& column : rows.get_columns()) parts.push_back(widened(column, common));
    const Series cells = concat(parts).rechunk();
    for (size_t row = first; row < first + rows.height(); ++row) {
      const std::string name =
          options.column_names ? (*options.column_names)[row] : fmt::format("column_{}", row);
      result.push_back(strided(cells, row - first, rows.height(), width()).alias(name));
    }
  }
  return DataFrame(result, width());
}

DataFrame DataFrame::unstack(size_t step, bool is_vertical,
                             const std::vector<Scalar>& fills) const {
  if (step == 0) fail<ArgumentError>("the `step` of `unstack` cannot be zero");
  if (fills.size() > 1 && fills.size() != width()) {
    fail<ArgumentError>("{} values were given to fill {} columns", fills.size(), width());
  }
  const size_t runs = divide_up(height(), step);
  const size_t rows = is_vertical ? step : runs;
  const size_t count = is_vertical ? runs : step;
  const CountedBytes names(std::min<size_t>(count, kMaxColumnRows) * width() * kBytesForNewColumn);
  const size_t digits = std::to_string(count).size();
  std::vector<Series> result;
  for (size_t i = 0; i < width(); ++i) {
    const Series column = to_series(static_cast<int64_t>(i));
    const Scalar fill = fills.empty() ? Scalar() : fills[fills.size() == 1 ? 0 : i];
    const Column padding = Column::constant(fill.column(), runs * step - height());
    const Series cells =
        column.append({"", fit_into(padding, column.dtype(), "fill_values")}).rechunk();
    for (size_t k = 0; k < count; ++k) {
      result.push_back(strided(cells, is_vertical ? k * rows : k, is_vertical ? 1 : count, rows)
                           .alias(fmt::format("{}_{:0{}}", column.name(), k, digits)));
    }
  }
  return DataFrame(result);
}

}  // namespace frazil

#include "frazil/api/data_frame.h"

#include <ostream>
#include <utility>

#include "frazil/api/functions.h"
#include "frazil/api/rows.h"
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/column/label_uses.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/display/table_text.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/segment_evaluator.h"

namespace frazil {
namespace {

Table table_of(const std::vector<Series>& columns, std::optional<size_t> height) {
  Schema schema;
  std::vector<PiecedColumn> values;
  values.reserve(columns.size());
  for (const Series& column : columns) {
    schema.add({column.name(), column.dtype()});
    values.push_back(column.values());
  }
  return {std::move(schema), std::move(values),
          height.value_or(columns.empty() ? 0 : columns[0].len())};
}

template <typename Change>
DataFrame map_columns(const Table& table, size_t height, const Change& change) {
  std::vector<PiecedColumn> columns;
  columns.reserve(table.width());
  for (const PiecedColumn& column : table.columns()) columns.push_back(change(column));
  return DataFrame(Table(table.schema(), std::move(columns), height));
}

}  // namespace

DataFrame::DataFrame(const std::vector<Series>& columns, std::optional<size_t> height)
    : table_(table_of(columns, height)) {}

size_t DataFrame::estimated_size() const {
  size_t bytes = 0;
  for (const Series& column : get_columns()) bytes += column.estimated_size();
  return bytes;
}

Series DataFrame::to_series(int64_t index) const {
  const size_t position = resolve_index(index, width());
  return {schema()[position].name, table_.column(position)};
}

Series DataFrame::get_column(std::string_view name) const {
  return {std::string(name), table_.column(schema().index_of(name))};
}

std::vector<Series> DataFrame::get_columns() const {
  std::vector<Series> columns;
  columns.reserve(width());
  for (size_t i = 0; i < width(); ++i) columns.emplace_back(schema()[i].name, table_.column(i));
  return columns;
}

Series DataFrame::to_struct(const std::string& name) const {
  std::vector<Column> fields;
  for (const PiecedColumn& column : table_.columns()) fields.push_back(column.contiguous());
  const DataType type = Struct({schema().begin(), schema().end()});
  return {name, Column::of_structs(type, height(), std::move(fields))};
}

Series DataFrame::evaluate(const Expr& expression, const QueryOptions& options) const {
  // For one batch, planning would take longer than the work.
  if (height() <= settings().batch_rows && width() > 0) {
    drop_unused_labels();
    QueryContext context({.check_interrupt = options.check_interrupt});
    const QueryContext::Scope running(context);
    Scope scope;
    ColumnsById columns;
    for (ColumnId id = 0; id < width(); ++id) {
      scope.add(schema()[id], id);
      columns.emplace(id, table_.column(id).contiguous());
    }
    const std::vector<Named> bound = bind_expressions({&expression.node(), 1}, scope);
    if (bound.size() == 1 && bound[0].value->window_depth == 0) {
      const auto results = evaluate_segments(values_of(bound), columns, single_segment(height()));
      return {bound[0].name, compact(results[0].values)};
    }
  }
  return lazy().select(expression).collect(options).to_series();
}

Scalar DataFrame::item() const {
  if (height() != 1 || width() != 1) {
    fail<ArgumentError>("`item()` needs a frame of shape (1, 1), not ({}, {})", height(), width());
  }
  return to_series()[0];
}

std::vector<Scalar> DataFrame::row(int64_t index) const {
  resolve_index(index, height());
  std::vector<Scalar> values;
  for (const Series& column : get_columns()) values.push_back(column[index]);
  return values;
}

DataFrame DataFrame::slice_table(int64_t offset, std::optional<size_t> length) const {
  const RowRange range = resolve_slice(offset, length, height());
  return DataFrame(table_.slice(range.offset, range.count));
}

DataFrame DataFrame::gather(const Series& indices) const {
  const ChosenRows picker(indices.values().contiguous(), height());
  return map_columns(table_, indices.len(),
                     [&](const PiecedColumn& column) { return picker.pick(column); });
}

DataFrame DataFrame::vstack(const DataFrame& other) const {
  if (width() == 0 && height() == 0) return other;
  if (width() != other.width()) {
    fail<ShapeError>("cannot stack a frame of width {} under one of width {}", other.width(),
                     width());
  }
  std::vector<Series> columns = get_columns();
  for (size_t i = 0; i < width(); ++i) {
    const Series below = other.to_series(static_cast<int64_t>(i));
    if (below.name() != columns[i].name()) {
      fail<ShapeError>("cannot stack column '{}' under column '{}': the names must match",
                       below.name(), columns[i].name());
    }
    columns[i] = columns[i].append(below);
  }
  return DataFrame(columns, height() + other.height());
}

DataFrame DataFrame::hstack(const std::vector<Series>& columns) const {
  std::vector<Series> all = get_columns();
  all.insert(all.end(), columns.begin(), columns.end());
  return DataFrame(all, width() == 0 && height() == 0 ? std::nullopt : std::optional(height()));
}

DataFrame DataFrame::insert_column(int64_t index, const Series& column) const {
  const size_t position = std::cmp_equal(index, width()) ? width() : resolve_index(index, width());
  std::vector<Series> columns = hstack({column}).get_columns();
  std::rotate(columns.begin() + static_cast<int64_t>(position), columns.end() - 1, columns.end());
  return DataFrame(columns);
}

DataFrame DataFrame::replace_column(int64_t index, const Series& column) const {
  std::vector<Series> columns = get_columns();
  columns[resolve_index(index, width())] = column;
  return DataFrame(columns, height());
}

DataFrame DataFrame::sample(size_t count, const SampleOptions& options) const {
  const DataFrame rows{Series("", Column::of_values(UInt32, Indices::range(0, height()).buffer()))};
  return gather(rows.evaluate(nth(0).sample(count, options)));
}

DataFrame DataFrame::rechunk() const {
  return map_columns(table_, height(),
                     [](const PiecedColumn& column) { return PiecedColumn(column.contiguous()); });
}

DataFrame DataFrame::clear(size_t count) const {
  return map_columns(table_, count, [&](const PiecedColumn& column) {
    return PiecedColumn(Column::nulls(column.type(), count));
  });
}

std::string DataFrame::to_string() const { return table_text(table_, print_options()); }
std::string DataFrame::to_html() const { return table_html(table_, print_options()); }

std::ostream& operator<<(std::ostream& stream, const DataFrame& frame) {
  return stream << frame.to_string();
}

}  // namespace frazil

// From long to wide: a column for each distinct value of the `on` columns.

#include "frazil/algorithm/partition.h"
#include "frazil/api/column_names.h"
#include "frazil/api/composed/new_columns.h"
#include "frazil/api/concat.h"
#include "frazil/api/functions.h"
#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/column/format_value.h"
#include "frazil/column/gather.h"
#include "frazil/column/string_table.h"
#include "frazil/function/cast.h"
#include "frazil/memory/counted.h"

namespace frazil {
namespace {

struct PivotRoles {
  std::vector<std::string> on;
  std::vector<std::string> index;
  std::vector<std::string> values;
};

PivotRoles roles_of(const Schema& schema, const ExprList& on, const PivotOptions& options) {
  if (!options.index && !options.values) {
    fail<InvalidOperationError>("`pivot` needs `index` or `values`, or both");
  }
  PivotRoles roles{.on = on.names_in(schema)};
  if (roles.on.empty()) fail<InvalidOperationError>("`pivot` needs a column to pivot `on`");
  if (options.index) roles.index = options.index->names_in(schema);
  if (options.values) roles.values = options.values->names_in(schema);
  const std::vector<std::string> others = without(schema.names(), roles.on);
  if (!options.index) roles.index = without(others, roles.values);
  if (!options.values) roles.values = without(others, roles.index);
  if (roles.values.empty()) fail<InvalidOperationError>("`pivot` called without `values` columns");
  return roles;
}

// The aggregation, with `values` in the place of `element()`.
Expr aggregate(const PivotOptions& options, const Expr& values) {
  if (!options.aggregate_function) return values.call("item", {}, {{"allow_empty", true}});
  const auto substitute = [&](const ExprPtr& node, std::vector<ExprPtr> arguments) {
    const bool is_element = node->name == "col" && node->options.get<std::string>("name").empty();
    if (!is_element && node->name == "col") {
      fail<InvalidOperationError>("a pivot's aggregation may read only `element()`, not a column");
    }
    return is_element ? values.node() : make_expr(node->name, std::move(arguments), node->options);
  };
  return Expr(fold_tree<ExprPtr>(options.aggregate_function->node(), arguments_of, substitute));
}

// What each row of `keys` is called as a column.
std::vector<std::string> labels_of(const DataFrame& keys) {
  const Series combined = keys.width() == 1 ? keys.to_series() : keys.to_struct();
  const bool is_nested = combined.dtype().is_nested();
  const Column values = (is_nested ? combined : combined.cast(String)).values().contiguous();
  std::vector<std::string> labels;
  for (size_t row = 0; row < values.size(); ++row) {
    const bool is_text = !is_nested && values.is_valid(row);
    labels.push_back(is_text ? std::string(values.string_at(row)) : format_value(values, row));
  }
  return labels;
}

std::string name_of(const PivotRoles& roles, const PivotOptions& options, const std::string& values,
                    const std::string& label) {
  const bool is_combined = roles.values.size() > 1 || options.combine_names;
  return is_combined ? values + options.separator + label : label;
}

DataFrame named_keys(const DataFrame& keys, const PivotRoles& roles) {
  if (keys.width() != roles.on.size()) {
    fail<InvalidOperationError>("`on_columns` has {} columns, but `on` has {}", keys.width(),
                                roles.on.size());
  }
  if (keys.width() == 1) return {keys.to_series().alias(roles.on[0])};
  return keys.select(exact(roles.on));
}

// Keys that were written as Python's values, in the types of their columns where those hold them.
DataFrame in_types_of(const DataFrame& keys, const Schema& schema) {
  std::vector<Series> columns = keys.get_columns();
  for (Series& key : columns) {
    const DataType& type = schema[schema.index_of(key.name())].type;
    const bool is_text = key.dtype() == String && type.has_categories();
    if (is_text || (key.dtype().is_numeric() && type.is_numeric())) {
      const Series converted(key.name(), convert_exactly(key.values().contiguous(), type));
      if (converted.null_count() == key.null_count()) key = converted;
    }
  }
  return DataFrame(columns);
}

// For each row of `rows`, the number of the row of `distinct` that has its keys, or null.
Column positions_among(const DataFrame& rows, const DataFrame& distinct) {
  if (distinct.width() == 0) return flatten(Column::constant(Scalar(0U).column(), rows.height()));
  const std::string position = scratch_name("position");
  return rows.lazy()
      .join(distinct.lazy().with_row_index(position),
            {.on = exact(distinct.columns()), .how = "left", .nulls_equal = true})
      .select(position)
      .collect()
      .to_series()
      .values()
      .contiguous();
}

GroupedRows cells_by_key(const DataFrame& cells, const DataFrame& keys) {
  const Column positions = positions_among(cells, keys);
  Vector<uint32_t> ids(cells.height());
  for (size_t cell = 0; cell < ids.size(); ++cell) {
    ids[cell] = positions.is_valid(cell) ? positions.values<uint32_t>()[cell] : kNoId;
  }
  return group_rows(ids, keys.height());
}

}  // namespace

LazyFrame LazyFrame::pivot(const ExprList& on, const DataFrame& on_columns,
                           const PivotOptions& options) const {
  const PivotRoles roles = roles_of(collect_schema(), on, options);
  const DataFrame keys = named_keys(on_columns, roles);
  const std::vector<std::string> labels = labels_of(keys);
  std::vector<Expr> cells;
  for (const std::string& values : roles.values) {
    for (size_t row = 0; row < labels.size(); ++row) {
      std::vector<IntoExpr> tests;
      for (const Series& key : keys.get_columns()) {
        tests.emplace_back(exact(key.name()).eq_missing(key[static_cast<int64_t>(row)]));
      }
      cells.push_back(aggregate(options, exact(values).filter(all_horizontal(tests)))
                          .alias(name_of(roles, options, values, labels[row])));
    }
  }
  if (roles.index.empty()) return select(cells);
  return group_by(exact(roles.index), options.maintain_order).agg(cells);
}

// Aggregates once and then lays the cells out, so that its time does not grow with the rows times
// the new columns, as that of the query above does.
DataFrame DataFrame::pivot(const ExprList& on, const PivotOptions& options,
                           const std::optional<DataFrame>& on_columns) const {
  const PivotRoles roles = roles_of(schema(), on, options);
  std::vector<Expr> aggregations;
  for (const std::string& values : roles.values) {
    aggregations.push_back(
        aggregate(options, exact(values)).alias(scratch_name("cell", aggregations.size())));
  }
  std::vector<std::string> both = without(roles.index, roles.on);
  both.insert(both.end(), roles.on.begin(), roles.on.end());
  const DataFrame cells = group_by(exact(both), true).agg(aggregations);
  const auto distinct = [&](const std::vector<std::string>& names) {
    return cells.lazy().select(exact(names)).unique({.maintain_order = true}).collect();
  };
  DataFrame keys = on_columns ? named_keys(*on_columns, roles) : distinct(roles.on);
  if (!on_columns && options.sort_columns) keys = keys.sort(exact(roles.on));
  const DataFrame index = roles.index.empty() ? DataFrame({}, 1) : distinct(roles.index);

  const size_t height = index.height();
  const Column rows = positions_among(cells, index);
  const GroupedRows by_key = cells_by_key(cells, in_types_of(keys, schema()));
  const CountedBytes names(roles.values.size() * keys.height() * kBytesForNewColumn);
  const std::vector<std::string> labels = labels_of(keys);
  std::vector<Series> result = index.get_columns();
  for (size_t i = 0; i < roles.values.size(); ++i) {
    const Series filled = cells[scratch_name("cell", i)];
    Series empty = clear().select(aggregations[i]).to_series();
    if (empty.dtype() != filled.dtype()) empty = empty.call("implode");
    if (empty.len() != 1 || empty.dtype() != filled.dtype()) {
      empty = Series("", Column::nulls(filled.dtype(), 1));
    }
    // A cell without rows holds the aggregate of nothing, which comes after the others.
    const Column all_cells = filled.append(empty).values().contiguous();
    for (size_t key = 0; key < labels.size(); ++key) {
      Vector<uint32_t> sources(height, static_cast<uint32_t>(cells.height()));
      for (size_t at = by_key.offsets[key]; at < by_key.offsets[key + 1]; ++at) {
        sources[rows.values<uint32_t>()[by_key.rows[at]]] = by_key.rows[at];
      }
      result.emplace_back(name_of(roles, options, roles.values[i], labels[key]),
                          take(all_cells, std::move(sources)));
    }
  }
  return DataFrame(result, height);
}

}  // namespace frazil

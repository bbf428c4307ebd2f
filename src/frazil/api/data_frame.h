// Named columns of one length, in memory. Immutable, cheap to copy, and safe to share.
#pragma once

#include "frazil/api/lazy_frame.h"
#include "frazil/api/series.h"
#include "frazil/api/typed_rows.h"
#include "frazil/base/export.h"

namespace frazil {

class [[nodiscard]] FRAZIL_EXPORT DataFrame : public FrameMethods<DataFrame> {
 public:
  DataFrame() = default;
  explicit DataFrame(Table table) : table_(std::move(table)) {}
  // Throws ShapeError or DuplicateError. `height` is needed only for a frame without columns.
  explicit DataFrame(const std::vector<Series>& columns, std::optional<size_t> height = {});
  DataFrame(std::initializer_list<Series> columns) : DataFrame(std::vector<Series>(columns)) {}

  static DataFrame from_plan(const StepPtr& plan) { return DataFrame(run_query(plan)); }
  StepPtr plan() const { return make_scan(table_); }
  LazyFrame lazy() const { return LazyFrame::from_plan(plan()); }
  const Table& table() const { return table_; }

  size_t height() const { return table_.height(); }
  size_t width() const { return table_.width(); }
  std::pair<size_t, size_t> shape() const { return {height(), width()}; }
  bool is_empty() const { return height() == 0; }
  const Schema& schema() const { return table_.schema(); }
  std::vector<std::string> columns() const { return schema().names(); }
  std::vector<DataType> dtypes() const { return schema().dtypes(); }
  size_t estimated_size() const;

  // Indices may be negative, from the end.
  Series to_series(int64_t index = 0) const;
  Series get_column(std::string_view name) const;
  Series operator[](std::string_view name) const { return get_column(name); }
  size_t get_column_index(std::string_view name) const { return schema().index_of(name); }
  std::vector<Series> get_columns() const;
  Series to_struct(const std::string& name = "") const;
  // The first column of `select(expression)`.
  Series evaluate(const Expr& expression, const QueryOptions& options = {}) const;
  Scalar item(int64_t row, std::string_view column) const { return get_column(column)[row]; }
  Scalar item() const;  // Of a frame with one row and one column.
  std::vector<Scalar> row(int64_t index) const;
  template <typename... Types>
  TypedRows<Types...> rows() const {
    return TypedRows<Types...>(get_columns());
  }

  DataFrame gather(const Series& indices) const;
  DataFrame vstack(const DataFrame& other) const;
  DataFrame hstack(const std::vector<Series>& columns) const;
  DataFrame insert_column(int64_t index, const Series& column) const;
  DataFrame replace_column(int64_t index, const Series& column) const;
  DataFrame sample(size_t count, const SampleOptions& options = {}) const;
  DataFrame rechunk() const;
  // The same columns, with `count` rows of nulls.
  DataFrame clear(size_t count = 0) const;

  // Without `on_columns`, each distinct value of `on` becomes a column.
  DataFrame pivot(const ExprList& on, const PivotOptions& options,
                  const std::optional<DataFrame>& on_columns = {}) const;
  DataFrame unpivot(const UnpivotOptions& options = {}) const;
  DataFrame to_dummies(const DummyOptions& options = {}) const;
  DataFrame transpose(const TransposeOptions& options = {}) const;
  // Cuts each column into several: of `step` rows each if `is_vertical`, and else into `step`.
  DataFrame unstack(size_t step, bool is_vertical = true,
                    const std::vector<Scalar>& fills = {}) const;
  std::vector<DataFrame> partition_by(const ExprList& by, bool include_key = true) const;
  // A frame for each list of row numbers.
  std::vector<DataFrame> split(const Series& row_numbers) const;

  DataFrame describe(const DescribeOptions& options = {}) const { return lazy().describe(options); }
  Series sum_horizontal(bool ignore_nulls = true) const;
  Series mean_horizontal(bool ignore_nulls = true) const;
  Series min_horizontal() const;
  Series max_horizontal() const;
  Series hash_rows(int64_t seed = 0) const;
  size_t n_unique(const std::optional<ExprList>& subset = {}) const;
  // Pearson's correlation of each pair of columns.
  DataFrame corr() const;
  Series is_duplicated() const;
  Series is_unique() const;
  bool is_sorted(const ExprList& by, const SortOptions& options = {}) const;
  bool equals(const DataFrame& other, bool null_equal = true) const;
  void write_parquet(const Target& target, const ParquetWriteOptions& options = {}) const {
    lazy().sink_parquet(target, options);
  }
  void write_csv(const Target& target, const CsvWriteOptions& options = {}) const {
    lazy().sink_csv(target, options);
  }
  void write_ipc(const Target& target, const IpcWriteOptions& options = {}) const {
    lazy().sink_ipc(target, options);
  }
  void write_ipc_stream(const Target& target, const IpcWriteOptions& options = {}) const {
    lazy().sink_ipc_stream(target, options);
  }
  void write_ndjson(const Target& target, const TextCompression& options = {}) const {
    lazy().sink_ndjson(target, options);
  }
  void write_json(const Target& target) const { lazy().sink_json(target); }
  std::string to_string() const;
  std::string to_html() const;

 private:
  friend FrameMethods;
  DataFrame slice_table(int64_t offset, std::optional<size_t> length) const;

  Table table_;
};

FRAZIL_EXPORT std::ostream& operator<<(std::ostream& stream, const DataFrame& frame);

}  // namespace frazil

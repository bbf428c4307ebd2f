// Methods that look across a DataFrame's columns or compare its rows.

#include "frazil/api/column_names.h"
#include "frazil/api/concat.h"
#include "frazil/api/functions.h"

namespace frazil {

Series DataFrame::sum_horizontal(bool ignore_nulls) const {
  return select(frazil::sum_horizontal({all()}, ignore_nulls).alias("sum")).to_series();
}

Series DataFrame::mean_horizontal(bool ignore_nulls) const {
  return select(frazil::mean_horizontal({all()}, ignore_nulls).alias("mean")).to_series();
}

Series DataFrame::min_horizontal() const {
  return select(frazil::min_horizontal({all()}).alias("min")).to_series();
}

Series DataFrame::max_horizontal() const {
  return select(frazil::max_horizontal({all()}).alias("max")).to_series();
}

Series DataFrame::hash_rows(int64_t seed) const {
  if (width() == 0) return to_struct().call("hash", {}, {{"seed", seed}});
  Expr combined = lit(uint64_t{0});
  for (const Expr& column : exact(columns())) {
    combined = (combined ^ column.hash(seed)).hash(seed);
  }
  return select(combined.alias("")).to_series();
}

size_t DataFrame::n_unique(const std::optional<ExprList>& subset) const {
  const DataFrame count = lazy().unique({.subset = subset}).select(len()).collect();
  return static_cast<size_t>(count.item().as_int());
}

DataFrame DataFrame::corr() const {
  // A missing value makes a column's correlations unknown, as NaN does.
  std::vector<Expr> numbers;
  for (const std::string& name : columns()) {
    numbers.push_back(
        exact(name).cast(Float64).fill_null(std::numeric_limits<double>::quiet_NaN()));
  }
  std::vector<Expr> pairs;
  for (size_t i = 0; i < width(); ++i) {
    for (size_t k = 0; k <= i; ++k) {
      pairs.push_back(frazil::corr(numbers[k], numbers[i]).alias(std::to_string(pairs.size())));
    }
  }
  const DataFrame found = select(pairs);
  std::vector<Series> matrix;
  for (size_t i = 0; i < width(); ++i) {
    std::vector<Series> cells;
    for (size_t k = 0; k < width(); ++k) {
      const auto [low, high] = std::minmax(i, k);
      cells.push_back(found.to_series(static_cast<int64_t>(high * (high + 1) / 2 + low)));
    }
    matrix.push_back(concat(cells).rechunk().alias(schema()[i].name));
  }
  return DataFrame(matrix);
}

Series DataFrame::is_duplicated() const {
  if (width() == 0) return {"", Column::constant(Scalar(height() > 1).column(), height())};
  const std::string row = scratch_name("row");
  const UniqueOptions lone{.subset = exact(columns()), .keep = "none"};
  const Series rows = lazy().with_row_index(row).unique(lone).select(row).collect().to_series();
  Vector<uint8_t> has_copy(height(), 1);
  for (const Column& piece : rows.values().pieces()) {
    for (const uint32_t i : std::span(piece.values<uint32_t>(), piece.size())) has_copy[i] = 0;
  }
  const auto is_set = [&](size_t i) { return has_copy[i]; };
  return {"", Column::of_bits(height(), Bitmap::from_test(height(), is_set))};
}

Series DataFrame::is_unique() const { return is_duplicated().call("not"); }

bool DataFrame::is_sorted(const ExprList& by, const SortOptions& options) const {
  // Sorting is stable, so it moves no row of a sorted frame.
  const std::string row = scratch_name("row");
  const LazyFrame moved = lazy().select(by).with_row_index(row).sort(exclude({row}), options);
  const LazyFrame strays = moved.select(row).with_row_index().filter(col(row) != col("index"));
  return strays.head(1).collect().is_empty();
}

}  // namespace frazil

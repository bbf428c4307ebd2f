// Random rows of a query. Each row draws a number from its position, so a seed gives one sample at
// any batch size, and the sample is the rows with the lowest numbers.

#include <random>

#include "frazil/api/column_names.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/functions.h"
#include "frazil/base/check.h"

namespace frazil {
namespace {

int64_t seed_of(const SampleOptions& options) {
  return options.seed ? *options.seed : std::random_device()();
}

// `count` is an expression, which may read the number of rows as `len`.
LazyFrame with_replacement(const LazyFrame& input, const Expr& count,
                           const SampleOptions& options) {
  const LazyFrame rows = input.cache();
  const Expr height = col("len").first().cast(UInt64);
  const Expr draws = int_range(0, when(height > 0).then(count).otherwise(0));
  const LazyFrame picks =
      rows.select(len()).select((draws.hash(seed_of(options)) % height).alias("row"));
  return rows.gather(options.shuffle ? picks : picks.sort("row"));
}

}  // namespace

LazyFrame LazyFrame::sample(size_t count, const SampleOptions& options) const {
  if (options.with_replacement) return with_replacement(*this, lit(count).cast(Int64), options);
  const std::string row = scratch_name("row");
  const LazyFrame drawn = with_row_index(row).sort(exact(row).hash(seed_of(options))).head(count);
  return (options.shuffle ? drawn : drawn.sort(row)).drop(row);
}

LazyFrame LazyFrame::sample_fraction(double fraction, const SampleOptions& options) const {
  if (!(fraction >= 0) || (fraction > 1 && !options.with_replacement)) {
    fail<ArgumentError>("`fraction` must be from 0 to 1, or more with replacement, and not {}",
                        fraction);
  }
  const auto share_of = [&](const Expr& rows) {
    return (rows.cast(Float64) * fraction).cast(Int64);
  };
  if (options.with_replacement)
    return with_replacement(*this, share_of(col("len").first()), options);
  const std::string row = scratch_name("row");
  const Expr draw = exact(row).hash(seed_of(options));
  const LazyFrame drawn =
      with_row_index(row).filter(draw.rank({.method = "ordinal"}) <= share_of(len()));
  return (options.shuffle ? drawn.sort(draw) : drawn).drop(row);
}

}  // namespace frazil

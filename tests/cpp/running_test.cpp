// Profiles, checks, limits for one run, and what errors say, from C++.
#include <gtest/gtest.h>

#include "frazil/frazil.h"

namespace frazil {
namespace {

LazyFrame orders() {
  return DataFrame({Series("id", std::vector<int64_t>{1, 2, 3}),
                    Series("count", std::vector<std::string>{"4", "x", "6"})})
      .lazy();
}

TEST(Running, AnErrorNamesTheValueAndTheLineOfItsStep) {
  const int line = __LINE__ + 1;
  const LazyFrame parsed = orders().with_columns(col("count").cast(Int8));
  try {
    parsed.sort("id").collect();
    FAIL() << "the cast did not fail";
  } catch (const InvalidOperationError& error) {
    EXPECT_EQ(error.context().value, "\"x\"");
    EXPECT_EQ(error.context().column, "count");
    EXPECT_EQ(error.context().location.line, line);
    EXPECT_TRUE(error.context().location.file->ends_with("running_test.cpp"));
  }
}

TEST(Running, ACheckCollectsWhatItDrops) {
  const Rejects rejects;
  EXPECT_EQ(orders().check(col("id") > 1, {"drop", rejects}).collect().height(), 2U);
  EXPECT_EQ(rejects.to_frame().height(), 1U);
  EXPECT_THROW(orders().check(col("id") > 1).collect(), ComputeError);
}

TEST(Running, AProfileCountsRowsAndProgressEnds) {
  double done = 0;
  const auto [result, figures] = orders().sort("id").profile(
      {.n_threads = 1, .progress = [&](double fraction) { done = fraction; }});
  EXPECT_EQ(result.height(), 3U);
  EXPECT_EQ(figures["rows"].sum().as_int(), 6);
  EXPECT_EQ(done, 1);
}

TEST(Running, QueriesRunTogether) {
  const LazyFrame shared = orders().sort("id");
  const std::vector<DataFrame> results =
      collect_all({shared.head(1), shared.join_asof(shared, {.on = "id"})});
  EXPECT_EQ(results[0].height(), 1U);
  EXPECT_EQ(results[1].width(), 3U);
}

}  // namespace
}  // namespace frazil

// A run leaves its plan as it was.
#include <gtest/gtest.h>

#include <numeric>
#include <thread>

#include "frazil/context/query_context.h"
#include "frazil/engine/schedule.h"
#include "frazil/frazil.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/operator/operators.h"
#include "frazil/optimizer/optimizer.h"

namespace frazil {
namespace {

LazyFrame numbers(int64_t count) {
  std::vector<int64_t> values(count);
  std::iota(values.begin(), values.end(), 0);
  return DataFrame({Series("key", values)}).lazy();
}

size_t rows_from(const Plan& plan) {
  QueryContext context;
  const QueryContext::Scope scope(context);
  const auto result = std::make_shared<BatchStore>(plan.result.schema.dtypes());
  run_plan(plan, {make_store_sink(result)}, "the test", nullptr);
  return result->rows();
}

TEST(Plan, RunsAgainAndOnTwoThreadsAtOnce) {
  const LazyFrame shared = numbers(100).unique();
  const LazyFrame query =
      numbers(20'000).join(shared, {.on = {"key"}}).join(shared, {.on = {"key"}});
  Plan plan;
  {
    QueryContext context;
    const QueryContext::Scope scope(context);
    resolve(query.plan(), plan);
    optimize(plan, /*rewrite=*/true);
  }
  ASSERT_GT(plan.runtime_filter_count, 0U);
  ASSERT_GT(plan.shared_count(), 0U);

  EXPECT_EQ(rows_from(plan), 100U);
  std::jthread other([&] { EXPECT_EQ(rows_from(plan), 100U); });
  EXPECT_EQ(rows_from(plan), 100U);
}

}  // namespace
}  // namespace frazil

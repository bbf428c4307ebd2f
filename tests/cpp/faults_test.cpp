// Any allocation, and any write to a spill file, may fail: the query then throws, frees all that it
// held, and leaves the engine working.
#include "frazil/memory/faults.h"

#include <gtest/gtest.h>

#include <random>

#include "frazil/frazil.h"
#include "frazil/memory/allocator.h"

namespace frazil {
namespace {

constexpr int kTriesForEachQuery = 25;

std::vector<LazyFrame> one_query_for_each_operator() {
  std::vector<int64_t> keys;
  std::vector<std::string> texts;
  for (int64_t row = 0; row < 300; ++row) {
    keys.push_back(row * 37 % 101);
    texts.push_back("a text that lives in a heap " + std::to_string(row % 53));
  }
  const LazyFrame rows = DataFrame({Series("key", keys), Series("text", texts)}).lazy();
  const LazyFrame sorted = rows.sort({"text"});
  return {rows.filter(col("key") > 5).with_columns(col("key") * 2).with_row_index().tail(200),
          rows.join(rows, {.on = {"key"}, .how = "full", .maintain_order = "left"}),
          rows.join(rows.head(20), {.on = {"text"}, .how = "semi"}),
          rows.group_by({"key"}, true).agg({col("text").min(), col("text").last().alias("last")}),
          rows.group_by({"text"}, true).agg({col("key").median()}),
          rows.with_columns(col("text").reverse().over({"key"})),
          rows.with_columns({col("text").rank(), col("key").shift().cum_sum()}),
          sorted.join_asof(sorted, {.on = "text", .by = "key"}),
          rows.join_where(rows.head(20), col("key") > col("key_right"), "left").sort("*"),
          rows.sort("key").group_by_dynamic("key", {.every = "2i", .period = "3i"}).len(),
          rows.top_k(7, {"text", "key"}),
          concat({sorted, sorted})};
}

class Faults : public testing::TestWithParam<std::tuple<Fault, size_t>> {
  void SetUp() override {
    Config::set_batch_rows(16);
    Config::set_max_threads(std::get<size_t>(GetParam()));
  }
  void TearDown() override {
    fail_nth(std::get<Fault>(GetParam()), 0);
    Config::restore_defaults();
  }
};

TEST_P(Faults, AreCleanErrors) {
  const auto [fault, threads] = GetParam();
  std::mt19937_64 random(4);  // NOLINT(*-msc32-c, *-msc51-cpp)
  int failures = 0;
  for (const LazyFrame& query : one_query_for_each_operator()) {
    for (const bool spills : {false, true}) {
      Config::set_force_spill(spills);
      fail_nth(fault, SIZE_MAX);
      const DataFrame expected = query.collect();
      const size_t chances = SIZE_MAX - fail_nth(fault, 0);
      const size_t held = allocated_bytes();
      for (int attempt = 0; attempt < kTriesForEachQuery && chances > 0; ++attempt) {
        fail_nth(fault, 1 + random() % chances);
        try {
          const DataFrame result = query.collect();
          EXPECT_GT(fail_nth(fault, 0), 0U) << "a failure was swallowed";
        } catch (const Error& error) {
          ++failures;
          EXPECT_STREQ(error.name(), fault == Fault::Allocation ? "MemoryLimitError" : "IoError");
        }
        // Other threads report to the count only now and then.
        EXPECT_TRUE(threads > 1 || allocated_bytes() == held);
      }
      EXPECT_TRUE(query.collect().equals(expected));
    }
  }
  EXPECT_GT(failures, kTriesForEachQuery);
}

INSTANTIATE_TEST_SUITE_P(Each, Faults,
                         testing::Combine(testing::Values(Fault::Allocation, Fault::SpillWrite),
                                          testing::Values(size_t{1}, size_t{3})));

}  // namespace
}  // namespace frazil

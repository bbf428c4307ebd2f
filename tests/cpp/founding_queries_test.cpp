// The two failures that the engine exists to rule out, through the public header alone.

#include <frazil/frazil.h>
#include <gtest/gtest.h>
#include <unistd.h>

namespace frazil {
namespace {

class FoundingQueries : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  LazyFrame stored(const std::string& name, const DataFrame& frame) const {
    frame.write_parquet(folder_ / name);
    return scan_parquet(folder_ / name);
  }
  LazyFrame null_notes() const {
    return stored("null.parquet", {Series("id", {8}), Series("note", {std::nullopt}, Null)});
  }
  LazyFrame text_notes() const {
    return stored("text.parquet", {Series("id", {7}), Series("note", {"kept"})});
  }

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("frazil-founding-" + std::to_string(getpid()));
};

TEST_F(FoundingQueries, LeftJoinKeepsAnAllNullCategorical) {
  const DataFrame keys{Series("key", {0}, UInt32)};
  const DataFrame labels{Series("key", {0, 1}, UInt32),
                         Series("label", {std::nullopt, std::nullopt}, Categorical())};
  const DataFrame joined = keys.lazy().join(labels.lazy(), {.on = "key", .how = "left"}).collect();
  EXPECT_EQ(joined.dtypes(), (std::vector{UInt32, Categorical()}));
  ASSERT_EQ(joined.height(), 1U);
  EXPECT_EQ(joined.item(0, "key").as_int(), 0);
  EXPECT_TRUE(joined.item(0, "label").is_null());
}

TEST_F(FoundingQueries, StrictConcatOfNullThenTextIsASchemaErrorAtPlanning) {
  const LazyFrame both = concat({null_notes(), text_notes()});
  EXPECT_THROW(both.collect_schema(), SchemaError);
  EXPECT_THROW(both.collect(), SchemaError);
}

TEST_F(FoundingQueries, RelaxedConcatTakesNullFirst) {
  const DataFrame both = concat({null_notes(), text_notes()}, "vertical_relaxed").collect();
  EXPECT_TRUE(both.equals({Series("id", {8, 7}), Series("note", {std::nullopt, "kept"})})) << both;
}

TEST_F(FoundingQueries, AQueryReadsAsItDoesInPython) {
  const LazyFrame numbers =
      stored("numbers.parquet", {Series("k", {"a", "b", "a", "a"}), Series("x", {1, 2, 3, 4})});
  const DataFrame sums =
      numbers.filter(col("x") > 1).group_by({"k"}).agg({col("x").sum()}).sort("k").collect();
  EXPECT_TRUE(sums.equals({Series("k", {"a", "b"}), Series("x", {7, 2})})) << sums;
}

}  // namespace
}  // namespace frazil

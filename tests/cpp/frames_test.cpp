#include <gtest/gtest.h>

#include "frazil/frazil.h"

namespace frazil {
namespace {

using Names = std::vector<std::string>;

DataFrame stock() {
  return {Series("id", {1, 2, 2}, Int64), Series("unit_price", {1.0, 2.0, 2.0}),
          Series("name", {"fig", "yam", "yam"})};
}

TEST(Frames, Selectors) {
  const auto names = [](const cs::Selector& picked) { return stock().select(picked).columns(); };
  EXPECT_EQ(names(cs::numeric() - cs::by_name({"id"})), Names{"unit_price"});
  EXPECT_EQ(names(~cs::float_() & cs::alpha()), (Names{"id", "name"}));
  EXPECT_EQ(names(cs::last() | cs::starts_with("unit")), (Names{"unit_price", "name"}));
  EXPECT_EQ(names(cs::integer() ^ cs::numeric()), Names{"unit_price"});
  EXPECT_EQ(names(cs::datetime() | cs::list(cs::string())), Names{});
  EXPECT_EQ(stock().select(cs::integer() - 1).item(0, "id").as_int(), 0);
  EXPECT_THROW(names(~cs::by_name({"typo"})), ColumnNotFoundError);
}

TEST(Frames, SummariesAndColumns) {
  const DataFrame numbers = stock().drop("name");
  EXPECT_EQ(stock().n_unique(), 2);
  EXPECT_TRUE(numbers.sum_horizontal().equals(Series("", {2.0, 4.0, 4.0})));
  EXPECT_NEAR(numbers.corr().item(0, "unit_price").as_double(), 1, 1e-12);
  EXPECT_EQ(stock().hash_rows().n_unique(), 2);
  EXPECT_TRUE(stock().sample(3, {.shuffle = false}).equals(stock()));
  EXPECT_EQ(numbers.insert_column(1, stock()["name"]).get_column_index("name"), 1);
  EXPECT_EQ(stock().lazy().clear(2).collect()["id"].null_count(), 2);
}

TEST(Frames, SeriesArithmetic) {
  const Series ids = stock()["id"];
  EXPECT_TRUE((10 - ids * 2 + ids).equals(Series("", {9, 8, 8})));
  EXPECT_TRUE(combine("gt", ids, 1).equals(Series("", {false, true, true})));
  EXPECT_THROW(ids + ids.head(2), ShapeError);
}

TEST(Frames, ExtensionTypes) {
  const DataType key = Extension("test.key", Int64);
  const DataFrame keyed = stock().with_columns(ext_to(col("id"), key)).unique();
  EXPECT_EQ(keyed["id"].dtype(), key);
  EXPECT_EQ(keyed.evaluate(ext_storage(col("id")).sum())[0].as_int(), 3);
  EXPECT_THROW(keyed.select(col("id") + 1), InvalidOperationError);
}

}  // namespace
}  // namespace frazil

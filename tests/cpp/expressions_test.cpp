#include <gtest/gtest.h>

#include "frazil/frazil.h"

namespace frazil {
namespace {

void expect_values(const Expr& expression, const Series& expected) {
  const DataFrame frame({Series("n", {3, 1, 2}, Int64), Series("s", {"a,b", "cc", "2024-02-29"})});
  const DataFrame result = frame.select({expression.alias(expected.name())});
  EXPECT_TRUE(result.equals(DataFrame({expected}))) << expression << "\n" << result;
}

TEST(Expressions, Strings) {
  expect_values(col("s").str().replace_all("[a-c]", "_"), Series("v", {"_,_", "__", "2024-02-29"}));
  expect_values(col("s").str().contains_any(list_of({"cc", "29"})),
                Series("v", {false, true, true}));
  expect_values(format("{:02d}/{n}", {"n"}), Series("v", {"03/3", "01/1", "02/2"}));
}

TEST(Expressions, Dates) {
  const Expr day = col("s").str().to_date("%F", {.strict = false});
  expect_values(day.dt().offset_by("1y").dt().strftime("%d %b %Y"),
                Series("v", {std::nullopt, std::nullopt, "28 Feb 2025"}));
}

TEST(Expressions, Windows) {
  expect_values(col("n").rolling_sum(2, {.min_samples = 1}), Series("v", {3, 4, 3}, Int64));
  expect_values(col("n").shift(1, 0).cum_sum(), Series("v", {0, 3, 4}, Int64));
  expect_values(col("n").rank({.method = "dense"}), Series("v", {3, 1, 2}, UInt32));
}

TEST(Expressions, NestedValues) {
  expect_values(int_ranges(0, "n").list().eval(element() * col("n")).list().sum(),
                Series("v", {9, 0, 2}, Int64));
  expect_values(struct_({"n", "s"}).struct_().with_fields({field("n") + 1}).struct_().field("n"),
                Series("v", {4, 2, 3}, Int64));
}

TEST(Expressions, UserFunction) {
  const Expr last =
      col("n").map_batches([](const Column& values) { return values.slice(values.size() - 1, 1); },
                           {.returns_scalar = true});
  expect_values(last, Series("v", {2}, Int64));
  EXPECT_EQ(last.meta().output_name(), "n");
}

}  // namespace
}  // namespace frazil

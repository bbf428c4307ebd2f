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
  expect_values(col("n").cumulative_eval(element().min()), Series("v", {3, 1, 1}, Int64));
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
  const auto twice = [](const Scalar& value) { return Scalar(2 * value.as_int()); };
  expect_values(col("n").map_elements(twice, Int8), Series("v", {6, 2, 4}, Int8));
  const auto oldest = [](const Column& window) { return Scalar::at(window, 0); };
  expect_values(col("n").rolling_map(oldest, 2), Series("v", {std::nullopt, 3, 1}, Int64));
  const auto second = [](std::span<const Column> columns) { return columns[1]; };
  expect_values(map_batches({"s", "n"}, second), Series("v", {3, 1, 2}, Int64));
  const auto described = [](const Expr&, const DataType& type) { return lit(type.to_string()); };
  expect_values(col("n").pipe_with_dtype(described), Series("v", {"Int64"}));
  const auto doubled = [](const std::string& name) { return name + name; };
  EXPECT_EQ(col("n").name().map(doubled).meta().output_name(), "nn");
}

TEST(Expressions, Folds) {
  expect_values(fold(1, std::plus(), {col(Int64), "n"}), Series("v", {7, 3, 5}, Int64));
  const auto shifted_in = [](const Expr& so_far, const Expr& next) {
    return so_far * col("n") + next;
  };
  expect_values(reduce(shifted_in, {1, 2, "n"}), Series("v", {18, 4, 10}, Int64));
  const Expr steps = cum_fold(1, std::multiplies(), {"n", col("n").alias("m")});
  expect_values(steps.struct_().field("m"), Series("v", {9, 1, 4}, Int64));
  expect_values(cum_reduce(std::minus(), {"n", lit(1).alias("m")}).struct_().field("m"),
                Series("v", {2, 0, 1}, Int64));
  EXPECT_THROW(DataFrame().select({reduce(std::plus(), {all()})}), InvalidOperationError);
}

}  // namespace
}  // namespace frazil

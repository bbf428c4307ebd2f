#include <gtest/gtest.h>

#include <numeric>

#include "frazil/frazil.h"

namespace frazil {
namespace {

using namespace std::chrono;

template <typename T>
void expect_round_trip(const T& value, const DataType& type) {
  const std::vector<std::optional<T>> values{value, std::nullopt};
  const Series series("x", values);
  EXPECT_EQ(series.dtype(), type);
  EXPECT_TRUE(series.to_vector<T>() == values);
  EXPECT_EQ(series.to_frame().filter(col("x") == value).height(), 1);
}

TEST(Values, TimesAndDecimalsGoInAndOut) {
  const sys_days day = 2024y / February / 29;
  expect_round_trip(year_month_day(day), Date);
  expect_round_trip(day, Date);
  expect_round_trip(day + 90s, Datetime(TimeUnit::Milliseconds, "UTC"));
  expect_round_trip(local_days(1960y / 1 / 1) + 1ns, Datetime(TimeUnit::Nanoseconds));
  expect_round_trip(-5us, Duration());
  expect_round_trip(3h, Duration(TimeUnit::Milliseconds));
  expect_round_trip(DecimalValue::parse("-19.99"), Decimal(38, 2));
  const Series clock("x", std::vector{hh_mm_ss(3725s)});
  EXPECT_EQ(clock.dtype(), Time);
  EXPECT_EQ(clock.to_vector<hh_mm_ss<seconds>>()[0]->minutes(), 2min);
}

TEST(Values, ConversionsAreExactOrThrow) {
  const Series span("x", std::vector{1500ms});
  EXPECT_EQ(span.to_vector<nanoseconds>()[0], 1500ms);
  EXPECT_THROW(span.to_vector<seconds>(), ComputeError);
  EXPECT_THROW(span.to_vector<sys_seconds>(), SchemaError);
  EXPECT_THROW(Series("x", {sys_seconds(1s)}).to_vector<local_seconds>(), SchemaError);
  EXPECT_THROW(Series("x", {sys_days(9999y / 1 / 1)}).to_vector<sys_time<nanoseconds>>(),
               ComputeError);
  EXPECT_THROW(Scalar(hh_mm_ss(25h)), ComputeError);
  EXPECT_THROW(Series("x", {0.1}).to_vector<DecimalValue>(), SchemaError);
  EXPECT_THROW(DecimalValue::parse("1,5"), ArgumentError);
  EXPECT_THROW(DecimalValue::parse("1.25").with_scale(1), ComputeError);
  const Series mixed("x", std::vector{DecimalValue{15, 1}, DecimalValue{1, 3}});
  EXPECT_EQ(mixed.to_vector<DecimalValue>()[0]->to_string(), "1.500");
}

TEST(Values, SpansShareTheColumn) {
  const Series numbers("x", std::vector<int32_t>{1, 2, 3});
  const std::span<const int32_t> view = numbers.span<int32_t>();
  EXPECT_EQ(std::accumulate(view.begin(), view.end(), 0), 6);
  EXPECT_EQ(numbers.slice(1).span<int32_t>().data(), view.data() + 1);
  EXPECT_TRUE(numbers.head(0).span<int32_t>().empty());
  EXPECT_EQ(numbers.append(numbers).spans<int32_t>().size(), 2);
  EXPECT_THROW(numbers.append(numbers).span<int32_t>(), InvalidOperationError);
  EXPECT_THROW(numbers.span<int64_t>(), SchemaError);
  EXPECT_THROW(Series("x", {1, std::nullopt}, Int32).span<int32_t>(), InvalidOperationError);
}

TEST(Values, TypedRows) {
  const DataFrame part{Series("id", {1, 2}, Int8),
                       Series("name", {"a name of some length", "b"}).cast(Categorical()),
                       Series("price", {1.5, std::nullopt})};
  std::string seen;
  for (const auto [id, name, price] :
       part.vstack(part).rows<int64_t, std::string_view, std::optional<double>>()) {
    seen += std::to_string(id) + name.back() + (price ? "+" : "-");
  }
  EXPECT_EQ(seen, "1h+2b-1h+2b-");
  static_assert(std::ranges::forward_range<TypedRows<int>>);
  EXPECT_EQ(std::ranges::distance(part.select("id").clear().rows<int>()), 0);
  EXPECT_THROW(part.rows<int>(), ShapeError);
  EXPECT_THROW(part.select("price").rows<double>(), InvalidOperationError);
}

TEST(Values, ScriptsAreCutAtSemicolons) {
  std::string script = "SELECT ';' ; ; -- a;\nFROM t; SELECT $$;";
  EXPECT_EQ(take_statements(script, false),
            (std::vector<std::string>{"SELECT ';' ;", "-- a;\nFROM t;"}));
  EXPECT_EQ(take_statements(script, true), std::vector<std::string>{"SELECT $$;"});
  EXPECT_EQ(script, "");
}

}  // namespace
}  // namespace frazil

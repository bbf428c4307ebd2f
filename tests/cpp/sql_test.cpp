// SQL from C++.
#include <gtest/gtest.h>

#include "frazil/frazil.h"

namespace frazil {
namespace {

DataFrame amounts() { return DataFrame({Series("amount", std::vector<int64_t>{5, 20, 30})}); }

TEST(Sql, AContextRunsStatementsWithParameters) {
  SQLContext context;
  context.register_table("sales", amounts());
  context.execute("DELETE FROM sales WHERE amount = $unwanted", {.named = {{"unwanted", lit(30)}}});
  const LazyFrame large = context.execute("FROM sales WHERE amount > ?", {.positional = {lit(10)}});
  EXPECT_TRUE(large.collect().equals(amounts().slice(1, 1)));
  EXPECT_EQ(context.tables(), std::vector<std::string>{"sales"});
}

TEST(Sql, AnExpressionMeansWhatItWouldInAQuery) {
  const LazyFrame query = sql("SELECT -amount % 7 AS rest FROM t", {{"t", amounts().lazy()}});
  EXPECT_TRUE(query.collect().equals(amounts().select({sql_expr("-amount % 7 AS rest")})));
}

TEST(Sql, AnErrorHasItsLineAndNearSpellings) {
  try {
    sql("SELECT amuont FROM t", {{"t", amounts().lazy()}});
    FAIL() << "the name was found";
  } catch (const ColumnNotFoundError& error) {
    EXPECT_EQ(error.context().suggestions, std::vector<std::string>{"amount"});
    EXPECT_EQ(error.context().excerpt, "LINE 1: SELECT amuont FROM t\n               ^^^^^^");
  }
  EXPECT_THROW(SQLContext({.allow_file_reads = false}).execute("FROM 'a.csv'"), SQLInterfaceError);
}

}  // namespace
}  // namespace frazil

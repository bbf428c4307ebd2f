// Groups nested click events into visits. It takes the file that examples/visits.py writes.
#include <frazil/frazil.h>

#include <iostream>

using namespace frazil;

namespace {

DataFrame visits_by_landing_page(const std::string& uploads) {
  const auto event = col("events").struct_();
  const LazyFrame clicks = scan_ndjson(uploads)
                               .explode("events")
                               .select({col("user").struct_().field("id").alias("user"),
                                        event.field("time").str().to_datetime(),
                                        event.field("page").struct_().field("path")})
                               .sort({"user", "time"});
  const Expr starts_visit = (col("time").diff().dt().total_minutes() >= 30).fill_null(true);
  const LazyFrame visits =
      clicks.with_columns(starts_visit.cum_sum().over({col("user")}).alias("visit"))
          .group_by({"user", "visit"})
          .agg(col("path").alias("pages"));
  const auto pages = col("pages").list();
  return visits.group_by(pages.first().alias("landing"))
      .agg({len().alias("visits"), pages.len().sum().alias("clicks"),
            pages.contains("/paid").sum().alias("paid")})
      .sort("landing")
      .collect();
}

}  // namespace

int main(int count, char** arguments) {
  try {
    std::cout << visits_by_landing_page(count > 1 ? arguments[1] : "uploads.ndjson") << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

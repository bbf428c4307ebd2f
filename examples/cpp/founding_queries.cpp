// The two queries that frazil exists to get right: neither may crash.
// Takes a folder in which to write two small files.

#include <frazil/frazil.h>

#include <iostream>

int main(int argc, char** argv) {
  using namespace frazil;
  const std::filesystem::path folder = argc > 1 ? argv[1] : ".";

  // A left join carries a Categorical column that holds only nulls.
  const DataFrame keys{Series("key", {0}, UInt32)};
  const DataFrame labels{Series("key", {0, 1}, UInt32),
                         Series("label", {std::nullopt, std::nullopt}, Categorical())};
  std::cout << keys.lazy().join(labels.lazy(), {.on = "key", .how = "left"}).collect() << '\n';

  // One file saw no value in `note`, so that column's type is Null there, and String in the other.
  DataFrame{Series("id", {8}, Int64), Series("note", {std::nullopt}, Null)}.write_parquet(
      folder / "empty.parquet");
  DataFrame{Series("id", {7}, Int64), Series("note", {"kept"})}.write_parquet(folder /
                                                                              "filled.parquet");
  const std::vector scans{scan_parquet(folder / "empty.parquet"),
                          scan_parquet(folder / "filled.parquet")};
  try {
    std::cout << concat(scans).collect() << '\n';
  } catch (const SchemaError& error) {
    std::cout << "SchemaError: " << error.what() << '\n';
  }
  std::cout << concat(scans, "vertical_relaxed").collect() << '\n';
}

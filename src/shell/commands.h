// The commands that work on files. docs/cli.md describes them.
#pragma once

#include "shell/reading.h"
#include "shell/results.h"

namespace frazil::shell {

// What every command takes.
struct Job {
  Paths paths;
  Reading reading;
  Output output;
  std::vector<std::string> columns;  // None: all.

  LazyFrame scan(const Reading& how) const;
};

void preview(const Job& job, std::optional<size_t> rows);
void print_schema(const Job& job);
void print_statistics(const Job& job);
void print_frequencies(const Job& job, size_t values);
void print_sample(const Job& job, size_t rows, std::optional<double> fraction,
                  std::optional<int64_t> seed);
// Of the first path and the second. Returns whether there are any.
bool print_differences(const Job& job, const std::vector<std::string>& keys);

struct Conversion {
  std::string target;
  std::string format;  // Empty: by the target's extension.
  std::string compression;
  std::optional<int> compression_level;
  std::vector<std::string> partition_by;
  std::optional<size_t> max_rows_per_file;
  std::string mode;
};
void convert(const Job& job, const Conversion& conversion);

}  // namespace frazil::shell

// Raises, skips or records the lines that a scan cannot parse, and gives its warnings. Thread-safe.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "frazil/column/table.h"
#include "frazil/fs/input_file.h"
#include "frazil/io/scan_options.h"

namespace frazil {

struct BadLine {
  size_t line = 0;
  std::optional<std::string> column;
  std::string text;
  std::string reason;
  std::string cure;  // "pass `keyword`"
};

class RejectLog {
 public:
  void add(const ScanFile& file, BadLine bad);
  Table to_table() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::tuple<std::string, size_t, size_t>, BadLine> lines_;  // By path, file and line.
};

// One for each Source, so that a warning is given once however often that is opened.
class ScanReporter {
 public:
  ScanReporter(const std::string& on_bad_lines, const std::optional<Rejects>& rejects);

  bool skips() const { return skips_; }
  // Throws ComputeError unless bad lines are skipped.
  void report(const ScanFile& file, BadLine bad);
  // Only the first on each topic is given.
  void warn_once(const std::string& topic, const std::string& message);

 private:
  bool skips_;
  std::shared_ptr<RejectLog> log_;
  std::mutex mutex_;
  std::set<std::string> topics_;
};

BadLine not_utf8(size_t line, std::string_view text);
// As an error says it: "'a.csv', line 3, column 'x': ...".
std::string describe(const ScanFile& file, const BadLine& bad);

}  // namespace frazil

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

// Its lines count against the memory limit.
class RejectLog {
 public:
  void add(const ScanFile& file, const BadLine& bad);
  Table to_table();

 private:
  struct Entry {
    View path;
    View column;
    View text;
    View reason;
    uint64_t line;
    uint64_t order;  // Of the reports on one line, the first is kept.
    uint32_t file;   // Its number in its scan.
    bool has_column;
  };

  auto key_of(const Entry& entry) const;
  View shared_text(const std::string& text);
  void tidy();

  std::mutex mutex_;
  HeapWriter texts_;
  std::map<std::string, View> recent_texts_;
  Vector<Entry> entries_;
  size_t tidy_count_ = 0;  // This many entries are in order, each for another line.
  uint64_t added_ = 0;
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

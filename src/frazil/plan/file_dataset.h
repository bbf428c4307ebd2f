// Datasets that decode files, and so need to be told how much memory a reader may take.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frazil/plan/group_indexes.h"
#include "frazil/plan/remote_ranges.h"
#include "frazil/plan/source.h"

namespace frazil {

struct ReadRequest {
  // What one window should decode to, in all its columns. A single row may be larger.
  size_t window_bytes;
  // What the reader may keep between windows, such as pages and dictionaries.
  size_t held_bytes;
  // The reader starts at this row of the morsel, which is zero unless the morsel's rows are known.
  size_t first_row = 0;
  size_t end_row = SIZE_MAX;  // No later row will be asked for.
};

// A field within a Struct column, at any depth.
struct FieldPath {
  size_t column;
  std::vector<std::string> names;
};

class FileDataset : public Dataset {
 public:
  // A field that readers and bounds() take as a column, by a position beyond the schema's.
  struct Part {
    size_t position;
    DataType type;
  };

  // The rows that it is known to have, before any is read.
  virtual size_t least_rows() const;

  // About what a reader of these columns holds between windows, when it is not short of memory.
  virtual size_t held_bytes(std::span<const size_t> columns) const = 0;
  virtual std::unique_ptr<MorselReader> open_within(size_t morsel, std::span<const size_t> columns,
                                                    const ReadRequest& request) const = 0;
  std::unique_ptr<MorselReader> open(size_t morsel, std::span<const size_t> columns) const final;

  // Whether each read is a round trip. A scan then fetches ahead what ranges_of() names.
  virtual bool is_remote() const { return false; }
  // The bytes that such a reader will read, as far as that is known without a request. It may be
  // wrong either way. Here `held_bytes` is what may be fetched for one morsel.
  virtual FileRanges ranges_of(size_t /*morsel*/, std::span<const size_t> /*columns*/,
                               const ReadRequest& /*request*/) const {
    return {};
  }

  // For the group that has this morsel. The rows of all its morsels are known.
  virtual std::optional<GroupIndexes> indexes_of(size_t /*morsel*/) const { return std::nullopt; }

  virtual bool stores_fields_apart() const { return false; }
  // For a dataset that does. None if it lacks the field.
  virtual std::optional<Part> find_field(const FieldPath& /*path*/) const { return std::nullopt; }
};

// How a scan divides the memory that is free just now.
struct ScanBudget {
  size_t workers;
  ReadRequest each;
};
// `held_bytes` is what one reader would like to hold. Fewer workers come before slower readers.
ScanBudget scan_budget(size_t held_bytes);

// What a row of this type takes even if it is null, or its strings and lists are empty.
size_t fixed_row_bytes(const DataType& type);

// Every column costs memory in a plan and in each operator, which the allocator does not see.
inline constexpr size_t kMaxFileColumns = 100'000;
// Throws ComputeError past that limit, and MemoryLimitError for more than the memory limit allows.
// Without a path, the caller must name the file.
void check_column_count(size_t columns, std::string_view path = {});

}  // namespace frazil

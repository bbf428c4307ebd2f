// A Parquet file's metadata. Immutable; it does not keep the file open.
//
// A scan may have thousands of footers, each with thousands of chunks. So only the row counts are
// parsed for good. The rest stays in Thrift's form, or is read again when a row group is opened.
#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "frazil/column/column.h"
#include "frazil/fs/input_file.h"
#include "frazil/io/parquet/statistics.h"

namespace frazil::parquet_io {

// What the footers of one scan share. Thread-safe.
struct SharedByFooters {
  explicit SharedByFooters(Int96Rules int96 = {}) : layouts(std::move(int96)) {}

  LayoutCache layouts;
  std::atomic<size_t> kept_bytes = 0;
};

class Footer {
 public:
  struct Group {
    size_t rows = 0;
    size_t largest_chunk = 0;  // In uncompressed bytes.
    // Of its list of chunks, within the footer.
    size_t offset = 0;
    size_t size = 0;
    bool has_indexes = false;
  };

  // The footer's key-value pairs are added to `key_values`, if that is given.
  Footer(ScanFile file, SharedByFooters& shared,
         std::map<std::string, std::string>* key_values = nullptr);

  const ScanFile& file() const { return file_; }
  const FileLayout& layout() const { return *layout_; }
  const std::shared_ptr<const FileLayout>& shared_layout() const { return layout_; }
  std::span<const Group> groups() const { return {groups_.data(), groups_.size()}; }

  Vector<ChunkLocation> chunks(size_t group) const;  // One for each leaf.
  ChunkLocation chunk(size_t group, size_t leaf) const;
  std::vector<ChunkStatistics> statistics(size_t leaf) const;  // One for each row group.

  // Throws a ComputeError that also names the file, and the column that holds this field.
  [[noreturn]] void fail_in_context(const Error& error, std::optional<size_t> field = {}) const;

 private:
  void read(SharedByFooters& shared, std::map<std::string, std::string>* key_values);
  Buffer bytes_at(size_t offset, size_t size) const;

  ScanFile file_;
  std::shared_ptr<const FileLayout> layout_;
  Vector<Group> groups_;
  size_t offset_ = 0;  // In the file.
  size_t size_ = 0;
  Buffer kept_;  // All its bytes, unless the scan's other footers have used up their share.
};

}  // namespace frazil::parquet_io

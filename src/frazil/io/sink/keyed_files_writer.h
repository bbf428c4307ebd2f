// The base for sinks that write many files. It starts a file wherever the keys change or a file is
// full. If rows with equal keys arrive together, only a few files are open at once, however many
// there are.
#pragma once

#include <atomic>

#include "frazil/io/sink/file_sink.h"

namespace frazil {

class KeyedFilesWriter : public SinkWriter {
 public:
  Job accept(Batch batch) override;

 protected:
  // Its two functions run in jobs, beside those of other files.
  struct File {
    virtual ~File() = default;
    // Sets `output` and `writer`.
    virtual void open() = 0;
    // Called once the writer has finished, to publish `output`.
    virtual void end() = 0;

    size_t rows = 0;
    size_t bytes_in_memory = 0;
    std::unique_ptr<OutputFile> output;
    std::unique_ptr<SinkWriter> writer;
    std::atomic<size_t> holders = 1;  // Each job, and this writer until it moves on.
  };

  void add_key(const Schema& schema, size_t column);
  void add_stored(const Schema& schema, size_t column);
  const Schema& key_schema() const { return key_schema_; }
  const Schema& stored_schema() const { return stored_schema_; }

  // For finish().
  void start_empty_file();
  void end_last_file();

 private:
  // The file must stay where it is until this writer is destroyed. `keys` has one row.
  virtual File& new_file(size_t index_in_partition, const Batch& keys) = 0;
  virtual size_t bytes_per_row(Batch& stored) const = 0;
  // How many more rows the file takes, which is at least one.
  virtual size_t room_in(const File& file, size_t row_bytes) const = 0;

  bool continues_partition(const Batch& keys) const;
  void start_file();
  Job add_rows(const std::shared_ptr<const Batch>& batch, size_t first, size_t rows, bool is_last);
  void close_file(std::vector<Job>& jobs);
  static void release(File& file);

  std::vector<size_t> key_columns_;
  std::vector<size_t> stored_columns_;
  Schema key_schema_;
  Schema stored_schema_;

  File* open_ = nullptr;
  Batch partition_keys_{.rows = 1};
  size_t index_in_partition_ = 0;
};

}  // namespace frazil

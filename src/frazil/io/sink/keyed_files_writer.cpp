#include "frazil/io/sink/keyed_files_writer.h"

#include "frazil/algorithm/grouper.h"
#include "frazil/context/query_context.h"

namespace frazil {

SinkWriter::Job KeyedFilesWriter::accept(Batch batch) {
  if (batch.rows == 0) return {};
  const Batch keys = batch.select(key_columns_);
  Vector<uint32_t> ids(batch.rows, 0);
  if (!key_columns_.empty()) {
    Grouper(key_schema_.dtypes()).insert(keys.columns, keys.rows, ids.data());
  }
  batch = batch.select(stored_columns_);
  const size_t row_bytes = bytes_per_row(batch);

  const auto values = std::make_shared<const Batch>(batch);
  std::vector<Job> jobs;
  size_t run_end = 0;
  for (size_t row = 0; row < batch.rows;) {
    if (row == 0 ? !continues_partition(keys) : row == run_end) {
      close_file(jobs);
      partition_keys_ = concat_batches(key_schema_.dtypes(), std::array{keys.slice(row, 1)});
      index_in_partition_ = 0;
    }
    while (run_end < batch.rows && ids[run_end] == ids[row]) ++run_end;
    if (!open_) start_file();
    const size_t room = room_in(*open_, row_bytes);
    const size_t rows = std::min(run_end - row, room);
    const bool is_last = rows == room || row + rows < batch.rows;
    open_->rows += rows;
    open_->bytes_in_memory += rows * row_bytes;
    jobs.push_back(add_rows(values, row, rows, is_last));
    if (is_last) close_file(jobs);
    row += rows;
  }
  return [jobs = std::move(jobs)] {
    for (const Job& job : jobs) job();
  };
}

void KeyedFilesWriter::add_key(const Schema& schema, size_t column) {
  key_columns_.push_back(column);
  key_schema_.add(schema[column]);
}

void KeyedFilesWriter::add_stored(const Schema& schema, size_t column) {
  stored_columns_.push_back(column);
  stored_schema_.add(schema[column]);
}

void KeyedFilesWriter::start_empty_file() {
  start_file();
  open_->open();
}

void KeyedFilesWriter::end_last_file() {
  if (open_) release(*std::exchange(open_, nullptr));
}

bool KeyedFilesWriter::continues_partition(const Batch& keys) const {
  if (index_in_partition_ == 0) return false;
  if (key_columns_.empty()) return true;
  Grouper grouper(key_schema_.dtypes());
  uint32_t id = 0;
  grouper.insert(partition_keys_.columns, 1, &id);
  grouper.insert(keys.slice(0, 1).columns, 1, &id);
  return id == 0;
}

void KeyedFilesWriter::start_file() { open_ = &new_file(index_in_partition_++, partition_keys_); }

SinkWriter::Job KeyedFilesWriter::add_rows(const std::shared_ptr<const Batch>& batch, size_t first,
                                           size_t rows, bool is_last) {
  File& file = *open_;
  ++file.holders;
  // One batch may hold thousands of whole files, which its job opens one at a time.
  if (is_last && !file.writer) {
    return [&file, batch, first, rows] {
      check_stop();
      file.open();
      if (const Job job = file.writer->accept(batch->slice(first, rows))) job();
      release(file);
    };
  }
  if (!file.writer) file.open();
  return [&file, job = file.writer->accept(batch->slice(first, rows))] {
    if (job) job();
    release(file);
  };
}

void KeyedFilesWriter::close_file(std::vector<Job>& jobs) {
  if (open_ == nullptr) return;
  jobs.emplace_back([file = std::exchange(open_, nullptr)] { release(*file); });
}

void KeyedFilesWriter::release(File& file) {
  if (--file.holders > 0) return;
  file.writer->finish();
  file.writer = nullptr;
  file.end();
  file.output = nullptr;
}

}  // namespace frazil

#include "frazil/io/sink/partitioned_writer.h"
#include "frazil/column/uuid.h"

#include <atomic>
#include <deque>

#include "frazil/algorithm/grouper.h"
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/column/table.h"
#include "frazil/context/query_context.h"
#include "frazil/io/scan/hive.h"
#include "frazil/io/sink/staged_folder.h"

namespace frazil {
namespace {

class PartitionedWriter final : public SinkWriter {
 public:
  PartitionedWriter(const PartitionBy& partitions, const TargetOptions& options,
                    std::shared_ptr<const OutputFormat> format, const Schema& schema,
                    const TargetState& expected)
      : partitions_(partitions),
        on_published_(options.on_published),
        format_(std::move(format)),
        folder_(partitions, options.storage_options, schema, format_->extension(), expected) {
    for (const std::string& name : partitions.key) {
      key_columns_.push_back(schema.index_of(name));
      key_schema_.add(schema[key_columns_.back()]);
      if (const DataType& type = schema[key_columns_.back()].type;
          type.is_nested() && !is_uuid(type)) {
        fail<InvalidOperationError>("cannot partition by '{}': a path cannot spell {}", name,
                                    type.to_string());
      }
    }
    for (size_t column = 0; column < schema.size(); ++column) {
      if (!partitions.include_key && key_schema_.find(schema[column].name)) continue;
      file_columns_.push_back(column);
      file_schema_.add(schema[column]);
    }
    if (file_schema_.empty()) {
      fail<InvalidOperationError>("the files would have no columns; pass include_key=True");
    }
  }

  Job accept(Batch batch) override {
    if (batch.rows == 0) return {};
    const Batch keys = batch.select(key_columns_);
    Vector<uint32_t> ids(batch.rows, 0);
    if (!key_columns_.empty()) {
      Grouper(key_schema_.dtypes()).insert(keys.columns, keys.rows, ids.data());
    }
    batch = batch.select(file_columns_);
    const size_t row_bytes = partitions_.approximate_bytes_per_file ? bytes_per_row(batch) : 0;

    const auto values = std::make_shared<const Batch>(batch);
    std::vector<Job> jobs;
    for (size_t row = 0; row < batch.rows;) {
      if (row == 0 ? !continues_partition(keys) : ids[row] != ids[row - 1]) {
        close_file(jobs);
        partition_keys_ = concat_batches(key_schema_.dtypes(), std::array{keys.slice(row, 1)});
        index_in_partition_ = 0;
      }
      if (!open_) start_file();
      const size_t run = std::upper_bound(&ids[row], ids.end(), ids[row]) - &ids[row];
      const size_t room = room_in(*open_, row_bytes);
      const size_t rows = std::min(run, room);
      const bool is_last = rows == room || row + rows < batch.rows;
      open_->written.rows += rows;
      open_->row_bytes += rows * row_bytes;
      jobs.push_back(add_rows(values, row, rows, is_last));
      if (is_last) close_file(jobs);
      row += rows;
    }
    return [jobs = std::move(jobs)] {
      for (const Job& job : jobs) job();
    };
  }

  void finish() override {
    // Without keys, a file says what the columns are even if there are no rows.
    if (files_.empty() && key_columns_.empty()) {
      start_file();
      open_file(*open_);
    }
    if (open_) release(*std::exchange(open_, nullptr));
    std::vector<std::string> names;
    std::vector<WrittenFile> written;
    for (const File& file : files_) {
      names.push_back(file.written.path);
      written.push_back(file.written);
      written.back().path = folder_.final_path(names.back());
    }
    if (folder_.publish(names) && on_published_) on_published_(written);
  }

 private:
  struct File {
    WrittenFile written;  // Its path is relative.
    size_t row_bytes = 0;
    std::unique_ptr<OutputFile> output;
    std::unique_ptr<SinkWriter> writer;
    std::atomic<size_t> holders = 1;  // Each job, and this writer until it moves on.
  };

  static size_t bytes_per_row(Batch& batch) {
    size_t bytes = 0;
    for (Column& column : batch.columns) bytes += own_bytes(column = flatten(column));
    return bytes / batch.rows + 1;
  }

  size_t room_in(const File& file, size_t row_bytes) const {
    size_t rows = partitions_.max_rows_per_file.value_or(SIZE_MAX) - file.written.rows;
    if (const auto limit = partitions_.approximate_bytes_per_file) {
      rows = std::min(rows, (*limit - std::min(*limit, file.row_bytes)) / row_bytes);
    }
    return std::max<size_t>(rows, 1);
  }

  bool continues_partition(const Batch& keys) const {
    if (files_.empty()) return false;
    if (key_columns_.empty()) return true;
    Grouper grouper(key_schema_.dtypes());
    uint32_t id = 0;
    grouper.insert(partition_keys_.columns, 1, &id);
    grouper.insert(keys.slice(0, 1).columns, 1, &id);
    return id == 0;
  }

  void start_file() {
    const size_t index = index_in_partition_++;
    const auto& provider = partitions_.file_path_provider;
    const std::string name =
        provider ? provider(index, Table::from_batches(key_schema_, {&partition_keys_, 1}))
                 : folder_.numbered_name(hive_folder(partitions_.key, partition_keys_.columns, 0),
                                         index);
    open_ = &files_.emplace_back();
    open_->written.path = folder_.claim(name);
  }

  void open_file(File& file) const {
    file.output = folder_.create(file.written.path);
    file.writer = format_->open(*file.output, file_schema_);
  }

  Job add_rows(const std::shared_ptr<const Batch>& batch, size_t first, size_t rows, bool is_last) {
    File& file = *open_;
    ++file.holders;
    // One batch may hold thousands of whole files, which its job opens one at a time.
    if (is_last && !file.writer) {
      return [this, &file, batch, first, rows] {
        check_stop();
        open_file(file);
        if (const Job job = file.writer->accept(batch->slice(first, rows))) job();
        release(file);
      };
    }
    if (!file.writer) open_file(file);
    return [&file, job = file.writer->accept(batch->slice(first, rows))] {
      if (job) job();
      release(file);
    };
  }

  void close_file(std::vector<Job>& jobs) {
    if (open_ == nullptr) return;
    jobs.emplace_back([file = std::exchange(open_, nullptr)] { release(*file); });
  }

  static void release(File& file) {
    if (--file.holders > 0) return;
    file.writer->finish();
    file.output->publish();
    file.written.bytes = file.output->size();
    file.writer = nullptr;
    file.output = nullptr;
  }

  PartitionBy partitions_;
  std::function<void(const std::vector<WrittenFile>&)> on_published_;
  std::shared_ptr<const OutputFormat> format_;
  StagedFolder folder_;
  std::vector<size_t> key_columns_;
  std::vector<size_t> file_columns_;
  Schema key_schema_;
  Schema file_schema_;

  std::deque<File> files_;  // Jobs use its elements while accept() adds more.
  File* open_ = nullptr;
  Batch partition_keys_{.rows = 1};
  size_t index_in_partition_ = 0;
};

}  // namespace

std::unique_ptr<SinkWriter> partitioned_writer(const PartitionBy& partitions,
                                               const TargetOptions& options,
                                               std::shared_ptr<const OutputFormat> format,
                                               const Schema& schema, const TargetState& expected) {
  return std::make_unique<PartitionedWriter>(partitions, options, std::move(format), schema,
                                             expected);
}

}  // namespace frazil

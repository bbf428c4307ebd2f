#include "frazil/io/sink/table_files.h"

#include <deque>
#include <mutex>

#include "frazil/column/expanded_bytes.h"
#include "frazil/column/gather.h"
#include "frazil/column/table.h"
#include "frazil/fs/file_system.h"
#include "frazil/fs/local_output.h"
#include "frazil/fs/paths.h"
#include "frazil/io/formats.h"
#include "frazil/io/parquet/observed_writer.h"
#include "frazil/io/sink/keyed_files_writer.h"
#include "frazil/io/stored_types.h"

namespace frazil {
namespace {

using parquet_io::EncodedChunk;
using parquet_io::LeafFormat;
using parquet_io::PhysicalType;

// Small remote files would otherwise each wait for a round trip.
constexpr size_t kFilesBeingPublished = 16;
constexpr int64_t kNanosecondsInMicrosecond = 1000;

// The table formats have no unsigned integers.
bool is_less(const std::string& left, const std::string& right, const LeafFormat& leaf) {
  const auto as = [&]<typename T>(T) { return load<T>(left.data()) < load<T>(right.data()); };
  switch (leaf.column.physical) {
    case PhysicalType::Int32: return as(int32_t{});
    case PhysicalType::Int64: return as(int64_t{});
    case PhysicalType::Float: return as(float{});
    case PhysicalType::Double: return as(double{});
    default:
      // A wide decimal is big-endian, so its first byte has the sign.
      if (leaf.column.type.is_decimal() && left[0] != right[0]) {
        return static_cast<int8_t>(left[0]) < static_cast<int8_t>(right[0]);
      }
      return left < right;
  }
}

void add_chunk(LeafSummary& summary, const EncodedChunk& chunk, const LeafFormat& leaf) {
  if (summary.entries == summary.nulls) {
    summary.bounds = chunk.bounds;
  } else if (summary.bounds && chunk.bounds) {
    auto& [lower, upper] = *summary.bounds;
    if (is_less(chunk.bounds->first, lower, leaf)) lower = chunk.bounds->first;
    if (is_less(upper, chunk.bounds->second, leaf)) upper = chunk.bounds->second;
  } else if (chunk.entries > chunk.nulls) {
    summary.bounds.reset();
  }
  summary.entries += chunk.entries;
  summary.nulls += chunk.nulls;
  summary.bytes += chunk.pages.size();
}

Column with_times_in_microseconds(const Column& column) {
  return map_leaves(flatten(column), [](const Column& leaf) {
    if (leaf.type() != Time) return leaf;
    Vector<int64_t> values(leaf.size());
    for (size_t row = 0; row < values.size(); ++row)
      values[row] = leaf.values<int64_t>()[row] / kNanosecondsInMicrosecond;
    return Column::of_values(Int64, values.release(), leaf.validity());
  });
}

class TableFilesWriter final : public KeyedFilesWriter {
 public:
  TableFilesWriter(const TableFileOptions& options, const Schema& given) : options_(options) {
    const size_t first_key = given.size() - options.key_count;
    Schema schema;
    for (size_t column = 0; column < given.size(); ++column) {
      const auto& [name, type] = given[column];
      schema.add({name, with_times_in_microseconds(Column::empty(type)).type()});
      if (schema[column].type != type) columns_with_times_.push_back(column);
      column < first_key ? add_stored(schema, column) : add_key(schema, column);
    }
    written_schema_ =
        parquet_io::table_file_schema(stored_schema(), options.parquet.arrow_schema.value_or(""));
  }

  Job accept(Batch batch) override {
    for (const size_t column : columns_with_times_)
      batch.columns[column] = with_times_in_microseconds(batch.columns[column]);
    return KeyedFilesWriter::accept(std::move(batch));
  }

  void finish() override {
    end_last_file();
    for (const auto& output : being_published_) output->publish();
    std::vector<TableFile> files;
    std::vector<std::string> unsynced;
    for (DataFile& file : files_) {
      files.push_back(std::move(file.summary));
      if (!file.system) unsynced.push_back(std::filesystem::absolute(file.path).relative_path());
    }
    // Syncing each as it ends would take longer than writing it, if there are many.
    if (!unsynced.empty()) sync_files("/", unsynced, -1, "/" + unsynced.front());
    options_.on_finished(std::move(files));
  }

 private:
  struct DataFile final : File {
    DataFile(TableFilesWriter& owner, std::string path, std::shared_ptr<const FileSystem> system)
        : owner(owner), path(std::move(path)), system(std::move(system)) {}
    // The output may refer to the file system.
    ~DataFile() override {
      writer = nullptr;
      output = nullptr;
    }

    void open() override {
      output = system ? system->create(path, true) : unsynced_output(path);
      writer = parquet_io::observed_writer(*output, owner.written_schema_, owner.options_.parquet,
                                           std::bind_front(&DataFile::add_group, this));
    }
    void end() override {
      summary.bytes = output->size();
      owner.publish(std::move(output));
    }
    void add_group(std::span<const LeafFormat> leaves, std::span<const EncodedChunk> chunks,
                   size_t group_rows) {
      summary.rows += group_rows;
      summary.leaves.resize(leaves.size());
      size_t bytes = 0;
      for (size_t leaf = 0; leaf < leaves.size(); ++leaf) {
        add_chunk(summary.leaves[leaf], chunks[leaf], leaves[leaf]);
        bytes += chunks[leaf].pages.size();
      }
      const std::scoped_lock lock(owner.mutex_);
      owner.encoded_rows_ += group_rows;
      owner.encoded_bytes_ += bytes;
    }

    TableFilesWriter& owner;
    std::string path;
    std::shared_ptr<const FileSystem> system;  // Null for a local file.
    TableFile summary;
  };

  File& new_file(size_t /*index_in_partition*/, const Batch& keys) override {
    auto [path, host] = options_.place_file(Table::from_batches(key_schema(), {&keys, 1}));
    if (!host && is_local_path(path)) return files_.emplace_back(*this, std::move(path), nullptr);
    if (host || !system_) system_ = file_system_for(path, options_.storage_options, host);
    return files_.emplace_back(*this, std::move(path), system_);
  }

  size_t bytes_per_row(Batch& batch) const override {
    return options_.target_bytes ? expanded_bytes(batch, *options_.target_bytes) / batch.rows + 1
                                 : 0;
  }

  // Rows are taken to be as large as in memory, until some have been encoded.
  size_t room_in(const File& file, size_t row_bytes) const override {
    if (!options_.target_bytes) return SIZE_MAX;
    const std::scoped_lock lock(mutex_);
    const auto rows = static_cast<size_t>(encoded_rows_ == 0 ? *options_.target_bytes / row_bytes
                                                             : uint128_t{*options_.target_bytes} *
                                                                   encoded_rows_ / encoded_bytes_);
    return rows > file.rows ? rows - file.rows : 1;
  }

  void publish(std::unique_ptr<OutputFile> output) {
    output->start_publishing();
    std::unique_lock lock(mutex_);
    being_published_.push_back(std::move(output));
    if (being_published_.size() <= kFilesBeingPublished) return;
    const std::unique_ptr<OutputFile> oldest = std::move(being_published_.front());
    being_published_.pop_front();
    lock.unlock();
    oldest->publish();
  }

  const TableFileOptions& options_;
  std::vector<size_t> columns_with_times_;
  parquet_io::WrittenSchema written_schema_;
  std::shared_ptr<const FileSystem> system_;
  std::deque<DataFile> files_;  // Jobs use its elements while accept() adds more.

  mutable std::mutex mutex_;
  size_t encoded_rows_ = 0;
  size_t encoded_bytes_ = 0;
  std::deque<std::unique_ptr<OutputFile>> being_published_;
};

class TableFilesSink final : public Sink {
 public:
  explicit TableFilesSink(TableFileOptions options) : options_(std::move(options)) {}

  std::unique_ptr<SinkWriter> open(const Schema& schema) const override {
    return std::make_unique<TableFilesWriter>(options_, schema);
  }

 private:
  TableFileOptions options_;
};

}  // namespace

std::shared_ptr<const Sink> table_files_sink(TableFileOptions options) {
  parquet_format(options.parquet);  // For its checks of the options.
  return std::make_shared<TableFilesSink>(std::move(options));
}

}  // namespace frazil

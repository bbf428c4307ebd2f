#include "frazil/io/sink/partitioned_writer.h"

#include <deque>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/column/table.h"
#include "frazil/column/uuid.h"
#include "frazil/io/scan/hive.h"
#include "frazil/io/sink/keyed_files_writer.h"
#include "frazil/io/sink/staged_folder.h"

namespace frazil {
namespace {

class PartitionedWriter final : public KeyedFilesWriter {
 public:
  PartitionedWriter(const PartitionBy& partitions, const TargetOptions& options,
                    std::shared_ptr<const OutputFormat> format, const Schema& schema,
                    const TargetState& expected)
      : partitions_(partitions),
        on_published_(options.on_published),
        format_(std::move(format)),
        folder_(partitions, options.storage_options, schema, format_->extension(), expected) {
    for (const std::string& name : partitions.key) {
      const size_t column = schema.index_of(name);
      add_key(schema, column);
      if (const DataType& type = schema[column].type; type.is_nested() && !is_uuid(type)) {
        fail<InvalidOperationError>("cannot partition by '{}': a path cannot spell {}", name,
                                    type.to_string());
      }
    }
    for (size_t column = 0; column < schema.size(); ++column) {
      if (partitions.include_key || !key_schema().find(schema[column].name))
        add_stored(schema, column);
    }
    if (stored_schema().empty()) {
      fail<InvalidOperationError>("the files would have no columns; pass include_key=True");
    }
  }

  void finish() override {
    // Without keys, a file says what the columns are even if there are no rows.
    if (files_.empty() && key_schema().empty()) start_empty_file();
    end_last_file();
    std::vector<std::string> names;
    std::vector<WrittenFile> written;
    for (const Part& file : files_) {
      names.push_back(file.name);
      written.push_back({folder_.final_path(file.name), file.rows, file.bytes});
    }
    if (folder_.publish(names) && on_published_) on_published_(written);
  }

 private:
  struct Part final : File {
    Part(const PartitionedWriter& owner, std::string name) : owner(owner), name(std::move(name)) {}

    void open() override {
      output = owner.folder_.create(name);
      writer = owner.format_->open(*output, owner.stored_schema());
    }
    void end() override {
      output->publish();
      bytes = output->size();
    }

    const PartitionedWriter& owner;
    std::string name;  // Within the folder.
    size_t bytes = 0;
  };

  File& new_file(size_t index, const Batch& keys) override {
    const auto& provider = partitions_.file_path_provider;
    const std::string name =
        provider ? provider(index, Table::from_batches(key_schema(), {&keys, 1}))
                 : folder_.numbered_name(hive_folder(partitions_.key, keys.columns, 0), index);
    return files_.emplace_back(*this, folder_.claim(name));
  }

  size_t bytes_per_row(Batch& batch) const override {
    if (!partitions_.approximate_bytes_per_file) return 0;
    size_t bytes = 0;
    for (Column& column : batch.columns) bytes += own_bytes(column = flatten(column));
    return bytes / batch.rows + 1;
  }

  size_t room_in(const File& file, size_t row_bytes) const override {
    size_t rows = partitions_.max_rows_per_file.value_or(SIZE_MAX) - file.rows;
    if (const auto limit = partitions_.approximate_bytes_per_file) {
      rows = std::min(rows, (*limit - std::min(*limit, file.bytes_in_memory)) / row_bytes);
    }
    return std::max<size_t>(rows, 1);
  }

  PartitionBy partitions_;
  std::function<void(const std::vector<WrittenFile>&)> on_published_;
  std::shared_ptr<const OutputFormat> format_;
  StagedFolder folder_;
  std::deque<Part> files_;  // Jobs use its elements while accept() adds more.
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

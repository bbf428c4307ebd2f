// Rows are cut into row groups as they arrive. Whichever job completes a group encodes it, beside
// the jobs that encode others, and groups are written in their order.
#include <deque>
#include <map>
#include <mutex>

#include "frazil/base/config.h"
#include "frazil/column/gather.h"
#include "frazil/io/parquet/file_encoder.h"
#include "frazil/plan/sink.h"

namespace frazil::parquet_io {
namespace {

// Unless the user gives a size, a row group is one morsel for a later scan, or less if its rows are
// wide: each thread may hold a group or two.
constexpr size_t kGroupRows = size_t{128} << 10;
constexpr size_t kGroupBytes = size_t{64} << 20;
constexpr size_t kGroupsPerThreadInBudget = 16;

// Unlike Column::byte_size, this leaves out what a flat slice shares with other rows.
size_t own_bytes(const Column& column) {
  size_t bytes = column.buffer().size() + column.size() / 8;
  if (column.heaps()) {
    for (const View& view : std::span(column.views(), column.size())) bytes += view.size;
  }
  if (column.elements()) {
    const size_t first = column.element_offset(0);
    bytes +=
        own_bytes(column.elements().slice(first, column.element_offset(column.size()) - first));
  }
  for (const Column& field : column.fields()) bytes += own_bytes(field);
  return bytes;
}

struct Group {
  size_t number = 0;
  size_t rows = 0;
  std::deque<Batch> batches;  // Jobs fill its elements while accept() adds more.
  std::atomic<size_t> bytes = 0;
  std::atomic<size_t> steps_left = 1;  // One for each batch, and one for closing the group.
};

class ParquetWriter final : public SinkWriter {
 public:
  ParquetWriter(const std::filesystem::path& path, const Schema& schema,
                const ParquetWriteOptions& options)
      : encoder_(schema, options),
        file_(path, options.mkdir),
        group_rows_(options.row_group_size.value_or(kGroupRows)),
        group_bytes_(options.row_group_size
                         ? SIZE_MAX
                         : std::min(kGroupBytes, Config::memory_limit() / kGroupsPerThreadInBudget /
                                                     Config::max_threads())) {
    FileEncoder::write_header(file_);
  }

  Job accept(Batch batch) override {
    // Parquet counts a group's rows by its columns.
    if (batch.columns.empty()) return {};
    std::vector<Step> steps;
    for (size_t done = 0; done < batch.rows;) {
      if (!open_) {
        open_ = std::make_shared<Group>();
        open_->number = groups_opened_++;
      }
      const size_t rows = std::min(batch.rows - done, group_rows_ - open_->rows);
      steps.push_back({open_, &open_->batches.emplace_back(batch.slice(done, rows))});
      ++open_->steps_left;
      open_->rows += rows;
      done += rows;
      if (open_->rows == group_rows_ || open_->bytes >= group_bytes_) {
        steps.push_back({std::exchange(open_, nullptr)});
      }
    }
    return [this, steps = std::move(steps)] {
      for (const Step& step : steps) run(step);
    };
  }

  void finish() override {
    if (open_) run({std::exchange(open_, nullptr)});
    encoder_.write_footer(file_);
    file_.publish();
  }

 private:
  struct Step {
    std::shared_ptr<Group> group;
    Batch* batch = nullptr;  // None for closing the group.
  };

  void run(const Step& step) {
    Group& group = *step.group;
    if (step.batch != nullptr) {
      for (Column& column : step.batch->columns) {
        column = compact(column);
        group.bytes += own_bytes(column);
      }
    }
    if (--group.steps_left > 0) return;
    write(group.number, encoder_.encode({std::make_move_iterator(group.batches.begin()),
                                         std::make_move_iterator(group.batches.end())}));
  }

  void write(size_t number, std::shared_ptr<EncodedGroup> group) {
    const std::scoped_lock lock(mutex_);
    // Behind a thread that has stalled, groups go out of turn rather than pile up.
    if (number != next_to_write_ && waiting_.size() >= 2 * Config::max_threads()) {
      encoder_.write_group(number, *std::exchange(group, nullptr), file_);
    }
    waiting_[number] = std::move(group);
    while (auto next = waiting_.extract(next_to_write_)) {
      if (next.mapped()) encoder_.write_group(next_to_write_, *next.mapped(), file_);
      ++next_to_write_;
    }
  }

  FileEncoder encoder_;
  OutputFile file_;
  size_t group_rows_;
  size_t group_bytes_;
  std::shared_ptr<Group> open_;
  size_t groups_opened_ = 0;

  std::mutex mutex_;
  size_t next_to_write_ = 0;
  std::map<size_t, std::shared_ptr<EncodedGroup>> waiting_;  // Null for one already written.
};

class ParquetSink final : public Sink {
 public:
  ParquetSink(std::filesystem::path path, ParquetWriteOptions options)
      : path_(std::move(path)), options_(std::move(options)) {
    FileEncoder::check_options(options_);
  }

  std::unique_ptr<SinkWriter> open(const Schema& schema) const override {
    return std::make_unique<ParquetWriter>(path_, schema, options_);
  }

 private:
  std::filesystem::path path_;
  ParquetWriteOptions options_;
};

}  // namespace
}  // namespace frazil::parquet_io

namespace frazil {

std::shared_ptr<const Sink> parquet_sink(std::filesystem::path path, ParquetWriteOptions options) {
  return std::make_shared<parquet_io::ParquetSink>(std::move(path), std::move(options));
}

}  // namespace frazil

// Arrow IPC, in either layout. A file's morsels are runs of its record batches; a stream can only
// be read from its start, and so is one morsel.
#include <algorithm>
#include <mutex>

#include "frazil/base/check.h"
#include "frazil/fs/remote_file.h"
#include "frazil/io/formats.h"
#include "frazil/io/ipc/batch_ranges.h"
#include "frazil/io/ipc/batch_reader.h"
#include "frazil/io/scan/file_source.h"
#include "frazil/plan/table_source.h"

namespace frazil::ipc {
namespace {

constexpr size_t kGuessedValueBytes = 8;
constexpr size_t kStreamStartBytes = size_t{2} << 20;
// The rows of a local file with more batches are estimated from this many.
constexpr size_t kCountedBatches = 32;
// What a reader would like for the decompressors of one column.
constexpr size_t kHeldForColumn = size_t{1} << 20;

template <typename Action>
auto naming_file(const ScanFile& file, const Action& action) {
  try {
    return action();
  } catch (const MemoryLimitError& error) {
    // Running out of memory may mean a corrupt length, and not only a large batch.
    fail<MemoryLimitError>("cannot read Arrow IPC file '{}': {}", file.path, error.what());
  } catch (const DuplicateError& error) {
    fail<DuplicateError>("cannot read Arrow IPC file '{}': {}", file.path, error.what());
  } catch (const ComputeError& error) {
    fail<ComputeError>("cannot read Arrow IPC file '{}': {}", file.path, error.what());
  }
}

class NamingReader final : public MorselReader {
 public:
  NamingReader(const ScanFile& file, std::unique_ptr<MorselReader> reader)
      : file_(file), reader_(std::move(reader)) {}

  size_t advance(size_t max_rows) override {
    return naming_file(file_, [&] { return reader_->advance(max_rows); });
  }
  Column read(size_t column, const Indices* rows) override {
    return naming_file(file_, [&] { return reader_->read(column, rows); });
  }

 private:
  const ScanFile& file_;
  std::unique_ptr<MorselReader> reader_;
};

// Lets a scan's files share one schema. Thread-safe.
class LastColumns {
 public:
  void share(std::shared_ptr<const StoredColumns>& own) {
    const std::scoped_lock lock(mutex_);
    if (!last_ || !last_->is_like(*own)) last_ = own;
    own = last_;
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const StoredColumns> last_;
};

class IpcDataset final : public FileDataset {
 public:
  IpcDataset(ScanFile file, LastColumns& last) : file_(std::move(file)) {
    naming_file(file_, [&] {
      const auto input = file_.open();
      contents_ = read_contents(input);
      last.share(contents_.columns);
      if (contents_.is_stream) {
        rows_ = input->size() / (kGuessedValueBytes * contents_.columns->schema.size() + 1);
      } else if (!contents_.batches.empty()) {
        count_rows(*input);
      }
    });
  }

  const Schema& schema() const override { return contents_.columns->schema; }
  size_t morsel_count() const override {
    return contents_.is_stream ? 1 : divide_up(contents_.batches.size(), morsel_batches_);
  }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return rows_; }
  size_t least_rows() const override { return counted_rows_; }

  size_t held_bytes(std::span<const size_t> columns) const override {
    return columns.size() * kHeldForColumn;
  }

  std::unique_ptr<MorselReader> open_within(size_t morsel, std::span<const size_t> columns,
                                            const ReadRequest& request) const override {
    return std::make_unique<NamingReader>(
        file_, naming_file(file_, [&] {
          return read_batches(file_, contents_, batches_of(morsel), columns, request);
        }));
  }

  bool is_remote() const override { return file_.is_remote; }

  // A stream's reader fetches the rest by itself.
  FileRanges ranges_of(size_t morsel, std::span<const size_t> columns,
                       const ReadRequest& /*request*/) const override {
    if (!ranges_) return {as_remote(file_), {{0, kStreamStartBytes}}};
    return {as_remote(file_), ranges_->of(batches_of(morsel), columns)};
  }

 private:
  std::span<const size_t> batches_of(size_t morsel) const {
    const auto rest = std::span(contents_.batches.data(), contents_.batches.size())
                          .subspan(morsel * morsel_batches_);
    return rest.first(std::min(rest.size(), morsel_batches_));
  }

  void count_rows(const InputFile& input) {
    const size_t batches = contents_.batches.size();
    const size_t counted = file_.is_remote ? 1 : std::min(batches, kCountedBatches);
    for (size_t i = 0; i < counted; ++i) {
      const auto message = read_message(input, contents_.batches[i * batches / counted]);
      if (message) counted_rows_ += std::min<size_t>(message->rows, UINT32_MAX);
      if (message && file_.is_remote) ranges_.emplace(contents_, *message, input.size());
    }
    rows_ = counted_rows_ * batches / counted;
    morsel_batches_ =
        std::clamp<size_t>(preferred_morsel_rows() * batches / (rows_ + 1), 1, batches);
  }

  ScanFile file_;
  Contents contents_;
  std::optional<BatchRanges> ranges_;  // For a remote file of batches.
  size_t morsel_batches_ = 1;
  size_t rows_ = 0;
  size_t counted_rows_ = 0;
};

}  // namespace
}  // namespace frazil::ipc

namespace frazil {

std::shared_ptr<const Source> ipc_source(std::vector<Input> inputs, ScanOptions scan) {
  return file_source("ipc", std::move(inputs), std::move(scan),
                     [](std::span<const ScanFile> files, const SchemaRules& rules) {
                       const auto last = std::make_shared<ipc::LastColumns>();
                       return open_each([last](const ScanFile& file) {
                         return std::make_shared<ipc::IpcDataset>(file, *last);
                       })(files, rules);
                     });
}

}  // namespace frazil

#include "frazil/io/sink/spool.h"

#include <deque>

#include "frazil/column/expanded_bytes.h"
#include "frazil/column/gather.h"
#include "frazil/context/settings.h"
#include "frazil/store/spilled_batch.h"

namespace frazil {
namespace {

using OnFinished = std::function<void(std::shared_ptr<const Source>, size_t)>;

struct Part {
  size_t rows = 0;
  std::optional<SpilledBatch> stored = {};
};

class PartReader final : public MorselReader {
 public:
  PartReader(const Part& part, std::span<const DataType> types)
      : part_(part), types_(types), loaded_(types.size()) {}

  size_t advance(size_t max_rows) override {
    first_ += rows_;
    return rows_ = std::min(max_rows, part_.rows - first_);
  }

  Column read(size_t column, const Indices* rows) override {
    if (!loaded_[column] && part_.stored) {
      loaded_[column] = part_.stored->load(types_, part_.rows, {&column, 1}).columns[0];
    }
    const Column window = loaded_[column].slice(first_, rows_);
    return rows == nullptr ? window : take(window, *rows);
  }

 private:
  const Part& part_;
  std::span<const DataType> types_;
  std::vector<Column> loaded_;
  size_t first_ = 0;
  size_t rows_ = 0;
};

struct SpoolDataset final : Dataset {
  explicit SpoolDataset(const Schema& schema) : fields(schema), types(schema.dtypes()) {}

  const Schema& schema() const override { return fields; }
  size_t morsel_count() const override { return parts.size(); }
  std::optional<size_t> morsel_rows(size_t morsel) const override { return parts[morsel].rows; }
  size_t estimated_rows() const override { return rows; }
  std::unique_ptr<MorselReader> open(size_t morsel,
                                     std::span<const size_t> /*columns*/) const override {
    return std::make_unique<PartReader>(parts[morsel], types);
  }

  Schema fields;
  std::vector<DataType> types;
  std::deque<Part> parts;  // Jobs fill its elements while accept() adds more.
  size_t rows = 0;
};

class SpoolSource final : public Source {
 public:
  explicit SpoolSource(std::shared_ptr<const Dataset> dataset) : dataset_(std::move(dataset)) {}

  std::shared_ptr<const Dataset> open() const override { return dataset_; }
  std::string describe() const override { return "spooled rows"; }

 private:
  std::shared_ptr<const Dataset> dataset_;
};

class SpoolWriter final : public SinkWriter {
 public:
  SpoolWriter(const Schema& schema, const OnFinished& on_finished)
      : on_finished_(on_finished), spool_(std::make_shared<SpoolDataset>(schema)) {}

  // Short batches are joined, since each part costs memory and a read.
  Job accept(Batch batch) override {
    if (batch.rows == 0) return {};
    rows_ += batch.rows;
    bytes_ += expanded_bytes(batch, batch_byte_limit() / 4);
    if (rows_ * 2 >= settings().batch_rows || bytes_ * 2 >= batch_byte_limit()) {
      pending_.push_back(std::move(batch));
      return store_pending();
    }
    pending_.push_back(compacted(std::move(batch)));
    return {};
  }

  void finish() override {
    if (rows_ > 0) store_pending()();
    on_finished_(std::make_shared<SpoolSource>(spool_), spool_->rows);
  }

 private:
  Job store_pending() {
    Part& part = spool_->parts.emplace_back(Part{std::exchange(rows_, 0)});
    spool_->rows += part.rows;
    bytes_ = 0;
    return [this, &part, batches = std::exchange(pending_, {})] {
      part.stored.emplace(concat_batches(spool_->types, batches), file_);
    };
  }

  const OnFinished& on_finished_;
  std::shared_ptr<SpoolDataset> spool_;
  std::shared_ptr<SpillFile> file_ = std::make_shared<SpillFile>(settings().spill_directory);
  std::vector<Batch> pending_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
};

class SpoolSink final : public Sink {
 public:
  explicit SpoolSink(OnFinished on_finished) : on_finished_(std::move(on_finished)) {}

  std::unique_ptr<SinkWriter> open(const Schema& schema) const override {
    return std::make_unique<SpoolWriter>(schema, on_finished_);
  }

 private:
  OnFinished on_finished_;
};

}  // namespace

std::shared_ptr<const Sink> spool_sink(OnFinished on_finished) {
  return std::make_shared<SpoolSink>(std::move(on_finished));
}

}  // namespace frazil

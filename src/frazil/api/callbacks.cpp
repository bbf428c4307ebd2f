#include "frazil/api/callbacks.h"

#include <sstream>

#include "frazil/api/promised_types.h"
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/plan/sink.h"
#include "frazil/plan/source.h"

namespace frazil {
namespace {

class FrameReader final : public MorselReader {
 public:
  explicit FrameReader(const DataFrame& frame) : table_(frame.rechunk().table()) {}

  size_t advance(size_t max_rows) override {
    start_ += rows_;
    rows_ = std::min(max_rows, table_.height() - start_);
    return rows_;
  }

  Column read(size_t column, const Indices* rows) override {
    const Column window = table_.column(column).contiguous().slice(start_, rows_);
    return rows == nullptr ? window : take(window, *rows);
  }

 private:
  Table table_;
  size_t start_ = 0;
  size_t rows_ = 0;
};

// One morsel, so that planning needs no call.
class DeferredDataset final : public Dataset {
 public:
  DeferredDataset(std::function<DataFrame()> make, Schema schema, bool validate)
      : make_(std::move(make)), schema_(std::move(schema)), validate_(validate) {}

  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return 1; }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return kGuessedRows; }

  std::unique_ptr<MorselReader> open(size_t /*morsel*/,
                                     std::span<const size_t> /*columns*/) const override {
    const DataFrame frame = make_();
    if (validate_ && frame.schema() != schema_) {
      std::ostringstream message;
      message << "the function returned a frame with " << frame.schema() << ", not " << schema_;
      throw SchemaError(message.str());
    }
    std::vector<Series> columns;
    for (const auto& [name, type] : schema_) columns.push_back(as_promised(frame[name], type));
    return std::make_unique<FrameReader>(DataFrame(columns, frame.height()));
  }

 private:
  static constexpr size_t kGuessedRows = 100'000;

  std::function<DataFrame()> make_;
  Schema schema_;
  bool validate_;
};

class DeferredSource final : public Source {
 public:
  explicit DeferredSource(std::shared_ptr<const Dataset> dataset) : dataset_(std::move(dataset)) {}

  std::shared_ptr<const Dataset> open() const override { return dataset_; }
  std::string describe() const override { return "function"; }

 private:
  std::shared_ptr<const Dataset> dataset_;
};

using Consumer = std::function<bool(DataFrame)>;

// Ends the query by the way that errors take.
class ConsumerIsDone final : public CancelledError {
 public:
  ConsumerIsDone() : CancelledError("the consumer wants no more batches") {}
};

class ConsumerWriter final : public SinkWriter {
 public:
  ConsumerWriter(Schema schema, const Consumer& consume, std::optional<size_t> rows)
      : schema_(std::move(schema)), consume_(consume), rows_(rows) {}

  Job accept(Batch batch) override {
    // The few rows that a filter kept would hold on to all that it read.
    batch = compacted(std::move(batch));
    for (size_t start = 0; start < batch.rows;) {
      const size_t count = std::min(batch.rows - start, rows_.value_or(SIZE_MAX) - held_rows_);
      held_.push_back(batch.slice(start, count));
      held_rows_ += count;
      start += count;
      if (held_rows_ >= rows_.value_or(0)) hand_over();
    }
    return {};
  }

  void finish() override {
    if (held_rows_ > 0) hand_over();
  }

 private:
  void hand_over() {
    if (is_done_) throw ConsumerIsDone();
    held_rows_ = 0;
    // Stays set if the call throws, so that it is the last.
    is_done_ = true;
    if (consume_(DataFrame(Table::from_batches(schema_, std::exchange(held_, {}))))) {
      throw ConsumerIsDone();
    }
    is_done_ = false;
  }

  Schema schema_;
  const Consumer& consume_;
  std::optional<size_t> rows_;
  std::vector<Batch> held_;
  size_t held_rows_ = 0;
  bool is_done_ = false;
};

class ConsumerSink final : public Sink {
 public:
  ConsumerSink(const Consumer& consume, std::optional<size_t> rows)
      : consume_(consume), rows_(rows) {}

  std::unique_ptr<SinkWriter> open(const Schema& schema) const override {
    return std::make_unique<ConsumerWriter>(schema, consume_, rows_);
  }

 private:
  const Consumer& consume_;
  std::optional<size_t> rows_;
};

}  // namespace

LazyFrame defer(std::function<DataFrame()> make, Schema schema, bool validate) {
  auto dataset = std::make_shared<DeferredDataset>(std::move(make), std::move(schema), validate);
  return LazyFrame::from_plan(make_scan(std::make_shared<DeferredSource>(std::move(dataset))));
}

void sink_batches(const LazyFrame& query, const Consumer& consume, std::optional<size_t> rows,
                  const QueryOptions& options) {
  if (rows == 0U) fail<ArgumentError>("a batch needs at least one row");
  try {
    run_query_into(query.plan(), ConsumerSink(consume, rows), options);
  } catch (const ConsumerIsDone&) {
    return;
  }
}

}  // namespace frazil

#include "frazil/api/scan_batches.h"

#include <sstream>

#include "frazil/api/promised_types.h"
#include "frazil/arrow/arrow_import.h"
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/plan/narrowing.h"
#include "frazil/plan/written_filters.h"

namespace frazil {
namespace {

struct IoRecipe {
  std::function<NextFrame(const SourceRequest&)> start;
  Schema schema;
  IoSourceOptions options;
};

class IoReader final : public MorselReader {
 public:
  IoReader(const IoRecipe& recipe, Schema wanted, NextFrame next)
      : recipe_(recipe), wanted_(std::move(wanted)), next_(std::move(next)) {}

  size_t advance(size_t max_rows) override {
    for (first_ += window_; first_ == frame_.height(); first_ = 0) {
      check_stop();
      std::optional<DataFrame> frame = next_();
      if (!frame) return window_ = 0;
      frame_ = conformed(*frame);
    }
    return window_ = std::min(max_rows, frame_.height() - first_);
  }

  Column read(size_t column, const Indices* rows) override {
    const size_t position = wanted_.index_of(recipe_.schema[column].name);
    const Column values = frame_.table().column(position).contiguous().slice(first_, window_);
    return rows != nullptr ? take(values, *rows) : values;
  }

 private:
  DataFrame conformed(const DataFrame& frame) const {
    const Schema& given = frame.schema();
    if (recipe_.options.validate_schema && given != wanted_ && given != recipe_.schema) {
      std::ostringstream message;
      message << "the source gave a frame with " << given << ", not " << wanted_;
      throw SchemaError(message.str());
    }
    std::vector<Series> columns;
    for (const Field& field : wanted_)
      columns.push_back(as_promised(frame[field.name], field.type));
    return DataFrame(columns, frame.height()).rechunk();
  }

  const IoRecipe& recipe_;
  Schema wanted_;
  NextFrame next_;
  DataFrame frame_;
  size_t first_ = 0;
  size_t window_ = 0;
};

// One morsel, since a reader can only be read from its start.
class IoDataset final : public Dataset, public Narrowable {
 public:
  explicit IoDataset(std::shared_ptr<const IoRecipe> recipe) : recipe_(std::move(recipe)) {}

  const Schema& schema() const override { return recipe_->schema; }
  size_t morsel_count() const override { return 1; }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return request_.n_rows.value_or(kGuessedRows); }

  std::shared_ptr<const Dataset> narrowed(const Scan& scan, size_t first_rows) const override {
    auto dataset = std::make_shared<IoDataset>(recipe_);
    if (first_rows != SIZE_MAX) dataset->request_.n_rows = first_rows;
    std::optional<Expr>& predicate = dataset->request_.predicate;
    for (const ExprPtr& filter : filters_as_written(scan, schema())) {
      const Expr test(filter);
      predicate = predicate ? *predicate & test : test;
    }
    return dataset;
  }

  std::unique_ptr<MorselReader> open(size_t /*morsel*/,
                                     std::span<const size_t> columns) const override {
    Schema wanted;
    for (size_t column = 0; column < schema().size(); ++column) {
      // Without a column, a source could not say how many rows it has.
      if (columns.empty() ? column == 0 : std::ranges::count(columns, column) > 0) {
        wanted.add(schema()[column]);
      }
    }
    SourceRequest request = request_;
    if (wanted.size() < schema().size()) request.with_columns = wanted.names();
    return std::make_unique<IoReader>(*recipe_, std::move(wanted), recipe_->start(request));
  }

 private:
  // Large, so that a join rather builds on a side whose size is known to be small.
  static constexpr size_t kGuessedRows = 1'000'000;
  static constexpr size_t kBatchSize = 100'000;

  std::shared_ptr<const IoRecipe> recipe_;
  SourceRequest request_{.batch_size = kBatchSize};
};

class IoSource final : public Source {
 public:
  explicit IoSource(IoRecipe recipe) : recipe_(std::make_shared<IoRecipe>(std::move(recipe))) {}

  std::shared_ptr<const Dataset> open() const override {
    return std::make_shared<IoDataset>(recipe_);
  }
  std::string describe() const override { return recipe_->options.explain_name; }

 private:
  std::shared_ptr<const IoRecipe> recipe_;
};

}  // namespace

LazyFrame register_io_source(std::function<NextFrame(const SourceRequest&)> start, Schema schema,
                             IoSourceOptions options) {
  return LazyFrame::from_plan(make_scan(std::make_shared<IoSource>(
      IoRecipe{std::move(start), std::move(schema), std::move(options)})));
}

struct ArrowStreamReader::State {
  explicit State(ArrowArrayStream* given) : stream(given) {
    check(stream.get_schema(&stream, &stated));
    schema = import_schema(stated);
  }

  void check(int code) {
    if (code == 0) return;
    const char* reason = stream.get_last_error(&stream);
    fail<ComputeError>("the Arrow stream failed: {}",
                       reason != nullptr ? reason : "no reason given");
  }

  Released<ArrowArrayStream> stream;
  Released<ArrowSchema> stated;
  Schema schema;
};

ArrowStreamReader::ArrowStreamReader(ArrowArrayStream* stream)
    : state_(std::make_shared<State>(stream)) {}

const Schema& ArrowStreamReader::schema() const { return state_->schema; }

std::optional<DataFrame> ArrowStreamReader::next() const {
  Released<ArrowArray> array;
  state_->check(state_->stream.get_next(&state_->stream, &array));
  if (array.release == nullptr) return std::nullopt;
  const Column rows = import_column(state_->stated, &array);
  const Batch batch{rows.size(), {rows.fields().begin(), rows.fields().end()}};
  return DataFrame(Table::from_batches(state_->schema, {&batch, 1}));
}

LazyFrame scan_arrow_c_stream(std::function<ArrowStreamReader()> open, Schema schema) {
  return register_io_source(
      [open = std::move(open)](const SourceRequest&) -> NextFrame {
        return [reader = open()] { return reader.next(); };
      },
      std::move(schema), {.validate_schema = true, .explain_name = "arrow stream"});
}

}  // namespace frazil

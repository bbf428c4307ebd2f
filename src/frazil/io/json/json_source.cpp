#include <numeric>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/io/formats.h"
#include "frazil/io/json/records.h"
#include "frazil/io/json/values.h"
#include "frazil/io/scan/file_source.h"
#include "frazil/io/text/text_dataset.h"
#include "frazil/memory/query_context.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil::json {
namespace {

using Extent = Records::Extent;

// What the readers of all files share. Immutable.
struct ReadPlan {
  Schema schema;
  // For each column, whether its type was inferred; none if unknown keys are to be ignored.
  std::optional<std::vector<bool>> inferred;
  std::optional<std::string> last_inferred_file;  // If later files had no say.
  size_t inferred_files = 0;
  bool ignores_errors = false;
  std::shared_ptr<ScanReporter> reporter;
};

struct JsonFile {
  TextBody body;
  Framing framing;
};

class Reader final : public MorselReader {
 public:
  Reader(const ReadPlan& plan, const JsonFile& file, NextBlock next_block,
         std::span<const size_t> columns)
      : plan_(plan),
        file_(file),
        next_block_(std::move(next_block)),
        builder_(plan.schema, built_columns(plan, columns),
                 plan.inferred ? &*plan.inferred : nullptr) {}

  size_t advance(size_t max_rows) override {
    Vector<uint32_t> kept;
    while (kept.empty()) {
      check_stop();
      if (!records_ && !open_block()) return 0;
      for (uint32_t row = 0; row < max_rows; ++row) {
        const std::optional<std::string_view> record = next_record();
        if (!record) break;
        std::optional<RecordFault> fault = builder_.add(*record);
        if (!fault || tolerates(std::move(*fault), *record)) kept.push_back(row);
      }
      window_ = builder_.finish();
    }
    kept_ = std::move(kept);
    return kept_.size();
  }

  Column read(size_t column, const Indices* rows) override {
    const Column& all = window_.columns[column];
    const Column kept = kept_.size() == window_.rows ? all : take(all, kept_);
    return rows == nullptr ? kept : take(kept, *rows);
  }

 private:
  // Which rows remain must not depend on which columns a query reads.
  static std::vector<size_t> built_columns(const ReadPlan& plan, std::span<const size_t> wanted) {
    if (!plan.reporter->skips()) return {wanted.begin(), wanted.end()};
    std::vector<size_t> all(plan.schema.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  bool open_block() {
    block_ = {};
    std::optional<TextBlock> block = next_block_();
    if (!block) return false;
    block_ = std::move(*block);
    records_.emplace(file_.framing, block_.text(), block_.is_last ? Extent::Last : Extent::Whole);
    lines_.emplace(file_.body.source, block_);
    return true;
  }

  std::optional<std::string_view> next_record() {
    Records& records = records_.value();
    if (const auto record = records.next()) return record;
    if (!records.fault().empty()) {
      throw ComputeError(describe(
          file_.body.source.file,
          {lines_.value().line_at(records.position()), std::nullopt,
           std::string(block_.text().substr(records.position())), std::string(records.fault())}));
    }
    records_.reset();
    return std::nullopt;
  }

  bool tolerates(RecordFault fault, std::string_view record) {
    const ScanFile& file = file_.body.source.file;
    BadLine& bad = fault.bad;
    bad.line = lines_.value().line_at(record.data() - block_.text().data());
    const bool is_syntax = fault.kind == RecordFault::Kind::Syntax;
    if (!is_syntax && plan_.last_inferred_file && file.number >= plan_.inferred_files) {
      bad.cure = fmt::format(
          "the schema was inferred no further than '{}', so pass schema_mode='merge', or {}",
          *plan_.last_inferred_file, bad.cure);
    }
    // In a document, no line is a record's own, to be skipped or listed.
    if (!plan_.ignores_errors && !plan_.reporter->skips() && file_.framing != Framing::Lines) {
      fail<ComputeError>("{}{}{}", describe(file, bad), bad.cure.empty() ? "" : "; ", bad.cure);
    }
    if (!plan_.ignores_errors || (is_syntax && plan_.reporter->skips())) {
      plan_.reporter->report(file, std::move(bad));
      return false;
    }
    if (fault.kind == RecordFault::Kind::NewKey) {
      plan_.reporter->warn_once("new key", fmt::format("{}; {}", describe(file, bad), bad.cure));
    }
    return true;
  }

  const ReadPlan& plan_;
  const JsonFile& file_;
  NextBlock next_block_;
  RowBuilder builder_;
  TextBlock block_;
  std::optional<Records> records_;
  std::optional<LineFinder> lines_;
  Batch window_;
  Indices kept_;
};

JsonFile find_body(TextStream& stream, JsonLayout layout) {
  if (layout == JsonLayout::Lines) return {TextBody(stream), Framing::Lines};
  size_t start = 0;
  while ((start = stream.text().find_first_not_of(" \t\r\n")) == std::string_view::npos) {
    if (stream.reaches_end()) return {TextBody(stream), Framing::Objects};
    stream.grow();
  }
  return {TextBody(stream), stream.text()[start] == '[' ? Framing::Array : Framing::Objects};
}

// Takes from `rows` those that it looks at. Bad records are for the reader to report.
void infer(TextStream& stream, Framing framing, size_t& rows, SchemaInference& inference,
           bool& has_records) {
  while (rows > 0) {
    Records records(framing, stream.text(), stream.reaches_end() ? Extent::Last : Extent::Start);
    for (std::optional<std::string_view> record; rows > 0 && (record = records.next());) {
      has_records = true;
      if (inference.add(*record)) --rows;
    }
    if (rows == 0 || stream.reaches_end() || !records.fault().empty()) return;
    // Between CR and LF, the stream would count two lines; it is not asked.
    stream.consume(records.position());
    stream.grow();
  }
}

OpenedFiles open_files(std::span<const ScanFile> sources, const SchemaRules& rules,
                       JsonLayout layout, const JsonOptions& options,
                       std::shared_ptr<ScanReporter> reporter) {
  auto plan = std::make_shared<ReadPlan>();
  plan->ignores_errors = options.ignore_errors;
  plan->reporter = std::move(reporter);
  std::vector<std::shared_ptr<const JsonFile>> files(sources.size());
  SchemaInference inference;
  bool has_records = false;
  size_t rows = rules.declared ? 0 : options.infer_schema_length.value_or(SIZE_MAX);
  size_t& inferred = plan->inferred_files;
  for (const size_t each = rows; inferred < sources.size() && rows > 0; ++inferred) {
    TextStream stream({sources[inferred], options.encoding});
    files[inferred] = std::make_shared<JsonFile>(find_body(stream, layout));
    infer(stream, files[inferred]->framing, rows, inference, has_records);
    if (rules.merge) rows = each;
    plan->last_inferred_file = sources[inferred].path;
  }
  parallel_for(sources.size() - inferred, [&](size_t i) {
    TextStream stream({sources[inferred + i], options.encoding});
    files[inferred + i] = std::make_shared<JsonFile>(find_body(stream, layout));
  });
  if (!rules.declared && !has_records && files[0]->framing != Framing::Array) {
    fail<ComputeError>("cannot infer a schema from '{}', which is empty; pass `schema`",
                       sources[0].path);
  }

  plan->schema = rules.declared ? *rules.declared : inference.schema();
  if (!rules.declared && !rules.ignore_extra) plan->inferred.emplace(plan->schema.size(), true);
  for (const auto& [name, type] : options.schema_overrides) {
    const std::optional<size_t> column = plan->schema.find(name);
    if (!column) {
      fail<SchemaFieldNotFoundError>(
          "`schema_overrides` names '{}', which the schema lacks; pass infer_schema_length=None if "
          "that key first comes later",
          name);
    }
    plan->schema.set_type(*column, type);
    if (plan->inferred) (*plan->inferred)[*column] = false;
  }

  OpenedFiles opened{plan->schema};
  for (const auto& file : files) {
    opened.datasets.push_back(text_dataset(
        {plan, &plan->schema}, file->body,
        [file](std::string_view text) { return whole_records(file->framing, text); },
        [plan, file](NextBlock next, std::span<const size_t> columns) {
          return std::make_unique<Reader>(*plan, *file, std::move(next), columns);
        }));
  }
  return opened;
}

}  // namespace
}  // namespace frazil::json

namespace frazil {

std::shared_ptr<const Source> json_source(std::vector<Input> inputs, JsonLayout layout,
                                          JsonOptions options, ScanOptions scan) {
  check_encoding(options.encoding);
  if (options.infer_schema_length == 0)
    fail<ArgumentError>("`infer_schema_length` must be above 0");
  leave_hive_off_unless_asked(scan);
  auto reporter = std::make_shared<ScanReporter>(options.on_bad_lines, options.rejects);
  return file_source(layout == JsonLayout::Lines ? "ndjson" : "json", std::move(inputs),
                     std::move(scan),
                     [layout, options = std::move(options), reporter](
                         std::span<const ScanFile> files, const SchemaRules& rules) {
                       return json::open_files(files, rules, layout, options, reporter);
                     });
}

}  // namespace frazil

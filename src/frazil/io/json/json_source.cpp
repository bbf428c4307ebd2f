#include <numeric>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/column/type_parts.h"
#include "frazil/context/query_context.h"
#include "frazil/io/json/inference.h"
#include "frazil/io/json/values.h"
#include "frazil/io/scan/file_source.h"
#include "frazil/io/widening.h"

namespace frazil::json {
namespace {

using Extent = Records::Extent;

// What the readers of all files share. Immutable.
struct ReadPlan {
  Schema schema;
  InspectedFiles inspected;
  Expectations expected;
  bool may_widen = false;
  bool ignores_errors = false;
  std::shared_ptr<ScanReporter> reporter;
};

class Reader final : public MorselReader {
 public:
  Reader(const ReadPlan& plan, const JsonFile& file, NextBlock next_block,
         std::span<const size_t> columns)
      : plan_(plan),
        file_(file),
        next_block_(std::move(next_block)),
        builder_(plan.schema, built_columns(plan, columns), plan.expected) {}

  size_t advance(size_t max_rows) override {
    Vector<uint32_t> kept;
    while (kept.empty()) {
      check_stop();
      if (!records_ && !open_block()) return 0;
      for (uint32_t row = 0; row < max_rows; ++row) {
        const std::optional<std::string_view> record = next_record();
        if (!record) break;
        std::optional<RecordFault> fault = builder_.add(*record);
        // A document that is an object without keys has no row.
        if (!fault && plan_.schema.empty() && file_.framing == Framing::Objects) continue;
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
    if (!is_syntax && plan_.may_widen) throw NeedsWiderTypes();
    const size_t inferred_files = plan_.inspected.inferred_files;
    if (!is_syntax && inferred_files > 0 && file.number >= inferred_files) {
      bad.cure = fmt::format(
          "the schema was inferred no further than '{}', so pass schema_mode='merge', or {}",
          plan_.inspected.files[inferred_files - 1].body.source.file.path, bad.cure);
    }
    // In a JSON document, records are not lines, so a bad one cannot be skipped or listed by line.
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

bool has_dates(const Field& field) {
  return has_part(field.type, [](const DataType& type) {
    return type == Date || type.id() == TypeId::Datetime;
  });
}

void refuse_keys_that_are_data(const ReadPlan& plan) {
  const Shape& records = plan.inspected.shape;
  size_t leaves = 0;
  for (size_t i = 0; i < plan.schema.size(); ++i) {
    leaves += plan.expected.is_inferred[i] ? records.field(plan.schema[i].name)->leaf_count() : 1;
  }
  check_column_count(leaves, plan.inspected.files[0].body.source.file.path);
  if (!records.has_too_many_keys()) return;
  fail<ComputeError>(
      "the records of '{}' have more different keys than the limit of {} that an object may lack; "
      "pass `schema`",
      plan.inspected.files[0].body.source.file.path, kMaxOptionalKeys);
}

OpenedFiles open_files(std::span<const ScanFile> sources, const SchemaRules& rules,
                       JsonLayout layout, const JsonOptions& options,
                       std::shared_ptr<ScanReporter> reporter) {
  auto plan = std::make_shared<ReadPlan>();
  plan->ignores_errors = options.ignore_errors;
  plan->reporter = std::move(reporter);
  // With a given schema, sampling only has to find whether dates are day-first or month-first.
  const bool infers = !rules.declared || std::ranges::any_of(*rules.declared, has_dates);
  const InferenceScope scope =
      infers ? inference_scope(options.infer_schema_length,
                               options.ignore_errors || plan->reporter->skips(), rules)
             : InferenceScope::FirstRecords;
  plan->inspected =
      inspect_files(sources, layout, options.encoding, scope,
                    infers ? options.infer_schema_length.value_or(0) : 0, rules.merge);
  const InspectedFiles& inspected = plan->inspected;
  if (!rules.declared && !inspected.has_records && inspected.files[0].framing != Framing::Array) {
    fail<ComputeError>("cannot infer a schema from '{}', which is empty; pass `schema`",
                       sources[0].path);
  }

  plan->schema = rules.declared ? *rules.declared : Schema(inspected.shape.field_types());
  plan->expected = {&inspected.shape, std::vector(plan->schema.size(), !rules.declared),
                    !rules.declared && !rules.ignore_extra};
  plan->may_widen =
      rules.may_widen && scope == InferenceScope::Sample && !inspected.saw_all_records;
  for (const auto& [name, type] : options.schema_overrides) {
    const std::optional<size_t> column = plan->schema.find(name);
    if (!column) {
      if (plan->may_widen) throw NeedsWiderTypes();
      fail<SchemaFieldNotFoundError>(
          "`schema_overrides` names '{}', which the schema lacks; pass infer_schema_length=None if "
          "that key first comes later",
          name);
    }
    plan->schema.set_type(*column, type);
    plan->expected.is_inferred[*column] = false;
  }
  if (!rules.declared) refuse_keys_that_are_data(*plan);

  OpenedFiles opened{plan->schema};
  for (const JsonFile& file : inspected.files) {
    opened.datasets.push_back(text_dataset(
        {plan, &plan->schema}, file.body,
        [framing = file.framing](std::string_view text) { return whole_records(framing, text); },
        [plan, &file](NextBlock next, std::span<const size_t> columns) {
          return std::make_unique<Reader>(*plan, file, std::move(next), columns);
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

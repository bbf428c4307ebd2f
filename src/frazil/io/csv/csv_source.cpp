// From the files' headers and first rows to one schema.
#include <mutex>

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/fs/opening.h"
#include "frazil/io/csv/column_styles.h"
#include "frazil/io/csv/csv_reader.h"
#include "frazil/io/formats.h"
#include "frazil/io/scan/file_source.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil::csv {
namespace {

void check_options(const CsvOptions& options) {
  check_encoding(options.encoding);
  if (options.separator == Separator("")) fail<ArgumentError>("`separator` cannot be empty");
  const Syntax syntax = given_syntax(options);
  const auto ends_line = [&](char character) {
    return syntax.line_end ? character == syntax.line_end : character == '\n' || character == '\r';
  };
  const auto has_other_use = [&](char byte) {
    return byte == syntax.quote || byte == syntax.escape || ends_line(byte);
  };
  if (std::ranges::any_of(syntax.separator_text(), has_other_use) ||
      (syntax.quote && ends_line(*syntax.quote)) || (syntax.escape && ends_line(*syntax.escape))) {
    fail<ArgumentError>("`separator`, `quote_char`, `escape_char` and `eol_char` must all differ");
  }
  if (options.decimal_comma &&
      options.thousands_separator == (*options.decimal_comma ? ',' : '.')) {
    fail<ArgumentError>("`thousands_separator` cannot be the decimal mark; see `decimal_comma`");
  }
  if (options.skip_rows > 0U && options.skip_lines > 0U) {
    fail<InvalidOperationError>("only one of `skip_rows` and `skip_lines` may be set");
  }
  if (options.new_columns && options.with_column_names) {
    fail<ArgumentError>("`new_columns` and `with_column_names` cannot both be given");
  }
}

class Opener {
 public:
  Opener(std::shared_ptr<const CsvOptions> options, std::shared_ptr<ScanReporter> reporter,
         const SchemaRules& rules)
      : options_(std::move(options)),
        reporter_(std::move(reporter)),
        rules_(rules),
        inspector_{*options_, rules},
        scope_(inference_scope(options_->infer_schema_length,
                               options_->ignore_errors || reporter_->skips(), rules)) {}

  OpenedFiles open(std::span<const ScanFile> sources) {
    std::vector<CsvFile> files = inspect_all(sources);
    OpenedFiles opened{unite_names(files)};
    const InferredColumns inferred = infer(files, opened.schema);
    if (!rules_.declared) set_types(inferred.columns, opened.schema);
    for (const auto& [name, text] : options_->null_values_by_column) {
      if (!opened.schema.empty()) opened.schema.index_of(name);  // Throws for a misspelt one.
    }
    for (const auto& [name, type] : opened.schema) {
      if (can_parse_cells(type)) continue;
      fail<ComputeError>("column '{}' cannot be read from CSV as {}", name, type.to_string());
    }
    const auto shared = std::make_shared<const Schema>(opened.schema);
    for (size_t i = 0; i < files.size(); ++i) {
      check_stop();
      files[i].kinds = std::vector<CellKinds>();
      for (const auto& [topic, message] : files[i].warnings) reporter_->warn_once(topic, message);
      opened.datasets.push_back(dataset(files[i], inferred.styles[i], shared));
    }
    return opened;
  }

 private:
  CsvFile inspect(const ScanFile& file, size_t rows) const {
    CsvFile inspected = inspector_.inspect(
        file, rows, [&](std::vector<std::string>& names) { rename(file, names); });
    const std::scoped_lock lock(mutex_);
    if (!last_names_ || *last_names_ != *inspected.shared_names)
      last_names_ = inspected.shared_names;
    inspected.set_names(last_names_);
    return inspected;
  }

  // A file without rows does not count among those that types are inferred from.
  std::vector<CsvFile> inspect_all(std::span<const ScanFile> sources) const {
    const size_t rows = scope_ == InferenceScope::FirstRecords
                            ? options_->infer_schema_length.value()
                            : records_from_each(sources.size());
    size_t wanted = rules_.merge || scope_ == InferenceScope::AllRecords
                        ? SIZE_MAX
                        : options_->infer_schema_files;
    std::vector<CsvFile> files;
    while (files.size() < sources.size()) {
      const std::span<const ScanFile> rest = sources.subspan(files.size());
      const bool infers = wanted > 0 && rows > 0;
      std::vector<std::optional<CsvFile>> next(infers ? std::min(wanted, rest.size())
                                                      : rest.size());
      open_side_by_side(rest.first(next.size()),
                        [&](size_t i) { next[i] = inspect(rest[i], infers ? rows : 0); });
      for (std::optional<CsvFile>& file : next) {
        files.push_back(std::move(file.value()));
        if (!infers) files.back().unread_offset.reset();
        if (files.back().rows > 0) --wanted;
      }
    }
    return files;
  }

  // Long files supply the records that short ones could not, and then stretches from further on.
  void complete_sample(std::span<CsvFile> files) const {
    size_t rows = 0;
    for (const CsvFile& file : files) rows += file.rows;
    std::vector<UnreadText> unread;
    for (CsvFile& file : files) {
      if (file.unread_offset && rows + files.size() <= kSampledRecords) {
        rows -= file.rows;
        file = inspect(file.body.source.file, kSampledRecords - rows);
        rows += file.rows;
      }
      unread.push_back(file.unread_offset ? UnreadText{&file.body, *file.unread_offset}
                                          : UnreadText());
    }
    for (const Stretch& stretch : read_stretches(unread))
      inspector_.add_stretch(files[stretch.file], stretch);
  }

  InferredColumns infer(std::span<CsvFile> files, const Schema& names) const {
    const auto add_all_records = [&](const std::function<bool(const std::string&)>& is_wanted) {
      parallel_for(files.size(),
                   [&](size_t i) { inspector_.add_all_records(files[i], is_wanted); });
    };
    if (scope_ == InferenceScope::AllRecords) add_all_records({});
    if (scope_ == InferenceScope::Sample) complete_sample(files);
    if (may_widen()) {
      // A String column holds any cell, so it never needs widening.
      const std::vector<InferredColumn> first = infer_columns(files, names, inspector_).columns;
      add_all_records([&](const std::string& name) {
        const std::optional<size_t> column = names.find(name);
        return column && (first[*column].type.is_null() || !first[*column].doubt.empty());
      });
    }
    return infer_columns(files, names, inspector_);
  }

  bool may_widen() const { return rules_.may_widen && scope_ == InferenceScope::Sample; }

  // Rows may then go on past the header, with the schema's other columns.
  bool starts_schema(std::span<const std::string> names) const {
    const std::vector<std::string> declared = rules_.declared.value().names();
    return names.size() < declared.size() &&
           std::equal(names.begin(), names.end(), declared.begin());
  }

  void rename(const ScanFile& file, std::vector<std::string>& names) const {
    if (options_->with_column_names) {
      const size_t count = names.size();
      names = options_->with_column_names(std::move(names));
      if (names.size() == count) return;
      fail<ShapeError>("`with_column_names` gave {} names for the {} columns of '{}'", names.size(),
                       count, file.path);
    }
    const bool is_by_position =
        rules_.declared &&
        (!options_->has_header || (rules_.insert_missing && starts_schema(names)));
    if (!options_->new_columns && !is_by_position) return;
    const std::vector<std::string> given =
        options_->new_columns ? *options_->new_columns : rules_.declared.value().names();
    const bool has_extra = names.size() > given.size();
    if (names.size() != given.size() &&
        !(has_extra ? rules_.ignore_extra : rules_.insert_missing)) {
      fail<SchemaError>("`{}` names {} columns, but '{}' has {}; pass {} to allow that",
                        options_->new_columns ? "new_columns" : "schema", given.size(), file.path,
                        names.size(),
                        has_extra ? "extra_columns='ignore'" : "missing_columns='insert'");
    }
    names = given;
  }

  Schema unite_names(std::span<const CsvFile> files) const {
    std::vector<Schema> headers;
    headers.reserve(files.size());
    std::vector<FileSchema> schemas;
    const std::string* last = nullptr;
    const bool allows_empty =
        !options_->raise_if_empty.value_or(options_->has_header || !rules_.declared);
    for (const CsvFile& file : files) {
      const std::string& path = file.body.source.file.path;
      if (file.names.empty() && !allows_empty) {
        fail<NoDataError>(
            "empty CSV: '{}' has no lines to read; pass raise_if_empty=False to allow that", path);
      }
      if (file.names.empty() || std::exchange(last, file.names.data()) == file.names.data())
        continue;
      Schema& header = headers.emplace_back();
      for (const std::string& name : file.names) header.add({name, Null});
      schemas.push_back({path, header});
    }
    if (schemas.empty()) return rules_.declared.value_or(Schema());
    try {
      return unite_schemas(schemas, rules_);
    } catch (const ColumnNotFoundError& error) {
      throw SchemaError(error.what());
    }
  }

  void set_types(std::span<const InferredColumn> inferred, Schema& schema) const {
    const std::vector<DataType>& dtypes = options_->dtypes;
    if (!dtypes.empty() && dtypes.size() != schema.size()) {
      fail<SchemaError>(
          "`schema_overrides` lists {} types for {} columns; pass a dict to name some",
          dtypes.size(), schema.size());
    }
    for (size_t i = 0; i < schema.size(); ++i) {
      const std::string& name = schema[i].name;
      if (const auto given = options_->schema_overrides.find(name); given || !dtypes.empty()) {
        schema.set_type(i, given ? options_->schema_overrides[*given].type : dtypes[i]);
        continue;
      }
      schema.set_type(i, inferred[i].type.is_null() ? String : inferred[i].type);
      if (!inferred[i].doubt.empty()) reporter_->warn_once("doubt " + name, inferred[i].doubt);
    }
  }

  std::shared_ptr<const FileDataset> dataset(const CsvFile& file, std::span<const CellStyle> styles,
                                             const std::shared_ptr<const Schema>& united) const {
    auto plan = std::make_shared<ReadPlan>(
        ReadPlan{.source = file.body.source,
                 .syntax = file.syntax,
                 .width = file.names.size(),
                 .truncates = options_->truncate_ragged_lines.value_or(rules_.ignore_extra),
                 .may_widen = may_widen() && file.unread_offset,
                 .options = options_,
                 .reporter = reporter_});
    Schema own;
    for (size_t field = 0; field < file.names.size(); ++field) {
      const std::optional<size_t> column = united->find(file.names[field]);
      if (!column) continue;
      own.add((*united)[*column]);
      plan->fields.push_back(field);
      CellStyle& style = plan->styles.emplace_back(styles[field]);
      // Under `ignore_errors`, a null would lose more of a cell than its type does.
      style.is_guessed =
          !options_->ignore_errors && inspector_.given_type(file.names[field], *column) == nullptr;
      style.keeps_leading_zeros = options_->keep_leading_zeros;
    }
    plan->schema = own == *united ? united : std::make_shared<const Schema>(std::move(own));
    return text_dataset(
        plan->schema, file.body,
        [plan](std::string_view text) { return whole_records(plan->syntax, text); },
        [plan](NextBlock next, std::span<const size_t>) {
          return open_reader(*plan, std::move(next));
        });
  }

  std::shared_ptr<const CsvOptions> options_;
  std::shared_ptr<ScanReporter> reporter_;
  const SchemaRules& rules_;
  Inspector inspector_;
  InferenceScope scope_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const std::vector<std::string>> last_names_;
};

}  // namespace
}  // namespace frazil::csv

namespace frazil {

std::shared_ptr<const Source> csv_source(std::vector<Input> inputs, CsvOptions options,
                                         ScanOptions scan) {
  csv::check_options(options);
  leave_hive_off_unless_asked(scan);
  for (const auto& [name, type] : options.schema_overrides) {
    if (scan.schema && scan.schema->find(name))
      scan.schema->set_type(scan.schema->index_of(name), type);
  }
  auto reporter = std::make_shared<ScanReporter>(options.on_bad_lines, options.rejects);
  return file_source("csv", std::move(inputs), std::move(scan),
                     [options = std::make_shared<const CsvOptions>(std::move(options)), reporter](
                         std::span<const ScanFile> files, const SchemaRules& rules) {
                       return csv::Opener(options, reporter, rules).open(files);
                     });
}

}  // namespace frazil

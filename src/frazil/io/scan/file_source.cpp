#include "frazil/io/scan/file_source.h"

#include "frazil/base/check.h"
#include "frazil/base/utf8.h"
#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/io/file/paths.h"
#include "frazil/io/scan/hive.h"
#include "frazil/runtime/thread_pool.h"

namespace frazil {
namespace {

class DamagedFile final : public Dataset {
 public:
  DamagedFile(Schema schema, std::exception_ptr error)
      : schema_(std::move(schema)), error_(std::move(error)) {}

  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return 1; }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return 0; }
  std::unique_ptr<MorselReader> open(size_t /*morsel*/,
                                     std::span<const size_t> /*columns*/) const override {
    std::rethrow_exception(error_);
  }

 private:
  Schema schema_;
  std::exception_ptr error_;
};

// Where one file's values for a column of the scan come from.
struct Origin {
  std::optional<size_t> stored;
  Column constant;  // One row, if it is not stored.
};

class ConformingReader final : public MorselReader {
 public:
  ConformingReader(const Schema& schema, std::unordered_map<size_t, Origin> origins,
                   std::unique_ptr<MorselReader> file)
      : schema_(schema), origins_(std::move(origins)), file_(std::move(file)) {}

  size_t advance(size_t max_rows) override { return rows_ = file_->advance(max_rows); }

  Column read(size_t column, const Indices* rows) override {
    const Origin& origin = origins_.at(column);
    if (origin.stored) return conform(file_->read(*origin.stored, rows), schema_[column].type);
    return Column::constant(origin.constant, rows != nullptr ? rows->size() : rows_);
  }

 private:
  const Schema& schema_;
  std::unordered_map<size_t, Origin> origins_;
  std::unique_ptr<MorselReader> file_;
  size_t rows_ = 0;
};

class FilesDataset final : public Dataset {
 public:
  explicit FilesDataset(OpenedFiles opened)
      : schema_(std::move(opened.schema)),
        files_(std::move(opened.datasets)),
        by_file_(schema_.size()) {
    for (const auto& file : files_) starts_.push_back(starts_.back() + file->morsel_count());
  }

  // `values` has a row for each file, and replaces a stored column of that name.
  void set_column(const std::string& name, Column values) {
    if (!schema_.find(name)) schema_.add({name, values.type()});
    by_file_.resize(schema_.size());
    schema_.set_type(schema_.index_of(name), values.type());
    by_file_[schema_.index_of(name)] = std::move(values);
  }

  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return starts_.back(); }

  std::optional<size_t> morsel_rows(size_t morsel) const override {
    const size_t file = file_of(morsel);
    return files_[file]->morsel_rows(morsel - starts_[file]);
  }

  size_t estimated_rows() const override {
    size_t rows = 0;
    for (const auto& file : files_) rows += file->estimated_rows();
    return rows;
  }

  std::optional<MorselBounds> bounds(size_t column) const override {
    const DataType& type = schema_[column].type;
    ColumnBuilder lower(type);
    ColumnBuilder upper(type);
    ColumnBuilder null_count(UInt64);
    bool knows_any = false;
    for (size_t file = 0; file < files_.size(); ++file) {
      if (const std::optional<MorselBounds> known = bounds_in(file, column)) {
        lower.append_column(known->lower);
        upper.append_column(known->upper);
        null_count.append_column(known->null_count);
        knows_any = true;
      } else {
        for (ColumnBuilder* each : {&lower, &upper, &null_count}) {
          each->append_nulls(files_[file]->morsel_count());
        }
      }
    }
    if (!knows_any) return std::nullopt;
    return MorselBounds{lower.finish(), upper.finish(), null_count.finish()};
  }

  std::unique_ptr<MorselReader> open(size_t morsel,
                                     std::span<const size_t> columns) const override {
    const size_t file = file_of(morsel);
    const Dataset& dataset = *files_[file];
    std::unordered_map<size_t, Origin> origins;
    std::vector<size_t> stored;
    bool is_same = true;
    for (const size_t column : columns) {
      const Origin& origin = origins[column] = origin_in(file, column);
      if (origin.stored) stored.push_back(*origin.stored);
      is_same &= origin.stored == column && dataset.schema()[column].type == schema_[column].type;
    }
    auto reader = dataset.open(morsel - starts_[file], stored);
    if (is_same) return reader;
    return std::make_unique<ConformingReader>(schema_, std::move(origins), std::move(reader));
  }

 private:
  size_t file_of(size_t morsel) const {
    return std::ranges::upper_bound(starts_, morsel) - starts_.begin() - 1;
  }

  Origin origin_in(size_t file, size_t column) const {
    if (by_file_[column]) return {.constant = by_file_[column].slice(file, 1)};
    const std::optional<size_t> stored = files_[file]->schema().find(schema_[column].name);
    if (stored) return {stored};
    return {.constant = Column::nulls(schema_[column].type, 1)};
  }

  std::optional<MorselBounds> bounds_in(size_t file, size_t column) const {
    const Dataset& dataset = *files_[file];
    const DataType& type = schema_[column].type;
    const Origin origin = origin_in(file, column);
    if (origin.stored) {
      const DataType& stored = dataset.schema()[*origin.stored].type;
      const bool widens = stored.is_integer() && type.is_integer();
      const auto known = stored == type || widens ? dataset.bounds(*origin.stored) : std::nullopt;
      if (!known) return std::nullopt;
      return MorselBounds{conform(known->lower, type), conform(known->upper, type),
                          known->null_count};
    }
    ColumnBuilder null_count(UInt64);
    for (size_t morsel = 0; morsel < dataset.morsel_count(); ++morsel) {
      const auto count = origin.constant.is_valid(0) ? 0 : dataset.morsel_rows(morsel);
      count ? null_count.append_value<uint64_t>(*count) : null_count.append_nulls();
    }
    const Column values = Column::constant(origin.constant, dataset.morsel_count());
    return MorselBounds{values, values, null_count.finish()};
  }

  Schema schema_;
  std::vector<std::shared_ptr<const Dataset>> files_;
  std::vector<size_t> starts_{0};  // Each file's first morsel, and the count of all.
  std::vector<Column> by_file_;    // Placeholders for the columns that files store.
};

class FileSource final : public Source {
 public:
  FileSource(std::string format, std::vector<Input> inputs, ScanOptions options,
             OpenFiles open_files)
      : format_(std::move(format)),
        inputs_(std::move(inputs)),
        options_(std::move(options)),
        rules_(options_),
        open_files_(std::move(open_files)) {}

  std::shared_ptr<const Dataset> open() const override {
    const std::vector<ScanFile> files = expand_inputs(inputs_, options_);
    if (files.empty() && !rules_.declared) {
      fail<ComputeError>("no file was found at {}; pass a schema to read that as no rows",
                         describe_inputs(inputs_));
    }
    const std::vector<HiveColumn> partitions = find_partitions(files);
    SchemaRules rules = rules_;
    for (const HiveColumn& column : partitions) rules.partition_columns.push_back(column.name);
    auto dataset = std::make_shared<FilesDataset>(files.empty() ? OpenedFiles{*rules.declared}
                                                                : open_files_(files, rules));
    for (const HiveColumn& column : partitions) {
      std::optional<DataType> stored;
      if (const auto at = dataset->schema().find(column.name)) stored = dataset->schema()[*at].type;
      if (Column values = parse_hive_column(column, options_, stored)) {
        dataset->set_column(column.name, std::move(values));
      }
    }
    if (const auto& name = options_.include_file_paths) {
      if (dataset->schema().find(*name)) {
        fail<DuplicateError>("`include_file_paths` names '{}', which is a column already", *name);
      }
      ColumnBuilder paths(String);
      for (const ScanFile& file : files) paths.append_string(replace_invalid_utf8(file.path));
      dataset->set_column(*name, paths.finish());
    }
    return dataset;
  }

  std::string describe() const override { return format_ + " " + describe_inputs(inputs_); }

 private:
  std::vector<HiveColumn> find_partitions(std::span<const ScanFile> files) const {
    if (options_.hive_partitioning == false || files.empty()) return {};
    if (options_.hive_partitioning || !options_.hive_schema.empty()) {
      return find_hive_columns(files, 0, rules_.insert_missing);
    }
    if (inputs_.size() != 1) return {};
    std::string folder = resolve_path(inputs_[0].path);
    if (!folder.ends_with('/')) folder += '/';
    if (!files[0].path.starts_with(folder)) return {};
    return find_hive_columns(files, folder.size(), rules_.insert_missing);
  }

  std::string format_;
  std::vector<Input> inputs_;
  ScanOptions options_;
  SchemaRules rules_;
  OpenFiles open_files_;
};

}  // namespace

std::shared_ptr<const Source> file_source(std::string format, std::vector<Input> inputs,
                                          ScanOptions options, OpenFiles open_files) {
  return std::make_shared<FileSource>(std::move(format), std::move(inputs), std::move(options),
                                      std::move(open_files));
}

OpenedFiles open_each(std::span<const ScanFile> files, const SchemaRules& rules,
                      const std::function<std::shared_ptr<const Dataset>(const ScanFile&)>& open) {
  std::vector<std::shared_ptr<const Dataset>> datasets(files.size());
  std::vector<std::exception_ptr> errors(files.size());
  parallel_for(files.size(), [&](size_t i) {
    try {
      datasets[i] = open(files[i]);
    } catch (const ComputeError&) {
      if (rules.partition_columns.empty()) throw;
      errors[i] = std::current_exception();
    }
  });
  std::vector<FileSchema> schemas;
  for (size_t i = 0; i < files.size(); ++i) {
    if (datasets[i]) schemas.push_back({files[i].path, datasets[i]->schema()});
  }
  if (schemas.empty()) std::rethrow_exception(errors[0]);
  Schema schema = unite_schemas(schemas, rules);
  for (size_t i = 0; i < files.size(); ++i) {
    if (errors[i]) datasets[i] = std::make_shared<DamagedFile>(schema, errors[i]);
  }
  return {std::move(schema), std::move(datasets)};
}

}  // namespace frazil

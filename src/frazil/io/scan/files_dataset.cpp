#include "frazil/io/scan/files_dataset.h"

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/expr/evaluator.h"
#include "frazil/expr/overflow.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/plan/pruning.h"

namespace frazil {
namespace {

// One morsel of which nothing is known.
class UnopenedFile final : public FileDataset {
 public:
  explicit UnopenedFile(Schema schema) : schema_(std::move(schema)) {}

  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return 1; }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return 0; }
  size_t held_bytes(std::span<const size_t> /*columns*/) const override { return 0; }
  std::unique_ptr<MorselReader> open_within(size_t /*morsel*/, std::span<const size_t> /*columns*/,
                                            const ReadRequest& /*request*/) const override {
    FRAZIL_UNREACHABLE();
  }

 private:
  Schema schema_;
};

// Where one file's values for a column of the scan come from.
struct Origin {
  std::optional<FileDataset::Part> stored;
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
    if (origin.stored)
      return conform(file_->read(origin.stored->position, rows), schema_[column].type);
    return Column::constant(origin.constant, rows != nullptr ? rows->size() : rows_);
  }

 private:
  const Schema& schema_;
  std::unordered_map<size_t, Origin> origins_;
  std::unique_ptr<MorselReader> file_;
  size_t rows_ = 0;
};

class FilesDataset final : public FileDataset, public Narrowable {
 public:
  explicit FilesDataset(OpenedFiles opened)
      : schema_(std::move(opened.schema)),
        files_(std::move(opened.datasets)),
        open_later_(std::move(opened.open_later)),
        by_file_(schema_.size()) {
    if (open_later_) unopened_ = std::make_shared<UnopenedFile>(schema_);
    for (auto& file : files_) {
      if (!file) file = unopened_;
      starts_.push_back(starts_.back() + file->morsel_count());
    }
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
      check_stop();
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

  std::optional<GroupIndexes> indexes_of(size_t morsel) const override {
    const size_t file = file_of(morsel);
    std::optional<GroupIndexes> own = files_[file]->indexes_of(morsel - starts_[file]);
    if (!own) return std::nullopt;
    own->first_morsel += starts_[file];
    own->end_morsel += starts_[file];
    return renumbered(std::move(*own), [this, file](size_t column) {
      const std::optional<Part> stored = origin_in(file, column).stored;
      const bool is_same = stored && stored->type == schema_[column].type;
      return is_same ? std::optional(stored->position) : std::nullopt;
    });
  }

  // The file with the most rows stands for all.
  size_t held_bytes(std::span<const size_t> columns) const override {
    if (files_.empty()) return 0;
    const auto largest = std::ranges::max_element(
        files_, {}, [](const auto& file) { return file->estimated_rows(); });
    return (*largest)->held_bytes(stored_in(largest - files_.begin(), columns));
  }

  std::unique_ptr<MorselReader> open_within(size_t morsel, std::span<const size_t> columns,
                                            const ReadRequest& request) const override {
    const size_t file = file_of(morsel);
    const FileDataset& dataset = *files_[file];
    std::unordered_map<size_t, Origin> origins;
    std::vector<size_t> stored;
    bool is_same = true;
    for (const size_t column : columns) {
      const Origin& origin = origins[column] = origin_in(file, column);
      if (origin.stored) stored.push_back(origin.stored->position);
      is_same &= origin.stored && origin.stored->position == column &&
                 origin.stored->type == schema_[column].type;
    }
    auto reader = dataset.open_within(morsel - starts_[file], stored, request);
    if (is_same) return reader;
    return std::make_unique<ConformingReader>(schema_, std::move(origins), std::move(reader));
  }

  bool is_remote() const override {
    return std::ranges::any_of(files_, [](const auto& file) { return file->is_remote(); });
  }

  FileRanges ranges_of(size_t morsel, std::span<const size_t> columns,
                       const ReadRequest& request) const override {
    const size_t file = file_of(morsel);
    return files_[file]->ranges_of(morsel - starts_[file], stored_in(file, columns), request);
  }

  bool needs_pruned_columns() const override { return open_later_ != nullptr; }

  std::shared_ptr<const Dataset> narrowed(const Scan& scan, size_t first_rows) const override {
    // A slice that the scan has taken in counts the rows of all files, which are then open.
    if (scan.max_rows != SIZE_MAX || (!open_later_ && scan.filters.empty())) return nullptr;
    const bool is_partitioned = std::ranges::any_of(by_file_, &Column::operator bool);
    if (!open_later_ && !is_partitioned) return nullptr;
    Indices kept = is_partitioned ? passing_files(scan) : Indices::range(0, files_.size());
    std::vector<std::string> read;
    for (const Scan::Read& column : scan.columns) read.push_back(schema_[column.source].name);
    OpenedFiles opened{schema_, open_until(kept, first_rows, read)};
    kept = kept.slice(0, opened.datasets.size());
    auto dataset = std::make_shared<FilesDataset>(std::move(opened));
    for (size_t column = 0; column < by_file_.size(); ++column) {
      if (by_file_[column]) dataset->by_file_[column] = gather(by_file_[column], kept);
    }
    return dataset;
  }

  std::shared_ptr<const Dataset> with_fields(std::span<const FieldPath> paths) const override {
    const auto is_apart = [](const auto& file) { return file->stores_fields_apart(); };
    const auto is_stored = [&](const FieldPath& path) { return !by_file_[path.column]; };
    if (!std::ranges::all_of(files_, is_apart) || !std::ranges::all_of(paths, is_stored))
      return nullptr;
    auto dataset = std::make_shared<FilesDataset>(*this);
    for (const FieldPath& path : paths) {
      Field field = schema_[path.column];
      for (const std::string& name : path.names) {
        field = Field{field.name + "." + name,
                      std::ranges::find(field.type.fields(), name, &Field::name)->type};
      }
      while (dataset->schema_.find(field.name)) field.name += "'";
      dataset->fields_[dataset->schema_.size()] = path;
      dataset->schema_.add(std::move(field));
    }
    dataset->by_file_.resize(dataset->schema_.size());
    return dataset;
  }

  // Bounds serve filters that also read stored columns. The others are run on the paths' values.
  Indices passing_files(const Scan& scan) const {
    Vector<uint32_t> possible;
    for (const size_t morsel : surviving_morsels(scan, *this)) {
      const auto file = static_cast<uint32_t>(file_of(morsel));
      if (possible.empty() || possible.back() != file) possible.push_back(file);
    }
    Indices kept = std::move(possible);
    for (const BoundPtr& filter : scan.filters) {
      if (filter->has_callback || kept.empty()) break;
      std::optional<Indices> passing = apply_to_files(scan, filter, kept);
      if (passing) kept = std::move(*passing);
      // A row that would make a filter fail must still reach it.
      if (!passing && !can_only_overflow(filter)) break;
    }
    return kept;
  }

 private:
  // The first of `files`, as far as they hold that many rows. Each round opens twice as many.
  FileDatasets open_until(const Indices& files, size_t wanted_rows,
                          const std::vector<std::string>& columns) const {
    FileDatasets opened;
    for (size_t rows = 0; opened.size() < files.size() && rows < wanted_rows;) {
      const size_t left = files.size() - opened.size();
      const Indices round = files.slice(
          opened.size(), wanted_rows == SIZE_MAX ? left : std::min(left, opened.size() + 1));
      std::vector<size_t> unopened;
      for (const size_t file : round) {
        if (files_[file] == unopened_) unopened.push_back(file);
      }
      const FileDatasets found = unopened.empty() ? FileDatasets() : open_later_(unopened, columns);
      for (auto next = found.begin(); const size_t file : round) {
        opened.push_back(files_[file] == unopened_ ? *next++ : files_[file]);
        rows += opened.back()->least_rows();
      }
    }
    return opened;
  }

  // None if the filter reads a stored column, or fails.
  std::optional<Indices> apply_to_files(const Scan& scan, const BoundPtr& filter,
                                        const Indices& files) const {
    const std::vector<ColumnId> ids = columns_of(filter);
    Batch values{files.size()};
    for (const ColumnId id : ids) {
      const Column& column = by_file_[std::ranges::find(scan.columns, id, &Scan::Read::id)->source];
      if (!column) return std::nullopt;
      values.columns.push_back(gather(column, files));
    }
    try {
      Vector<uint32_t> passing;
      for (const uint32_t row : true_rows(Evaluator(ids, {&filter, 1}).run(values).columns[0])) {
        passing.push_back(files[row]);
      }
      return Indices(std::move(passing));
    } catch (const Error&) {
      if (!filter->fallible) throw;
      return std::nullopt;
    }
  }

  size_t file_of(size_t morsel) const {
    return std::ranges::upper_bound(starts_, morsel) - starts_.begin() - 1;
  }

  Origin origin_in(size_t file, size_t column) const {
    if (by_file_[column]) return {.constant = by_file_[column].slice(file, 1)};
    const Schema& own = files_[file]->schema();
    const auto field = fields_.find(column);
    const bool is_field = field != fields_.end();
    if (const auto stored = own.find(schema_[is_field ? field->second.column : column].name)) {
      if (!is_field) return {Part{*stored, own[*stored].type}};
      if (auto part = files_[file]->find_field({*stored, field->second.names})) return {part};
    }
    return {.constant = Column::nulls(schema_[column].type, 1)};
  }

  std::vector<size_t> stored_in(size_t file, std::span<const size_t> columns) const {
    std::vector<size_t> stored;
    for (const size_t column : columns) {
      const Origin origin = origin_in(file, column);
      if (origin.stored) stored.push_back(origin.stored->position);
    }
    return stored;
  }

  std::optional<MorselBounds> bounds_in(size_t file, size_t column) const {
    const Dataset& dataset = *files_[file];
    const DataType& type = schema_[column].type;
    const Origin origin = origin_in(file, column);
    if (origin.stored) {
      const DataType& stored = origin.stored->type;
      const bool widens = stored.is_integer() && type.is_integer();
      const auto known =
          stored == type || widens ? dataset.bounds(origin.stored->position) : std::nullopt;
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
  std::unordered_map<size_t, FieldPath> fields_;  // By the columns that with_fields() added.
  FileDatasets files_;
  decltype(OpenedFiles::open_later) open_later_;
  std::shared_ptr<const FileDataset>
      unopened_;                   // Stands in `files_` for each file that is not open.
  std::vector<size_t> starts_{0};  // Each file's first morsel, and the count of all.
  std::vector<Column> by_file_;    // Placeholders for the columns that files store.
};

}  // namespace

std::shared_ptr<const Dataset> files_dataset(OpenedFiles opened,
                                             std::vector<std::pair<std::string, Column>> by_file) {
  auto dataset = std::make_shared<FilesDataset>(std::move(opened));
  for (auto& [name, values] : by_file) dataset->set_column(name, std::move(values));
  return dataset;
}

Indices passing_files(const Scan& scan, const Schema& schema, size_t count,
                      std::vector<std::pair<std::string, Column>> by_file) {
  FileDatasets files(count, std::make_shared<UnopenedFile>(schema));
  FilesDataset dataset({schema, std::move(files)});
  for (auto& [name, values] : by_file) dataset.set_column(name, std::move(values));
  return dataset.passing_files(scan);
}

}  // namespace frazil

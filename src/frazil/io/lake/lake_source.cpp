#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/fs/known_footers.h"
#include "frazil/io/lake/data_files.h"
#include "frazil/plan/pruning.h"
#include "frazil/plan/rewriting.h"
#include "frazil/plan/table_source.h"
#include "frazil/plan/written_filters.h"

namespace frazil::lake {
namespace {

class CountingReader final : public MorselReader {
 public:
  explicit CountingReader(size_t rows) : left_(rows) {}

  size_t advance(size_t max_rows) override {
    const size_t rows = std::min(max_rows, left_);
    left_ -= rows;
    return rows;
  }
  Column read(size_t /*column*/, const Indices* /*rows*/) override { FRAZIL_UNREACHABLE(); }

 private:
  size_t left_;
};

// Stands for a file of which a query needs only what the log tells: its rows and its partition.
class CountedFile final : public FileDataset {
 public:
  explicit CountedFile(size_t rows) : rows_(rows), morsel_rows_(preferred_morsel_rows()) {}

  const Schema& schema() const override {
    static const Schema kNoColumns;
    return kNoColumns;
  }
  size_t morsel_count() const override { return divide_up(rows_, morsel_rows_); }
  std::optional<size_t> morsel_rows(size_t morsel) const override {
    return std::min(morsel_rows_, rows_ - morsel * morsel_rows_);
  }
  size_t estimated_rows() const override { return rows_; }
  size_t held_bytes(std::span<const size_t> /*columns*/) const override { return 0; }
  std::unique_ptr<MorselReader> open_within(size_t morsel, std::span<const size_t> /*columns*/,
                                            const ReadRequest& request) const override {
    return std::make_unique<CountingReader>(std::min(*morsel_rows(morsel), request.end_row) -
                                            request.first_row);
  }

 private:
  size_t rows_;
  size_t morsel_rows_;
};

FileDatasets count_or_open(const DataFiles& data, std::span<const size_t> files) {
  const Column& counts = data.listing().live_rows;
  std::vector<size_t> uncounted;
  for (const size_t file : files) {
    if (!counts.is_valid(file)) uncounted.push_back(file);
  }
  const FileDatasets opened = data.open(uncounted);
  FileDatasets all;
  for (auto next = opened.begin(); const size_t file : files) {
    all.push_back(counts.is_valid(file)
                      ? std::make_shared<CountedFile>(counts.values<int64_t>()[file])
                      : *next++);
  }
  return all;
}

// Only the schema is known until the scan is narrowed. Its files are listed then.
class UnlistedTable final : public Dataset, public Narrowable {
 public:
  UnlistedTable(LakeTable table, std::shared_ptr<KnownFooters> footers)
      : table_(std::move(table)),
        footers_(std::move(footers)),
        fields_(table_.log->schema()),
        schema_(fields_->columns()) {
    if (table_.file_column) schema_.add({*table_.file_column, String});
  }

  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return 1; }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return 0; }
  std::unique_ptr<MorselReader> open(size_t /*morsel*/,
                                     std::span<const size_t> /*columns*/) const override {
    FRAZIL_UNREACHABLE();
  }

  bool needs_pruned_columns() const override { return true; }
  bool is_cheap_to_scan() const override { return true; }

  std::shared_ptr<const Dataset> narrowed(const Scan& scan, size_t first_rows) const override {
    const auto data = std::make_shared<const DataFiles>(list_for(scan), fields_, footers_);
    const Listing& listing = data->listing();
    const Indices kept = possible_files(scan, listing);
    std::vector<std::pair<std::string, Column>> by_file;
    for (const auto& [name, partition] : listing.partitions) {
      if (!partition.is_known) by_file.emplace_back(name, gather(partition.values, kept));
    }
    if (table_.file_column) by_file.emplace_back(*table_.file_column, gather(listing.paths, kept));
    const bool reads_values = std::ranges::any_of(scan.columns, [&](const Scan::Read& read) {
      return std::ranges::none_of(
          by_file, [&](const auto& column) { return column.first == schema_[read.source].name; });
    });
    const auto open = [data, kept, reads_values](std::span<const size_t> wanted,
                                                 const std::vector<std::string>& /*columns*/) {
      std::vector<size_t> files;
      for (const size_t file : wanted) files.push_back(kept[file]);
      return reads_values ? data->open(files) : count_or_open(*data, files);
    };
    const auto unopened =
        files_dataset({schema_, FileDatasets(kept.size()), open}, std::move(by_file));
    return dynamic_cast<const Narrowable&>(*unopened).narrowed(scan, first_rows);
  }

 private:
  Listing list_for(const Scan& scan) const {
    std::vector<std::string> tested;
    for (const ColumnId id : columns_of(scan.filters)) {
      const size_t column = std::ranges::find(scan.columns, id, &Scan::Read::id)->source;
      if (column < fields_->columns().size()) tested.push_back(schema_[column].name);
    }
    Listing listing = table_.log->list(filters_as_written(scan, schema_), tested);
    for (const auto& [name, partition] : listing.partitions)
      FRAZIL_CHECK(partition.values.type() == schema_[schema_.index_of(name)].type);
    return listing;
  }

  Indices possible_files(const Scan& scan, const Listing& listing) const {
    const size_t count = listing.paths.size();
    const auto bounds = [&](size_t column) -> std::optional<MorselBounds> {
      const std::string& name = schema_[column].name;
      if (const auto found = listing.partitions.find(name);
          found != listing.partitions.end() && !found->second.is_known) {
        const Column& values = found->second.values;
        return MorselBounds{values, values, Column::nulls(UInt64, count)};
      }
      const auto found = listing.bounds.find(name);
      return found != listing.bounds.end() ? std::optional(found->second) : std::nullopt;
    };
    const Bitmap possible =
        count > 0 ? possible_runs(scan, schema_, {count, bounds}, {}) : Bitmap();
    return possible ? Indices::of_set_bits(possible, count) : Indices::range(0, count);
  }

  LakeTable table_;
  std::shared_ptr<KnownFooters> footers_;
  std::shared_ptr<const LakeSchema> fields_;
  Schema schema_;
};

class LakeSource final : public Source, public ReadsPaths {
 public:
  explicit LakeSource(LakeTable table) : table_(std::move(table)) {}

  std::shared_ptr<const Dataset> open() const override {
    return std::make_shared<UnlistedTable>(table_, footers_);
  }
  std::string describe() const override {
    return fmt::format("{} [{}]", table_.format, table_.location);
  }
  std::optional<std::vector<std::string>> paths() const override {
    return std::vector{table_.location};
  }

 private:
  LakeTable table_;
  std::shared_ptr<KnownFooters> footers_ = std::make_shared<KnownFooters>();
};

}  // namespace

std::shared_ptr<const Source> lake_source(LakeTable table) {
  return std::make_shared<LakeSource>(std::move(table));
}

}  // namespace frazil::lake

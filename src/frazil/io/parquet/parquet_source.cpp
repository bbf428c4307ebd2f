#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/function/cast.h"
#include "frazil/io/parquet/parquet.h"
#include "frazil/io/parquet/row_group.h"
#include "frazil/io/file/paths.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/plan/source.h"
#include "frazil/plan/table_source.h"
#include "frazil/runtime/thread_pool.h"

namespace frazil::parquet_io {
namespace {

// Row groups stay open between two of their morsels, but a scan that skips morsels never finishes
// its groups. This bounds the files and dictionaries that such a scan holds.
constexpr size_t kUnfinishedGroupsKept = 4;

// Where the file has values for a column of the scan; none if it has only nulls to offer.
std::optional<size_t> find_stored(const Footer& footer, const Field& field) {
  const std::optional<size_t> column = footer.schema().find(field.name);
  return column && !footer.schema()[*column].type.is_null() ? column : std::nullopt;
}

class ParquetReader final : public MorselReader {
 public:
  ParquetReader(const Schema& schema, const Footer& footer, std::shared_ptr<OpenRowGroup> group,
                RowRange morsel)
      : schema_(schema),
        footer_(footer),
        group_(std::move(group)),
        morsel_(morsel),
        window_{morsel.first, morsel.first} {}

  size_t advance(size_t max_rows) override {
    window_ = {window_.end, window_.end + std::min(max_rows, morsel_.end - window_.end)};
    return window_.end - window_.first;
  }

  Column read(size_t column, const Indices* rows) override {
    const Field& field = schema_[column];
    const auto [entry, is_new] = columns_.try_emplace(column);
    auto& [stored, reader] = entry->second;
    if (is_new) stored = find_stored(footer_, field);
    if (!stored) {
      return Column::constant(Column::nulls(field.type, 1),
                              rows != nullptr ? rows->size() : window_.end - window_.first);
    }
    try {
      if (!reader) reader = group_->reader(*stored, morsel_);
      const Column values = reader->read(window_, rows);
      return values.type() == field.type ? values : cast_column(values, field.type);
    } catch (...) {
      footer_.rethrow_in_context(stored);
    }
  }

 private:
  struct OpenColumn {
    std::optional<size_t> stored;
    std::unique_ptr<ColumnReader> reader;
  };

  const Schema& schema_;
  const Footer& footer_;
  std::shared_ptr<OpenRowGroup> group_;
  RowRange morsel_;
  RowRange window_;
  std::unordered_map<size_t, OpenColumn> columns_;
};

class ParquetDataset final : public Dataset {
 public:
  ParquetDataset(const std::vector<std::string>& paths, const SchemaRules& rules,
                 bool use_statistics)
      : footers_(paths.size()), use_statistics_(use_statistics) {
    parallel_for(paths.size(), [&](size_t i) { footers_[i] = std::make_unique<Footer>(paths[i]); });
    std::vector<FileSchema> schemas;
    for (const auto& footer : footers_) {
      schemas.push_back({footer->path(), footer->schema()});
      for (size_t index = 0; index < footer->group_rows().size(); ++index)
        add_group(*footer, index);
    }
    schema_ = unite_schemas(schemas, rules);
    readings_.resize(groups_.size());
  }

  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return morsel_count_; }
  size_t estimated_rows() const override { return rows_; }

  std::optional<size_t> morsel_rows(size_t morsel) const override {
    const RowRange rows = groups_[group_of(morsel)].rows_of(morsel);
    return rows.end - rows.first;
  }

  std::optional<MorselBounds> bounds(size_t column) const override {
    if (!use_statistics_) return std::nullopt;
    const Field& field = schema_[column];
    ColumnBuilder lower(field.type);
    ColumnBuilder upper(field.type);
    ColumnBuilder null_count(UInt64);
    for (const Group& group : groups_) {
      const ChunkStatistics known = statistics(group, field);
      for (size_t morsel = 0; morsel < group.morsel_count(); ++morsel) {
        known.lower ? lower.append_column(known.lower) : lower.append_nulls();
        known.upper ? upper.append_column(known.upper) : upper.append_nulls();
        // A group's count says nothing exact about one of its morsels, unless it is none or all.
        const RowRange rows = group.rows_of(group.first_morsel + morsel);
        if (known.null_count == group.rows) {
          null_count.append_value<uint64_t>(rows.end - rows.first);
        } else if (known.null_count && (known.null_count == 0 || group.morsel_count() == 1)) {
          null_count.append_value(*known.null_count);
        } else {
          null_count.append_nulls();
        }
      }
    }
    return MorselBounds{lower.finish(), upper.finish(), null_count.finish()};
  }

  std::unique_ptr<MorselReader> open(size_t morsel,
                                     std::span<const size_t> /*columns*/) const override {
    const size_t index = group_of(morsel);
    const Group& group = groups_[index];
    return std::make_unique<ParquetReader>(schema_, *group.footer, join_reading(index),
                                           group.rows_of(morsel));
  }

 private:
  struct Group {
    const Footer* footer;
    size_t index;  // In its file.
    size_t rows;
    size_t morsel_rows;
    size_t first_morsel;

    size_t morsel_count() const { return divide_up(rows, morsel_rows); }
    RowRange rows_of(size_t morsel) const {
      const size_t first = (morsel - first_morsel) * morsel_rows;
      return {first, std::min(rows, first + morsel_rows)};
    }
  };

  struct Reading {
    std::weak_ptr<OpenRowGroup> group;
    size_t morsels_opened = 0;
  };

  void add_group(const Footer& footer, size_t index) {
    const size_t rows = footer.group_rows()[index];
    if (rows == 0) return;
    // Morsels of even size, so that a group just above the preferred size leaves no crumb.
    const size_t preferred = preferred_morsel_rows();
    const size_t morsels = std::max<size_t>(1, (rows + preferred / 2) / preferred);
    groups_.push_back({&footer, index, rows, divide_up(rows, morsels), morsel_count_});
    morsel_count_ += groups_.back().morsel_count();
    rows_ += rows;
  }

  size_t group_of(size_t morsel) const {
    return std::ranges::upper_bound(groups_, morsel, {}, &Group::first_morsel) - groups_.begin() -
           1;
  }

  static ChunkStatistics statistics(const Group& group, const Field& field) {
    const std::optional<size_t> stored = find_stored(*group.footer, field);
    if (!stored) return {.null_count = group.rows};
    try {
      return group.footer->statistics(group.index, *stored);
    } catch (...) {
      group.footer->rethrow_in_context(stored);
    }
  }

  std::shared_ptr<OpenRowGroup> join_reading(size_t index) const {
    const Group& group = groups_[index];
    const std::scoped_lock lock(mutex_);
    Reading& reading = readings_[index];
    std::shared_ptr<OpenRowGroup> open = reading.group.lock();
    if (!open) {
      open = std::make_shared<OpenRowGroup>(*group.footer, group.index, group.morsel_rows);
      reading = {open, 0};
    }
    std::erase(unfinished_, open);
    if (++reading.morsels_opened % group.morsel_count() != 0) {
      if (unfinished_.size() == kUnfinishedGroupsKept) unfinished_.pop_front();
      unfinished_.push_back(open);
    }
    return open;
  }

  std::vector<std::unique_ptr<Footer>> footers_;
  bool use_statistics_;
  Schema schema_;
  std::vector<Group> groups_;
  size_t morsel_count_ = 0;
  size_t rows_ = 0;

  mutable std::mutex mutex_;
  mutable std::vector<Reading> readings_;
  mutable std::deque<std::shared_ptr<OpenRowGroup>> unfinished_;
};

class ParquetSource final : public Source {
 public:
  ParquetSource(std::vector<std::string> paths, ParquetScanOptions options)
      : paths_(std::move(paths)),
        options_(std::move(options)),
        rules_(SchemaRules::parse(options_.schema, options_.missing_columns,
                                  options_.extra_columns)) {}

  std::shared_ptr<const Dataset> open() const override {
    const std::vector<std::string> files = expand_paths(paths_, options_.glob);
    if (files.empty() && !rules_.declared) {
      fail<ComputeError>("no file was found at {}; pass a schema to read that as no rows",
                         describe_paths(paths_));
    }
    return std::make_shared<ParquetDataset>(files, rules_, options_.use_statistics);
  }

  std::string describe() const override { return "parquet " + describe_paths(paths_); }

 private:
  std::vector<std::string> paths_;
  ParquetScanOptions options_;
  SchemaRules rules_;
};

}  // namespace
}  // namespace frazil::parquet_io

namespace frazil {

std::shared_ptr<const Source> parquet_source(std::vector<std::string> paths,
                                             ParquetScanOptions options) {
  return std::make_shared<parquet_io::ParquetSource>(std::move(paths), std::move(options));
}

}  // namespace frazil

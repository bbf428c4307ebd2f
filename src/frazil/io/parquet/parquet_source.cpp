#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/io/formats.h"
#include "frazil/io/parquet/row_group.h"
#include "frazil/io/scan/file_source.h"
#include "frazil/io/scan/inputs.h"
#include "frazil/io/widening.h"
#include "frazil/plan/table_source.h"

namespace frazil::parquet_io {
namespace {

// Row groups stay open between two of their morsels, but a scan that skips morsels never finishes
// its groups. This bounds the files and dictionaries that such a scan holds, over all its files.
struct UnfinishedGroups {
  static constexpr size_t kKept = 4;

  std::mutex mutex;
  std::deque<std::shared_ptr<OpenRowGroup>> groups;
};

struct ReadOptions {
  bool use_statistics;
  bool may_widen;
  Int96Rules int96;
};

class ParquetReader final : public MorselReader {
 public:
  ParquetReader(const Footer& footer, std::shared_ptr<OpenRowGroup> group, RowRange morsel,
                bool may_widen)
      : footer_(footer),
        may_widen_(may_widen),
        group_(std::move(group)),
        morsel_(morsel),
        window_{morsel.first, morsel.first} {}

  size_t advance(size_t max_rows) override {
    window_ = {window_.end, window_.end + std::min(max_rows, morsel_.end - window_.end)};
    return window_.end - window_.first;
  }

  Column read(size_t column, const Indices* rows) override {
    if (footer_.schema()[column].type.is_null()) {
      return Column::nulls(Null, rows != nullptr ? rows->size() : window_.end - window_.first);
    }
    try {
      const Footer::StoredColumn& stored = footer_.column(column);
      if (!stored.refusal.empty())
        fail<ComputeError>("{}; select the other columns", stored.refusal);
      return conform(decode(column, rows), footer_.schema()[column].type);
    } catch (const Int96OutOfRange&) {
      if (may_widen_) throw NeedsWiderTypes();
      footer_.rethrow_in_context(column);
    } catch (...) {
      footer_.rethrow_in_context(column);
    }
  }

 private:
  Column decode(size_t column, const Indices* rows) {
    std::unique_ptr<ColumnReader>& reader = columns_[column];
    if (!reader) reader = group_->reader(column, morsel_);
    try {
      return reader->read(window_, rows);
    } catch (const UnknownEncoding&) {
      reader = group_->library_reader(column, morsel_);
      return reader->read(window_, rows);
    }
  }

  const Footer& footer_;
  bool may_widen_;
  std::shared_ptr<OpenRowGroup> group_;
  RowRange morsel_;
  RowRange window_;
  std::unordered_map<size_t, std::unique_ptr<ColumnReader>> columns_;
};

class ParquetDataset final : public Dataset {
 public:
  ParquetDataset(const ScanFile& file, const ReadOptions& options,
                 std::shared_ptr<UnfinishedGroups> unfinished)
      : footer_(file, options.int96),
        use_statistics_(options.use_statistics),
        may_widen_(options.may_widen),
        unfinished_(std::move(unfinished)) {
    for (size_t index = 0; index < footer_.group_rows().size(); ++index) add_group(index);
    readings_.resize(groups_.size());
  }

  const Schema& schema() const override { return footer_.schema(); }
  size_t morsel_count() const override { return morsel_count_; }
  size_t estimated_rows() const override { return rows_; }

  std::optional<size_t> morsel_rows(size_t morsel) const override {
    const RowRange rows = groups_[group_of(morsel)].rows_of(morsel);
    return rows.end - rows.first;
  }

  std::optional<MorselBounds> bounds(size_t column) const override {
    if (!use_statistics_) return std::nullopt;
    const Field& field = schema()[column];
    ColumnBuilder lower(field.type);
    ColumnBuilder upper(field.type);
    ColumnBuilder null_count(UInt64);
    for (const Group& group : groups_) {
      const ChunkStatistics known = statistics(group, column);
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
    return std::make_unique<ParquetReader>(footer_, join_reading(index), group.rows_of(morsel),
                                           may_widen_);
  }

 private:
  struct Group {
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

  void add_group(size_t index) {
    const size_t rows = footer_.group_rows()[index];
    if (rows == 0) return;
    // Morsels of even size, so that a group just above the preferred size leaves no crumb.
    const size_t preferred = preferred_morsel_rows();
    const size_t morsels = std::max<size_t>(1, (rows + preferred / 2) / preferred);
    groups_.push_back({index, rows, divide_up(rows, morsels), morsel_count_});
    morsel_count_ += groups_.back().morsel_count();
    rows_ += rows;
  }

  size_t group_of(size_t morsel) const {
    return std::ranges::upper_bound(groups_, morsel, {}, &Group::first_morsel) - groups_.begin() -
           1;
  }

  ChunkStatistics statistics(const Group& group, size_t column) const {
    try {
      return footer_.statistics(group.index, column);
    } catch (...) {
      footer_.rethrow_in_context(column);
    }
  }

  std::shared_ptr<OpenRowGroup> join_reading(size_t index) const {
    const Group& group = groups_[index];
    const std::scoped_lock lock(unfinished_->mutex);
    Reading& reading = readings_[index];
    std::shared_ptr<OpenRowGroup> open = reading.group.lock();
    if (!open) {
      open = std::make_shared<OpenRowGroup>(footer_, group.index, group.morsel_rows);
      reading = {open, 0};
    }
    auto& unfinished = unfinished_->groups;
    std::erase(unfinished, open);
    if (++reading.morsels_opened % group.morsel_count() != 0) {
      if (unfinished.size() == UnfinishedGroups::kKept) unfinished.pop_front();
      unfinished.push_back(open);
    }
    return open;
  }

  Footer footer_;
  bool use_statistics_;
  bool may_widen_;
  std::vector<Group> groups_;
  size_t morsel_count_ = 0;
  size_t rows_ = 0;

  mutable std::vector<Reading> readings_;  // Under the mutex of `unfinished_`.
  std::shared_ptr<UnfinishedGroups> unfinished_;
};

}  // namespace
}  // namespace frazil::parquet_io

namespace frazil {

std::shared_ptr<const Source> parquet_source(std::vector<Input> inputs, ScanOptions scan) {
  const parquet_io::ReadOptions options{
      scan.use_statistics,
      scan.may_widen,
      {scan.schema ? std::make_shared<const Schema>(*scan.schema) : nullptr,
       scan.is_widened ? TimeUnit::Microseconds : TimeUnit::Nanoseconds}};
  return file_source("parquet", std::move(inputs), std::move(scan),
                     [options](std::span<const ScanFile> files, const SchemaRules& rules) {
                       const auto unfinished = std::make_shared<parquet_io::UnfinishedGroups>();
                       return open_each([=](const ScanFile& file) {
                         return std::make_shared<parquet_io::ParquetDataset>(file, options,
                                                                             unfinished);
                       })(files, rules);
                     });
}

std::map<std::string, std::string> parquet_metadata(std::span<const Input> inputs,
                                                    const ScanOptions& scan) {
  const std::vector<ScanFile> files = expand_inputs(inputs, scan);
  if (files.empty()) fail<ComputeError>("no file was found at {}", describe_inputs(inputs));
  return parquet_io::Footer(files[0]).key_values();
}

}  // namespace frazil

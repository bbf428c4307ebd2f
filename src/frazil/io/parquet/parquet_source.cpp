#include <deque>

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/extension.h"
#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/fs/remote_file.h"
#include "frazil/io/formats.h"
#include "frazil/io/parquet/chunk_ranges.h"
#include "frazil/io/parquet/morsel_reader.h"
#include "frazil/io/parquet/page_index.h"
#include "frazil/io/parquet/parquet_files.h"
#include "frazil/io/scan/file_source.h"
#include "frazil/io/scan/inputs.h"
#include "frazil/plan/table_source.h"

namespace frazil::parquet_io {
namespace {

// A row group of embeddings or documents has several morsels, so that threads can share it.
constexpr size_t kChunkBytesInMorsel = size_t{64} << 20;
// A scan of fewer row groups than this cuts them into about that many morsels. Any more groups are
// better left whole, since the morsels of one wait for the pages that they share.
constexpr size_t kFewGroups = 4;
constexpr size_t kMorselsOfFewGroups = 16;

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
  size_t files = kFewGroups;  // In the scan.
};

class ParquetDataset final : public FileDataset {
 public:
  ParquetDataset(const ScanFile& file, const ReadOptions& options, SharedByFooters& footers,
                 std::shared_ptr<UnfinishedGroups> unfinished)
      : footer_(file, footers),
        use_statistics_(options.use_statistics),
        may_widen_(options.may_widen),
        unfinished_(std::move(unfinished)) {
    for (size_t index = 0; index < footer_.groups().size(); ++index)
      add_group(index, options.files * footer_.groups().size());
    readings_.resize(groups_.size());
  }
  ~ParquetDataset() override {
    const std::scoped_lock lock(unfinished_->mutex);
    std::erase_if(unfinished_->groups,
                  [&](const auto& open) { return &open->footer() == &footer_; });
  }
  ParquetDataset(const ParquetDataset&) = delete;
  ParquetDataset& operator=(const ParquetDataset&) = delete;

  const Footer& footer() const { return footer_; }
  const Schema& schema() const override { return footer_.layout().schema; }
  size_t morsel_count() const override { return morsel_count_; }
  size_t estimated_rows() const override { return rows_; }

  std::optional<size_t> morsel_rows(size_t morsel) const override {
    const RowRange rows = groups_[group_of(morsel)].rows_of(morsel);
    return rows.end - rows.first;
  }

  std::optional<MorselBounds> bounds(size_t column) const override {
    const StoredField& field = footer_.layout().fields[column];
    if (!use_statistics_ || !field.children.empty() || !field.refusal.empty()) return std::nullopt;
    const auto statistics = in_context([&] { return footer_.statistics(field.first_leaf); });
    ColumnBuilder lower(field.type);
    ColumnBuilder upper(field.type);
    ColumnBuilder null_count(UInt64);
    for (const Group& group : groups_) {
      ChunkStatistics known = statistics[group.index];
      // Writers differ on whether a field's count takes in the nulls of its struct.
      if (column >= schema().size()) known.null_count.reset();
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

  std::optional<GroupIndexes> indexes_of(size_t morsel) const override {
    const Group& group = groups_[group_of(morsel)];
    // A group of a batch or two is read about as soon as its indexes.
    if (!use_statistics_ || !footer_.groups()[group.index].has_indexes ||
        group.rows < 2 * settings().batch_rows) {
      return std::nullopt;
    }
    GroupIndexes indexes = indexes_of_group(footer_, group.index);
    indexes.first_morsel = group.first_morsel;
    indexes.end_morsel = group.first_morsel + group.morsel_count();
    return indexes;
  }

  bool is_remote() const override { return footer_.file().is_remote; }

  FileRanges ranges_of(size_t morsel, std::span<const size_t> columns,
                       const ReadRequest& request) const override {
    if (!is_remote()) return {};
    const Group& group = groups_[group_of(morsel)];
    return {as_remote(footer_.file()), in_context([&] {
              return chunk_ranges(footer_, group.index, group.rows_of(morsel), columns, request);
            })};
  }

  bool stores_fields_apart() const override { return true; }

  std::optional<Part> find_field(const FieldPath& path) const override {
    const std::vector<StoredField>& fields = footer_.layout().fields;
    size_t position = path.column;
    for (const std::string& name : path.names) {
      const DataType& type = fields[position].type;
      if (!is_plain_struct(type)) return std::nullopt;
      const auto found = std::ranges::find(type.fields(), name, &Field::name);
      if (found == type.fields().end()) return std::nullopt;
      position = fields[position].children[found - type.fields().begin()];
    }
    return Part{position, fields[position].type};
  }

  size_t held_bytes(std::span<const size_t> columns) const override {
    if (groups_.empty() || columns.empty()) return 0;
    const Vector<ChunkLocation> chunks =
        in_context([&] { return footer_.chunks(groups_[0].index); });
    size_t bytes = 0;
    for (const size_t column : columns) bytes += held_by_field(footer_, chunks, column);
    return bytes;
  }

  std::unique_ptr<MorselReader> open_within(size_t morsel, std::span<const size_t> columns,
                                            const ReadRequest& request) const override {
    const size_t index = group_of(morsel);
    const Group& group = groups_[index];
    return read_morsel(join_reading(index), group.rows_of(morsel), columns, request, may_widen_);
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

  void add_group(size_t index, size_t groups_in_scan) {
    const size_t rows = footer_.groups()[index].rows;
    if (rows == 0) return;
    // Morsels of even size, so that a group just above the preferred size leaves no crumb.
    const size_t preferred = preferred_morsel_rows();
    const size_t for_threads =
        groups_in_scan < kFewGroups && !is_remote() ? kMorselsOfFewGroups / groups_in_scan : 1;
    const size_t morsels = std::max<size_t>(
        {1, (rows + preferred / 2) / preferred, std::min(for_threads, rows / settings().batch_rows),
         std::min(footer_.groups()[index].largest_chunk / kChunkBytesInMorsel, rows)});
    groups_.push_back({index, rows, divide_up(rows, morsels), morsel_count_});
    morsel_count_ += groups_.back().morsel_count();
    rows_ += rows;
  }

  size_t group_of(size_t morsel) const {
    return std::ranges::upper_bound(groups_, morsel, {}, &Group::first_morsel) - groups_.begin() -
           1;
  }

  template <typename Action>
  std::invoke_result_t<Action> in_context(const Action& action) const {
    try {
      return action();
    } catch (const ComputeError& error) {
      footer_.fail_in_context(error);
    }
  }

  std::shared_ptr<OpenRowGroup> join_reading(size_t index) const {
    const Group& group = groups_[index];
    const std::scoped_lock lock(unfinished_->mutex);
    Reading& reading = readings_[index];
    std::shared_ptr<OpenRowGroup> open = reading.group.lock();
    if (!open) {
      open = std::make_shared<OpenRowGroup>(footer_, group.index);
      reading = {open, 0};
    }
    auto& unfinished = unfinished_->groups;
    std::erase(unfinished, open);
    if (++reading.morsels_opened % group.morsel_count() != 0) {
      const size_t kept = should_spill() ? 1 : UnfinishedGroups::kKept;
      while (unfinished.size() >= kept) unfinished.pop_front();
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
  return file_source(
      "parquet", std::move(inputs), std::move(scan),
      [options](std::span<const ScanFile> files, const SchemaRules& rules) {
        const auto unfinished = std::make_shared<parquet_io::UnfinishedGroups>();
        const auto footers = std::make_shared<parquet_io::SharedByFooters>(options.int96);
        parquet_io::ReadOptions own = options;
        own.files = files.size();
        return open_each([=](const ScanFile& file) {
          return std::make_shared<parquet_io::ParquetDataset>(file, own, *footers, unfinished);
        })(files, rules);
      });
}

OpenParquet parquet_opener(const parquet_io::Int96Rules& int96) {
  const parquet_io::ReadOptions options{/*use_statistics=*/true, /*may_widen=*/false, int96};
  const auto unfinished = std::make_shared<parquet_io::UnfinishedGroups>();
  const auto footers = std::make_shared<parquet_io::SharedByFooters>(int96);
  return [=](const ScanFile& file) {
    const auto dataset =
        std::make_shared<parquet_io::ParquetDataset>(file, options, *footers, unfinished);
    return ParquetFile{file.path, dataset, dataset->footer().shared_layout()};
  };
}

std::map<std::string, std::string> parquet_metadata(std::span<const Input> inputs,
                                                    const ScanOptions& scan) {
  const std::vector<ScanFile> files =
      expand_inputs(inputs, scan, search_options(inputs, scan, FirstRead::End));
  if (files.empty()) fail<ComputeError>("no file was found at {}", describe_inputs(inputs));
  parquet_io::SharedByFooters shared;
  std::map<std::string, std::string> key_values;
  const parquet_io::Footer footer(files[0], shared, &key_values);
  return key_values;
}

}  // namespace frazil

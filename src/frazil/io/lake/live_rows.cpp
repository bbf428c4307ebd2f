#include "frazil/io/lake/live_rows.h"

#include <numeric>

#include "frazil/column/builder.h"
#include "frazil/column/gather.h"

namespace frazil::lake {
namespace {

// The position of the set bit that has `earlier` set bits before it, or else `length`.
size_t place_of_set_bit(const Bitmap& bits, size_t length, size_t earlier) {
  for (size_t first = 0; first < length; first += 64) {
    uint64_t word = bits.word(first / 64) & low_bits(std::min<size_t>(64, length - first));
    if (const size_t count = std::popcount(word); earlier >= count) {
      earlier -= count;
      continue;
    }
    for (; earlier > 0; --earlier) word &= word - 1;
    return first + std::countr_zero(word);
  }
  return length;
}

class NoRowsReader final : public MorselReader {
 public:
  size_t advance(size_t /*max_rows*/) override { return 0; }
  Column read(size_t /*column*/, const Indices* /*rows*/) override { return {}; }
};

class LiveRowsReader final : public MorselReader {
 public:
  LiveRowsReader(std::unique_ptr<MorselReader> stored, Bitmap live)
      : stored_(std::move(stored)), live_(std::move(live)) {}

  size_t advance(size_t max_rows) override {
    while (const size_t rows = stored_->advance(max_rows)) {
      const Bitmap window = std::exchange(live_, live_.slice(rows));
      const size_t count = window.count_set(rows);
      kept_ = count == rows ? Indices() : Indices::of_set_bits(window, rows);
      if (count > 0) return count;
    }
    return 0;
  }

  Column read(size_t column, const Indices* rows) override {
    if (kept_.empty()) return stored_->read(column, rows);
    const Indices stored = rows != nullptr ? kept_.take(*rows) : kept_;
    return stored_->read(column, &stored);
  }

 private:
  std::unique_ptr<MorselReader> stored_;
  Bitmap live_;   // From the next window on.
  Indices kept_;  // Empty if the window has lost no row.
};

class LiveRows final : public FileDataset {
 public:
  LiveRows(std::shared_ptr<const FileDataset> file, RowTests tests)
      : file_(std::move(file)), tests_(std::move(tests)) {
    const Bitmap live = tests_.in_file ? tests_.in_file() : Bitmap();
    for (size_t morsel = 0, start = 0; morsel < file_->morsel_count(); ++morsel) {
      const size_t rows = stored_rows(morsel);
      morsels_.push_back({start, live ? live.slice(start).count_set(rows) : rows});
      rows_ += morsels_.back().live_rows;
      start += rows;
    }
  }

  const Schema& schema() const override { return file_->schema(); }
  size_t morsel_count() const override { return morsels_.size(); }
  std::optional<size_t> morsel_rows(size_t morsel) const override {
    return tests_.in_morsel ? std::nullopt : std::optional(morsels_[morsel].live_rows);
  }
  size_t estimated_rows() const override { return rows_; }

  std::optional<MorselBounds> bounds(size_t column) const override {
    std::optional<MorselBounds> known = file_->bounds(column);
    if (!known) return std::nullopt;
    // Any number of the nulls may be gone.
    const Column counts = flatten(known->null_count);
    known->null_count = counts.keep_valid(Bitmap::from_test(
        counts.size(), [&](size_t morsel) { return counts.values<uint64_t>()[morsel] == 0; }));
    return known;
  }

  // Pages count stored rows, but Bloom filters hold as they are.
  std::optional<GroupIndexes> indexes_of(size_t morsel) const override {
    std::optional<GroupIndexes> indexes =
        tests_.in_morsel ? std::nullopt : file_->indexes_of(morsel);
    if (indexes) indexes->pages = [](size_t /*column*/) { return std::optional<PageBounds>(); };
    return indexes;
  }

  size_t held_bytes(std::span<const size_t> columns) const override {
    return file_->held_bytes(columns);
  }
  bool is_remote() const override { return file_->is_remote(); }

  FileRanges ranges_of(size_t morsel, std::span<const size_t> columns,
                       const ReadRequest& request) const override {
    if (morsels_[morsel].live_rows == 0) return {};
    // A live row lies no earlier than the stored one of its number, and at most this much later.
    const size_t deleted = stored_rows(morsel) - morsels_[morsel].live_rows;
    ReadRequest stored = request;
    stored.end_row =
        tests_.in_morsel ? SIZE_MAX : std::min(request.end_row, stored_rows(morsel)) + deleted;
    FileRanges all = file_->ranges_of(morsel, columns, stored);
    for (const auto& keys : tests_.tested) {
      std::vector<size_t> every(keys->schema().size());
      std::iota(every.begin(), every.end(), 0);
      const FileRanges own = keys->ranges_of(morsel, every, stored);
      if (!all.file) all.file = own.file;
      all.ranges.insert(all.ranges.end(), own.ranges.begin(), own.ranges.end());
    }
    return all;
  }

  std::unique_ptr<MorselReader> open_within(size_t morsel, std::span<const size_t> columns,
                                            const ReadRequest& request) const override {
    if (morsels_[morsel].live_rows == 0) return std::make_unique<NoRowsReader>();
    const size_t rows = stored_rows(morsel);
    Bitmap live;
    if (morsels_[morsel].live_rows < rows) live = tests_.in_file().slice(morsels_[morsel].start);
    if (tests_.in_morsel) live = intersect(live, tests_.in_morsel(morsel), rows);
    if (!live) return file_->open_within(morsel, columns, request);
    ReadRequest stored = request;
    stored.first_row = place_of_set_bit(live, rows, request.first_row);
    stored.end_row = place_of_set_bit(live, rows, request.end_row);
    if (stored.first_row == rows) return std::make_unique<NoRowsReader>();
    return std::make_unique<LiveRowsReader>(file_->open_within(morsel, columns, stored),
                                            live.slice(stored.first_row));
  }

  bool stores_fields_apart() const override { return file_->stores_fields_apart(); }
  std::optional<Part> find_field(const FieldPath& path) const override {
    return file_->find_field(path);
  }

 private:
  struct Morsel {
    size_t start;      // Among the file's stored rows.
    size_t live_rows;  // Before deletes by value.
  };

  size_t stored_rows(size_t morsel) const { return file_->morsel_rows(morsel).value(); }

  std::shared_ptr<const FileDataset> file_;
  RowTests tests_;
  std::vector<Morsel> morsels_;
  size_t rows_ = 0;
};

}  // namespace

std::shared_ptr<const FileDataset> live_rows_of(std::shared_ptr<const FileDataset> file,
                                                RowTests tests) {
  return std::make_shared<LiveRows>(std::move(file), std::move(tests));
}

}  // namespace frazil::lake

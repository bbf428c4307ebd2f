#include "frazil/plan/file_dataset.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/memory/allocator.h"

namespace frazil {
namespace {

// Below this, a reader would have to decode a few columns at a time even in an ordinary file.
constexpr size_t kLeastHeldBytes = size_t{4} << 20;
// A reader that cannot hold all its columns anyway gains little from more than this.
constexpr size_t kHeldBytesInTurns = size_t{16} << 20;
constexpr size_t kLargestWindow = size_t{32} << 20;
constexpr size_t kPlannedBytesPerColumn = 2000;
constexpr size_t kLargestFixedRow = size_t{1} << 40;

// A reader that holds its morsel's bytes, which were asked for all at once.
class FetchedReader final : public MorselReader {
 public:
  FetchedReader(std::unique_ptr<MorselReader> reader, FetchedRanges held)
      : reader_(std::move(reader)), held_(std::move(held)) {}

  size_t advance(size_t max_rows) override { return reader_->advance(max_rows); }
  Column read(size_t column, const Indices* rows) override { return reader_->read(column, rows); }

 private:
  std::unique_ptr<MorselReader> reader_;
  FetchedRanges held_;
};

}  // namespace

std::unique_ptr<MorselReader> FileDataset::open(size_t morsel,
                                                std::span<const size_t> columns) const {
  const ReadRequest request = scan_budget(0).each;
  auto reader = open_within(morsel, columns, request);
  if (!is_remote()) return reader;
  auto [file, ranges] = ranges_of(morsel, columns, {.held_bytes = kLeastHeldBytes});
  ranges = merge_neighbours(std::move(ranges));
  if (!file || total_size(ranges) > request.held_bytes) return reader;
  return std::make_unique<FetchedReader>(std::move(reader), file->fetch(ranges, nullptr));
}

size_t FileDataset::least_rows() const {
  size_t rows = 0;
  for (size_t morsel = 0; morsel < morsel_count(); ++morsel)
    rows += morsel_rows(morsel).value_or(0);
  return rows;
}

ScanBudget scan_budget(size_t held_bytes) {
  const size_t threads = settings().threads;
  if (settings().force_spill) return {threads, {worker_share(), worker_share()}};
  const MemoryUse use = tightest_memory_use();
  const size_t available = std::max(use.free(), use.limit / 8);
  const size_t all_held = available / 5 * 2;
  const size_t wanted =
      held_bytes > all_held ? kHeldBytesInTurns : std::max(held_bytes, kLeastHeldBytes);
  const size_t workers = std::clamp<size_t>(all_held / wanted, 1, threads);
  // The operators after the scan make several copies of a window.
  const size_t window = std::clamp<size_t>(available / 12 / workers, 1, kLargestWindow);
  return {workers, {window, all_held / workers}};
}

size_t fixed_row_bytes(const DataType& type) {
  switch (type.storage()) {
    case Storage::List: return sizeof(int64_t);
    case Storage::Array: {
      const uint128_t bytes = uint128_t{type.array_size()} * fixed_row_bytes(type.inner());
      return static_cast<size_t>(std::clamp<uint128_t>(bytes, 1, kLargestFixedRow));
    }
    case Storage::Struct: {
      size_t bytes = 1;
      for (const Field& field : type.fields()) bytes += fixed_row_bytes(field.type);
      return bytes;
    }
    default: return std::max<size_t>(type.width(), 1);
  }
}

void check_column_count(size_t columns, std::string_view path) {
  const auto file = [&] { return path.empty() ? std::string("it") : fmt::format("'{}'", path); };
  if (columns > kMaxFileColumns) {
    fail<ComputeError>("{} has more columns than the limit of {}", file(), kMaxFileColumns);
  }
  const size_t limit = settings().memory_limit;
  if (columns * kPlannedBytesPerColumn > std::max(limit, kLeastHeldBytes)) {
    fail<MemoryLimitError>(
        "{} has {} columns, whose names and types alone take about {} MB in a query; raise the "
        "memory limit of {} MB",
        file(), columns, columns * kPlannedBytesPerColumn / 1'000'000, limit / 1'000'000);
  }
}

}  // namespace frazil

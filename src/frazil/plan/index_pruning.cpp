#include "frazil/plan/index_pruning.h"

#include <array>
#include <map>
#include <set>

#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

constexpr size_t kTrialGroups = 3;
// The other groups are tried if the trial skipped at least one row in this many.
constexpr size_t kWorthwhilePart = 4;
constexpr size_t kMostGroupsFetched = 128;
// Of the memory limit. A group's Bloom filters seldom take a quarter of this.
constexpr size_t kMemoryForEachGroup = size_t{8} << 20;

struct IndexedPieces {
  GroupIndexes indexes;
  std::span<ScanPiece> pieces;
};

class IndexPruner {
 public:
  IndexPruner(const Scan& scan, const FileDataset& dataset,
              std::span<const ReadyFilter> key_filters)
      : scan_(scan), dataset_(dataset), key_filters_(key_filters) {}

  // A piece that is left with no rows is to be dropped.
  void prune(const IndexedPieces& group) const {
    check_stop();
    std::set<size_t> asked;
    const auto note = [&](size_t column) {
      asked.insert(column);
      return std::optional<MorselBounds>();
    };
    if (const Bitmap whole = test({1, note, group.indexes.may_hold}); whole && !whole[0]) {
      for (ScanPiece& piece : group.pieces) piece.end_row = 0;
      return;
    }
    std::map<size_t, PageBounds> pages;
    std::set<size_t> cuts;
    for (const size_t column : asked) {
      if (std::optional<PageBounds> found = group.indexes.pages(column)) {
        cuts.insert(found->first_rows.begin(), found->first_rows.end());
        pages.emplace(column, std::move(*found));
      }
    }
    if (cuts.size() < 2) return;
    // Columns end their pages at different rows. A zone lies within one page of each.
    const std::vector<size_t> zones(cuts.begin(), cuts.end());
    const auto bounds = [&](size_t column) {
      const auto found = pages.find(column);
      return found != pages.end() ? std::optional(by_zone(found->second, zones)) : std::nullopt;
    };
    if (const Bitmap possible = test({zones.size(), bounds})) trim(group, zones, possible);
  }

  // Asks for the indexes of remote groups all at once, where prune() would wait for each in turn.
  FetchedRanges fetch(std::span<const IndexedPieces> groups) const {
    if (groups.empty() || !dataset_.is_remote()) return {};
    GroupIndexes::Columns bounded;
    GroupIndexes::Columns sought;
    GroupIndexes::Columns read;
    test({1,
          [&](size_t column) {
            bounded.push_back(column);
            return std::optional<MorselBounds>();
          },
          [&](size_t column, const Column& /*values*/) {
            sought.push_back(column);
            return true;
          }});
    for (const Scan::Read& column : scan_.columns) read.push_back(column.source);
    // A scan's readers need the lists of pages again, but no Bloom filter.
    std::map<std::shared_ptr<const Fetchable>, std::array<std::vector<ByteRange>, 2>> by_file;
    for (const IndexedPieces& group : groups) {
      if (!group.indexes.ranges) continue;
      for (const bool is_kept : {false, true}) {
        const FileRanges found = is_kept ? group.indexes.ranges(bounded, {}, read)
                                         : group.indexes.ranges({}, sought, {});
        if (found.file)
          std::ranges::copy(found.ranges, std::back_inserter(by_file[found.file][is_kept ? 1 : 0]));
      }
    }
    FetchedRanges held;
    for (const auto& [file, ranges] : by_file) {
      std::ranges::copy(file->fetch_to_keep(merge_neighbours(ranges[1])), std::back_inserter(held));
      std::ranges::copy(file->fetch(merge_ranges(ranges[0], 0), nullptr), std::back_inserter(held));
    }
    return held;
  }

  size_t rows_in(const IndexedPieces& group) const {
    size_t rows = 0;
    for (const ScanPiece& piece : group.pieces) {
      rows += std::min(piece.end_row, rows_of(piece.morsel)) - piece.first_row;
    }
    return rows;
  }

 private:
  Bitmap test(const RunFacts& facts) const {
    return possible_runs(scan_, dataset_.schema(), facts, key_filters_);
  }

  size_t rows_of(size_t morsel) const { return dataset_.morsel_rows(morsel).value_or(0); }

  static MorselBounds by_zone(const PageBounds& pages, std::span<const size_t> zones) {
    Vector<uint32_t> numbers;
    for (const size_t row : zones) {
      numbers.push_back(static_cast<uint32_t>(std::ranges::upper_bound(pages.first_rows, row) -
                                              pages.first_rows.begin() - 1));
    }
    const Indices rows = std::move(numbers);
    return {gather(pages.bounds.lower, rows), gather(pages.bounds.upper, rows),
            gather(pages.bounds.null_count, rows)};
  }

  void trim(const IndexedPieces& group, std::span<const size_t> zones,
            const Bitmap& possible) const {
    size_t morsel = group.indexes.first_morsel;
    size_t start = 0;
    for (ScanPiece& piece : group.pieces) {
      for (; morsel < piece.morsel; ++morsel) start += rows_of(morsel);
      const size_t end = start + rows_of(morsel);
      size_t first_zone = std::ranges::upper_bound(zones, start) - zones.begin() - 1;
      size_t end_zone = std::ranges::lower_bound(zones, end) - zones.begin();
      while (first_zone < end_zone && !possible[first_zone]) ++first_zone;
      while (first_zone < end_zone && !possible[end_zone - 1]) --end_zone;
      if (first_zone == end_zone) {
        piece.end_row = 0;
        continue;
      }
      piece.first_row = std::max(zones[first_zone], start) - start;
      if (end_zone < zones.size() && zones[end_zone] < end) piece.end_row = zones[end_zone] - start;
    }
  }

  const Scan& scan_;
  const FileDataset& dataset_;
  std::span<const ReadyFilter> key_filters_;
};

std::vector<IndexedPieces> indexed_groups(const FileDataset& dataset, std::span<ScanPiece> pieces) {
  std::vector<IndexedPieces> groups;
  for (size_t first = 0, end = 1; first < pieces.size(); first = end++) {
    std::optional<GroupIndexes> indexes = dataset.indexes_of(pieces[first].morsel);
    if (!indexes) continue;
    while (end < pieces.size() && pieces[end].morsel < indexes->end_morsel) ++end;
    groups.push_back({std::move(*indexes), pieces.subspan(first, end - first)});
  }
  return groups;
}

}  // namespace

void prune_by_indexes(const Scan& scan, const FileDataset& dataset,
                      std::span<const ReadyFilter> key_filters, std::vector<ScanPiece>& pieces) {
  if (scan.max_rows != SIZE_MAX || (scan.filters.empty() && key_filters.empty())) return;
  const IndexPruner pruner(scan, dataset, key_filters);
  std::vector<IndexedPieces> groups = indexed_groups(dataset, pieces);
  // The trial's groups are spread over the scan, and then moved to the front.
  const size_t tried = std::min(kTrialGroups, groups.size());
  size_t rows_before = 0;
  size_t rows_after = 0;
  for (size_t i = 0; i < tried; ++i) {
    std::swap(groups[i], groups[(2 * i + 1) * groups.size() / (2 * tried)]);
  }
  FetchedRanges held = pruner.fetch(std::span(groups).first(tried));
  for (size_t i = 0; i < tried; ++i) {
    rows_before += pruner.rows_in(groups[i]);
    pruner.prune(groups[i]);
    rows_after += pruner.rows_in(groups[i]);
  }
  if ((rows_before - rows_after) * kWorthwhilePart >= rows_before) {
    const size_t at_once = !dataset.is_remote()
                               ? groups.size()
                               : std::clamp<size_t>(settings().memory_limit / kMemoryForEachGroup,
                                                    1, kMostGroupsFetched);
    for (size_t first = tried; first < groups.size(); first += at_once) {
      const auto round = std::span(groups).subspan(first, std::min(at_once, groups.size() - first));
      held.clear();
      held = pruner.fetch(round);
      parallel_for(round.size(), [&](size_t i) { pruner.prune(round[i]); });
    }
  }
  std::erase_if(pieces, [](const ScanPiece& piece) { return piece.end_row == 0; });
}

}  // namespace frazil

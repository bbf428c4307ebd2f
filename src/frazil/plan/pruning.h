// Skipping the morsels whose bounds show that no row can pass a scan's filters. It only skips: the
// filters still run on the rest.
#pragma once

#include "frazil/plan/plan.h"

namespace frazil {

// A scan's runtime filter whose keys are known.
struct ReadyFilter {
  ColumnId column;
  std::shared_ptr<const IntegerSet> keys;
  bool keeps_groups_whole;
};

std::vector<ReadyFilter> ready_filters(const Scan& scan, const RuntimeFilters& filters);

// What is known of some runs of a scan's rows, such as morsels or pages, by the dataset's columns.
struct RunFacts {
  size_t count;
  std::function<std::optional<MorselBounds>(size_t column)> bounds;
  // If set: false only if no run has any of the values.
  std::function<bool(size_t column, const Column& values)> may_hold = {};
};

// A bit for each run that may hold a passing row, or nothing if all may.
Bitmap possible_runs(const Scan& scan, const Schema& schema, const RunFacts& facts,
                     std::span<const ReadyFilter> key_filters);

// Ascending.
std::vector<size_t> surviving_morsels(const Scan& scan, const Dataset& dataset,
                                      std::span<const ReadyFilter> key_filters = {});

struct ScanPiece {
  size_t morsel;
  size_t first_row = 0;
  size_t end_row = SIZE_MAX;
};

// What the scan reads: those morsels, or the ones that its slice reaches, within its share.
std::vector<ScanPiece> scan_pieces(const Scan& scan, const Dataset& dataset,
                                   std::span<const ReadyFilter> key_filters = {});

}  // namespace frazil

#include "frazil/optimizer/sampling.h"

#include "frazil/algorithm/grouper.h"
#include "frazil/algorithm/integer_set.h"
#include "frazil/algorithm/key_words.h"
#include "frazil/algorithm/partition.h"
#include "frazil/column/categories.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/expr/overflow.h"
#include "frazil/plan/file_dataset.h"
#include "frazil/plan/pruning.h"

namespace frazil {
namespace {

constexpr size_t kSampleRows = 2048;
// Reading a file anywhere costs a whole page, so only tables are sampled in several places.
constexpr size_t kSampledPlaces = 4;
constexpr size_t kWindowRows = 16384;
constexpr size_t kRangeSampleRows = 64;
constexpr size_t kRangeSampleBatches = 4;

bool has_range(const DataType& type) {
  return IntegerSet::supports(type) && type.id() != TypeId::Categorical;
}

using VisitWindow = std::function<void(MorselReader&, size_t)>;

// A table's morsels depend on the threads, and a plan must not. So its samples go by rows. This
// visits the windows of a range that starts at a whole batch.
void for_each_window(const Dataset& table, size_t first, size_t end,
                     std::span<const size_t> columns, const VisitWindow& visit) {
  for (size_t morsel = 0, row = 0; morsel < table.morsel_count() && row < end; ++morsel) {
    const size_t next = row + table.morsel_rows(morsel).value_or(0);
    const auto reader = next > first ? table.open(morsel, columns) : nullptr;
    while (reader && row < std::min(next, end)) {
      const size_t to_batch_end = settings().batch_rows - row % settings().batch_rows;
      const size_t rows =
          reader->advance(row < first ? first - row : std::min(end - row, to_batch_end));
      if (rows == 0) break;
      if (row >= first) visit(*reader, rows);
      row += rows;
    }
    row = next;
  }
}

size_t batch_start(size_t row) { return row - row % settings().batch_rows; }

// Calls `visit` with a reader that stands at each part of a sample, and that part's rows.
void for_each_part(const Dataset& dataset, std::span<const size_t> morsels,
                   std::span<const size_t> columns, const VisitWindow& visit) {
  if (morsels.empty()) return;
  if (!dataset.is_in_memory()) {
    const auto reader = dataset.open(morsels[morsels.size() / 2], columns);
    if (const size_t rows = reader->advance(kSampleRows)) visit(*reader, rows);
    return;
  }
  const size_t rows = dataset.estimated_rows();
  const size_t places = std::min(kSampledPlaces, divide_up(rows, settings().batch_rows));
  for (size_t place = 0; place < places; ++place) {
    const size_t first = batch_start((2 * place + 1) * rows / (2 * places));
    for_each_window(dataset, first, first + kSampleRows / places, columns, visit);
  }
}

// Asks at once for what reading these morsels of remote files in turn would wait for, one by one.
FetchedRanges fetch_all(const Dataset& dataset, std::span<const size_t> morsels,
                        std::span<const size_t> columns) {
  const auto* files = dynamic_cast<const FileDataset*>(&dataset);
  if (files == nullptr || !files->is_remote()) return {};
  const size_t most_bytes = worker_share();
  FetchedRanges held;
  size_t bytes = 0;
  for (const size_t morsel : morsels) {
    auto [file, ranges] = files->ranges_of(morsel, columns, {.held_bytes = most_bytes});
    ranges = merge_neighbours(std::move(ranges));
    if ((bytes += total_size(ranges)) > most_bytes) break;
    if (file) std::ranges::move(file->fetch_to_keep(ranges), std::back_inserter(held));
  }
  return held;
}

void add_values(DistinctSketch& sketch, const Column& values) {
  const Column stable = values.type().has_categories() ? decode_categories(values) : values;
  sketch.add(hash_rows({&stable, 1}, stable.size(), 0));
}

}  // namespace

void ValueRange::add(const Column& values) {
  Vector<uint64_t> scratch;
  const uint64_t* words = key_words(values, 0, scratch);
  const Bitmap validity = values.row_validity();
  for (size_t row = 0; row < values.size(); ++row) {
    if (validity && !validity[row]) continue;
    low = std::min(low, static_cast<double>(static_cast<int64_t>(words[row])));
    high = std::max(high, static_cast<double>(static_cast<int64_t>(words[row])));
  }
}

bool can_sample(const Dataset& dataset) {
  return dataset.morsel_count() > 0 && dataset.morsel_rows(0).has_value();
}

std::vector<BoundPtr> sampled_filters(const Scan& scan) {
  std::vector<BoundPtr> filters;
  if (scan.filters.empty() || !scan.dataset || !can_sample(*scan.dataset)) return filters;
  const ColumnMap positions = scan.sources();
  for (const BoundPtr& filter : scan.filters) {
    if (!filter->has_callback && can_only_overflow(filter))
      filters.push_back(rename_columns(letting_overflow_pass(filter), positions));
  }
  return filters;
}

FilteredScan try_filters(const Node& node, size_t affordable_rows) {
  const Scan& scan = *node.as<Scan>();
  const Dataset& dataset = *scan.dataset;
  const std::vector<BoundPtr> filters = sampled_filters(scan);
  const std::vector<ColumnId> tested = columns_of(filters);
  const std::vector<size_t> morsels = surviving_morsels(scan, dataset);
  size_t candidates = 0;
  for (const size_t morsel : morsels) candidates += dataset.morsel_rows(morsel).value_or(0);

  FilteredScan result{0};
  std::vector<size_t> columns(tested.begin(), tested.end());
  for (const Scan::Read& read : scan.columns) {
    if (candidates > affordable_rows || !has_range(dataset.schema()[read.source].type)) continue;
    result.ranges[read.source] = {};
    if (std::ranges::count(columns, read.source) == 0) columns.push_back(read.source);
  }
  Evaluator evaluator(tested, filters);
  double seen = 0;
  const auto test = [&](MorselReader& reader, size_t rows) {
    Batch input{rows, {}};
    for (const ColumnId column : tested) input.columns.push_back(reader.read(column, nullptr));
    Bitmap all;
    for (const Column& passed : evaluator.run(input).columns) {
      const Column mask = flatten(passed);
      all = intersect(all, intersect(mask.bits(), mask.validity(), rows), rows);
    }
    const Indices survivors = Indices::of_set_bits(all, rows);
    seen += static_cast<double>(rows);
    result.rows += static_cast<double>(survivors.size());
    for (size_t i = 0; i < columns.size() && !survivors.empty(); ++i) {
      const auto range = result.ranges.find(columns[i]);
      if (range == result.ranges.end()) continue;
      range->second.add(i < tested.size() ? take(input.columns[i], survivors)
                                          : reader.read(columns[i], &survivors));
    }
  };
  if (candidates > affordable_rows) {
    for_each_part(dataset, morsels, columns, test);
    result.rows = (result.rows + 0.5) / (seen + 1) * static_cast<double>(candidates);
    return result;
  }
  const FetchedRanges held = fetch_all(dataset, morsels, columns);
  for (const size_t morsel : morsels) {
    const auto reader = dataset.open(morsel, columns);
    while (const size_t rows = reader->advance(kWindowRows)) test(*reader, rows);
  }
  return result;
}

ValueRange range_of(const Dataset& dataset, size_t column) {
  ValueRange range;
  if (!has_range(dataset.schema()[column].type)) return range;
  if (const auto bounds = dataset.bounds(column)) {
    range.add(bounds->lower);
    range.add(bounds->upper);
  } else if (can_sample(dataset)) {
    // Both ends of the rows, and of each window, since keys are often sorted.
    const auto add_ends = [&](MorselReader& reader, size_t rows) {
      const Column window = reader.read(column, nullptr);
      const size_t count = std::min(rows, kRangeSampleRows);
      range.add(window.slice(0, count));
      range.add(window.slice(rows - count, count));
    };
    if (dataset.is_in_memory()) {
      const size_t rows = dataset.estimated_rows();
      const size_t end = std::min(rows, kRangeSampleBatches * settings().batch_rows);
      for_each_window(dataset, 0, end, {&column, 1}, add_ends);
      for_each_window(dataset, std::max(end, batch_start(rows - end)), rows, {&column, 1},
                      add_ends);
      return range;
    }
    for (const size_t morsel : {size_t{0}, dataset.morsel_count() - 1}) {
      const auto reader = dataset.open(morsel, {&column, 1});
      while (const size_t rows = reader->advance(kWindowRows)) add_ends(*reader, rows);
    }
  }
  return range;
}

// A run of equal neighbours counts as one draw, since a sample of consecutive rows would otherwise
// take a sorted or clustered column for one of few values. Chao's estimator then infers the values
// that were not drawn from those that were drawn once and twice.
DistinctValues estimate_distinct(const Dataset& dataset, size_t column, size_t affordable_rows) {
  const auto total = static_cast<double>(dataset.estimated_rows());
  if (!can_sample(dataset) || dataset.schema()[column].type.is_nested()) return {total};
  const auto sketch = std::make_shared<DistinctSketch>();
  if (dataset.estimated_rows() <= affordable_rows) {
    const FetchedRanges held = fetch_all(dataset, surviving_morsels({}, dataset), {&column, 1});
    for (size_t morsel = 0; morsel < dataset.morsel_count(); ++morsel) {
      const auto reader = dataset.open(morsel, {&column, 1});
      while (reader->advance(kWindowRows) > 0) add_values(*sketch, reader->read(column, nullptr));
    }
    return {std::min(total, static_cast<double>(sketch->estimate())), sketch};
  }
  Grouper grouper(std::array{dataset.schema()[column].type});
  std::vector<size_t> draws;
  double rows_seen = 0;
  double runs = 0;
  const std::vector<size_t> morsels = surviving_morsels({}, dataset);
  for_each_part(dataset, morsels, {&column, 1}, [&](MorselReader& reader, size_t rows) {
    Vector<uint32_t> ids(rows);
    grouper.insert(std::array{reader.read(column, nullptr)}, rows, ids.data());
    draws.resize(grouper.size());
    for (size_t row = 0; row < rows; ++row) {
      if (row > 0 && ids[row] == ids[row - 1]) continue;
      ++draws[ids[row]];
      ++runs;
    }
    rows_seen += static_cast<double>(rows);
  });
  const auto seen = static_cast<double>(draws.size());
  const auto once = static_cast<double>(std::ranges::count(draws, 1));
  if (rows_seen >= total || seen <= 1 || once == 0) {
    add_values(*sketch, grouper.finish()[0]);
    return {std::max(1.0, seen), sketch};
  }
  const auto twice = static_cast<double>(std::ranges::count(draws, 2));
  const double all_runs = total * runs / rows_seen;
  return {seen == runs ? all_runs
                       : std::min(all_runs, seen + once * (once - 1) / (2 * (twice + 1)))};
}

}  // namespace frazil

#include "frazil/operator/window/long_columns.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/column/builder.h"
#include "frazil/column/expanded_bytes.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/expr/bounded_evaluator.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/segments.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// A whole column is loaded, keyed and gathered.
constexpr size_t kWholeCopies = 3;
// Up to this many may be held beside their copy.
constexpr size_t kJoinedBatches = 2;
constexpr size_t kSeriesForEachThread = 4;
// Smaller batches are not worth a note each.
constexpr size_t kSmallestKeptBatch = size_t{64} << 10;

size_t piece_bytes() { return std::max<size_t>(1, worker_share() / 2); }

bool has_uneven_rows(const DataType& type) { return type.storage() >= Storage::View; }

[[noreturn]] void refuse_lengths(size_t own, size_t wanted) {
  fail<ShapeError>("cannot combine a column of length {} with one of length {}", own, wanted);
}

}  // namespace

Pieces even_pieces(size_t rows, size_t row_bytes, size_t max_rows) {
  const size_t step =
      std::clamp<size_t>(piece_bytes() / std::max<size_t>(row_bytes, 1), 1, max_rows);
  Pieces pieces{0};
  do pieces.push_back(std::min(rows, pieces.back() + step));
  while (pieces.back() < rows);
  return pieces;
}

void for_each_piece(const Pieces& pieces,
                    const std::function<void(size_t first, size_t count)>& visit) {
  parallel_for(pieces.size() - 1, [&](size_t i) { visit(pieces[i], pieces[i + 1] - pieces[i]); });
}

void for_each_series(const Pieces& pieces,
                     const std::function<void(std::span<const size_t>)>& visit) {
  const size_t count = pieces.size() - 1;
  const size_t series = std::min(count, settings().threads * kSeriesForEachThread);
  parallel_for(series, [&](size_t i) {
    const size_t first = i * count / series;
    visit(std::span(pieces).subspan(first, (i + 1) * count / series - first + 1));
  });
}

LongColumns::LongColumns(const BatchStore& rows, std::span<const ColumnId> ids, Sharing sharing)
    : rows_(rows.rows()), sharing_(sharing) {
  for (size_t i = 0; i < ids.size(); ++i) places_[ids[i]] = {rows.types()[i], rows_, 0, &rows, i};
}

size_t LongColumns::length(const BoundPtr& value) const {
  measured_.push_back(value);
  return fold_tree<size_t>(
      value, bound_arguments,
      [&](const BoundPtr& node, const std::vector<size_t>& lengths) -> size_t {
        if (node->is_column()) return places_.at(node->column).rows;
        const auto other = std::ranges::find_if(lengths, [](size_t rows) { return rows != 1; });
        return other == lengths.end() ? 1 : *other;
      },
      lengths_);
}

size_t LongColumns::length(Values values) const {
  for (const BoundPtr& value : values) {
    if (const size_t rows = length(value); rows != 1) return rows;
  }
  return 1;
}

size_t LongColumns::bytes(Values values) const {
  size_t total = 0;
  for (const ColumnId id : columns_of(values)) {
    const Place& place = places_.at(id);
    if (!has_uneven_rows(place.type) || place.rows == 0) {
      total +=
          place.rows * std::max<size_t>(has_uneven_rows(place.type) ? 0 : place.type.width(), 1);
    } else if (place.store == nullptr) {
      total += expanded_bytes(place.values.slice(place.first, place.rows), piece_bytes());
    } else {
      // A store knows only the bytes of all its columns together.
      const size_t last = place.store->index_of_row(place.first + place.rows - 1);
      for (size_t i = place.store->index_of_row(place.first); i <= last; ++i)
        total += place.store->bytes_of(i);
    }
  }
  return total;
}

size_t LongColumns::row_bytes(Values values) const {
  return divide_up(bytes(values), std::max<size_t>(length(values), 1));
}

bool LongColumns::may_load(Values values, size_t working_row_bytes) const {
  size_t longest = 0;
  for (const ColumnId id : columns_of(values)) longest = std::max(longest, places_.at(id).rows);
  if (longest <= 1) return true;
  const size_t working = bytes(values) * kWholeCopies + longest * working_row_bytes;
  return longest <= kMaxColumnRows &&
         fits_in_memory(sharing_ == Sharing::Alone ? working : working * settings().threads);
}

BoundPtr LongColumns::settled(const BoundPtr& value) const {
  if (value->is_literal() || length(value) != 1) return value;
  return bound_literal(Scalar::at(read({&value, 1}, 0, 1).columns[0], 0));
}

BoundPtr LongColumns::aligned_to(const BoundPtr& value, size_t rows) const {
  const size_t own = length(value);
  if (own != rows && own != 1) refuse_lengths(own, rows);
  return value->length == ResultLength::One ? value : settled(value);
}

std::vector<BoundPtr> LongColumns::aligned(Values values) const {
  const size_t rows = length(values);
  std::vector<BoundPtr> all;
  for (const BoundPtr& value : values) all.push_back(aligned_to(value, rows));
  return all;
}

std::vector<Segmented> LongColumns::outlines(Values values) const {
  std::vector<Segmented> all;
  for (const BoundPtr& value : values) {
    const size_t rows = length(value);
    check_row_count(rows);
    all.push_back(as_one_segment(rows <= 1
                                     ? flatten(read({&value, 1}, 0, rows).columns[0])
                                     : Column::constant(Column::nulls(value->type, 1), rows)));
  }
  return all;
}

const LongColumns::Place* LongColumns::widest(std::span<const ColumnId> ids) const {
  const Place* found = nullptr;
  const auto width = [](const Place& place) {
    return place.store->byte_size() / place.store->rows();
  };
  for (const ColumnId id : ids) {
    const Place& place = places_.at(id);
    if (place.store == nullptr || place.rows == 0) continue;
    if (found == nullptr || width(place) > width(*found)) found = &place;
  }
  return found;
}

// A spilled batch is read whole, so pieces follow the batches of one store. Those of the others
// matter only where their bytes add up to a piece.
Pieces LongColumns::cut(Values values) const {
  const size_t rows = length(values);
  const std::vector<ColumnId> ids = columns_of(values);
  const Place* leading = widest(ids);
  if (leading == nullptr) return even_pieces(rows, row_bytes(values), settings().batch_rows);
  std::vector<const Place*> followed{leading};
  for (const ColumnId id : ids) {
    const Place& place = places_.at(id);
    const auto is_alike = [&](const Place* other) {
      return other->store == place.store && other->first == place.first;
    };
    if (place.store != nullptr && has_uneven_rows(place.type) &&
        std::ranges::none_of(followed, is_alike)) {
      followed.push_back(&place);
    }
  }
  // A piece of several batches is a copy, so only short ones are joined.
  const size_t least_rows = divide_up(settings().batch_rows, 4);
  Pieces pieces{0, rows};
  for (const Place* place : followed) {
    const BatchStore& store = *place->store;
    for (const size_t start : store.cut_into_runs(place == leading ? least_rows : SIZE_MAX,
                                                  piece_bytes() / followed.size())) {
      const size_t row = start < store.size() ? store.first_row_of(start) : 0;
      if (row > place->first && row < place->first + rows) pieces.push_back(row - place->first);
    }
  }
  std::ranges::sort(pieces);
  pieces.erase(std::unique(pieces.begin(), pieces.end()), pieces.end());
  return pieces;
}

Column LongColumns::load(const Place& place, size_t first, size_t count) const {
  first += place.first;
  if (count == 0) return Column::empty(place.type);
  if (place.values) return place.values.slice(first, count);
  if (place.store == nullptr)
    return Column::of_values(place.type, positions_from(first, count).buffer());
  const BatchStore& store = *place.store;
  const size_t end = first + count;
  auto read_next = [&, index = store.index_of_row(first)]() mutable {
    const size_t skipped = first - store.first_row_of(index);
    const size_t taken = std::min(store.rows_of(index) - skipped, end - first);
    first += taken;
    const Column whole = store.read(index++, {&place.position, 1}).columns[0];
    // A few rows must not keep all the batch's strings alive.
    return has_uneven_rows(place.type) && taken < whole.size() / 4
               ? compact(take(whole, Indices::range(skipped, taken)))
               : whole.slice(skipped, taken);
  };
  Column batch = read_next();
  if (first == end) return batch;
  // Batches that are still slices of one column then need no copy.
  if (count <= kJoinedBatches * settings().batch_rows && !has_uneven_rows(place.type)) {
    std::vector pieces{std::move(batch)};
    while (first < end) pieces.push_back(read_next());
    return concat_columns(place.type, pieces);
  }
  ColumnBuilder all(place.type, count);
  all.append_column(std::exchange(batch, {}));
  while (first < end) {
    check_stop();
    all.append_column(read_next());
  }
  return all.finish();
}

Batch LongColumns::read(Values values, size_t first, size_t count) const {
  const std::vector<ColumnId> ids = columns_of(values);
  Batch input{count, {}};
  for (const ColumnId id : ids) input.columns.push_back(load(places_.at(id), first, count));
  if (values.size() == 1 && values[0]->is_column()) return input;
  return BoundedEvaluator(ids, values).run(input);
}

void LongColumns::for_each_batch(Values values, size_t first, size_t count,
                                 const std::function<void(Batch)>& visit) const {
  const std::vector<ColumnId> ids = columns_of(values);
  const Place* leading = widest(ids);
  BoundedEvaluator evaluator(ids, values);
  for (const size_t end = first + count; first < end;) {
    size_t stop = end;
    if (leading != nullptr) {
      const BatchStore& store = *leading->store;
      const size_t index = store.index_of_row(leading->first + first);
      stop = std::min(end, store.first_row_of(index) + store.rows_of(index) - leading->first);
    }
    Batch input{stop - first, {}};
    for (const ColumnId id : ids) input.columns.push_back(load(places_.at(id), first, input.rows));
    visit(evaluator.run(input));
    first = stop;
  }
}

Segmented LongColumns::evaluate(const BoundPtr& value, size_t first, size_t count) const {
  check_row_count(count);
  ColumnsById columns;
  for (const ColumnId id : columns_of(value)) columns[id] = load(places_.at(id), first, count);
  return evaluate_segments({&value, 1}, columns, single_segment(count))[0];
}

BoundPtr LongColumns::add(Place place) {
  // A plan numbers its columns from zero.
  const auto id = static_cast<ColumnId>(UINT32_MAX - 1 - places_.size());
  return bound_column(id, {"", (places_[id] = std::move(place)).type});
}

BoundPtr LongColumns::counting(int64_t first, size_t rows, const DataType& type) {
  return add({type, rows, static_cast<size_t>(first)});
}

BoundPtr LongColumns::repeated(const BoundPtr& scalar, size_t rows) {
  const Column value = read({&scalar, 1}, 0, 1).columns[0];
  return add(
      {.type = scalar->type, .rows = rows, .values = Column::constant(flatten(value), rows)});
}

BoundPtr LongColumns::sliced(const BoundPtr& value, size_t first, size_t count) {
  if (value->length == ResultLength::One) return repeated(value, count);
  ColumnMap slices;
  for (const ColumnId id : columns_of(value)) {
    Place place = places_.at(id);
    place.first += first;
    place.rows = count;
    slices[id] = add(std::move(place))->column;
  }
  return rename_columns(value, slices);
}

std::vector<BoundPtr> LongColumns::keep_all(std::vector<DataType> types,
                                            const std::function<void(const AddAll&)>& fill) {
  BatchStore& store = kept_.emplace_back(std::move(types));
  const size_t batch_bytes = std::max(kSmallestKeptBatch, buffer_share());
  fill([&](size_t place, const Batch& rows) {
    for_each_slice(rows, batch_bytes, [&](const Batch& slice) {
      check_stop();
      store.append_in_batches(slice, place);
    });
  });
  store.seal();
  std::vector<BoundPtr> columns;
  for (const DataType& type : store.types())
    columns.push_back(add({type, store.rows(), 0, &store, columns.size()}));
  return columns;
}

BoundPtr LongColumns::keep(const DataType& type, const std::function<void(const Add&)>& fill) {
  return keep_all({type}, [&](const AddAll& add_all) {
    fill([&](size_t place, const Column& values) { add_all(place, {values.size(), {values}}); });
  })[0];
}

BoundPtr LongColumns::keep(const Column& values) {
  if (values.size() == 1) return bound_literal(Scalar::at(values, 0));
  if (should_spill()) return keep(values.type(), [&](const Add& add_rows) { add_rows(0, values); });
  return add({.type = values.type(), .rows = values.size(), .values = values});
}

}  // namespace frazil

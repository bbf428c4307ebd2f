#include "frazil/operator/stored_rows.h"

#include <atomic>
#include "frazil/algorithm/grouper.h"
#include "frazil/column/gather.h"
#include "frazil/column/parallel_copy.h"
#include "frazil/context/query_context.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// Below this many values, starting threads costs more than they save.
constexpr size_t kParallelValues = size_t{1} << 16;

// A column's headers outweigh its values in a batch shorter than this.
constexpr size_t kShortRows = 128;
constexpr size_t kMostShortColumns = 1024;

// Short batches are joined as they come, since the headers of all might not fit.
std::vector<Batch> take_batches(BatchStore& store, size_t first, size_t end) {
  std::vector<Batch> batches;
  size_t short_count = 0;
  for (size_t i = first; i < end; ++i) {
    batches.push_back(store.take(i));
    short_count = batches.back().rows < kShortRows ? short_count + 1 : 0;
    if (short_count < 2 || short_count * store.types().size() < kMostShortColumns) continue;
    Batch joined = concat_batches(store.types(), std::span(batches).last(short_count));
    batches.resize(batches.size() - short_count);
    short_count = joined.rows < kShortRows ? 1 : 0;
    batches.push_back(std::move(joined));
  }
  return batches;
}

}  // namespace

std::vector<DataType> types_at(const BatchStore& store, std::span<const size_t> columns) {
  std::vector<DataType> types;
  types.reserve(columns.size());
  for (const size_t column : columns) types.push_back(store.types()[column]);
  return types;
}

bool has_one_key(const BatchStore& store, std::span<const size_t> keys) {
  if (keys.empty()) return true;
  Grouper grouper(types_at(store, keys));
  for (size_t i = 0; i < store.size() && grouper.size() <= 1; ++i) {
    check_stop();
    const Batch batch = store.read(i, keys);
    grouper.insert(batch.columns, batch.rows, Vector<uint32_t>(batch.rows).data());
  }
  return grouper.size() <= 1;
}

Batch read_whole(const BatchStore& store, std::span<const size_t> columns) {
  std::vector<Batch> batches;
  for (size_t i = 0; i < store.size(); ++i) {
    check_stop();
    batches.push_back(store.read(i, columns));
  }
  return concat_batches(types_at(store, columns), batches);
}

Batch take_run(BatchStore& store, size_t first, size_t end) {
  return concat_batches(store.types(), take_batches(store, first, end));
}

Batch take_whole(BatchStore& store, bool in_parallel) {
  const size_t width = store.types().size();
  std::vector<Batch> batches = take_batches(store, 0, store.size());
  store.clear();
  if (!in_parallel || store.rows() * width < kParallelValues || store.rows() > kMaxColumnRows) {
    return concat_batches(store.types(), batches);
  }
  Batch whole{store.rows(), std::vector<Column>(width)};
  const auto join = [&](size_t column, auto* concat) {
    whole.columns[column] = concat(store.types()[column], take_pieces(batches, column));
  };
  // One long column at a time also keeps the peak low, as its pieces are then freed.
  const auto is_shared = [&](size_t column) {
    return store.rows() >= kParallelValues * 2 && store.types()[column].width() > 0;
  };
  for (size_t column = 0; column < width; ++column) {
    if (is_shared(column)) join(column, concat_in_parallel);
  }
  parallel_for(width, [&](size_t column) {
    if (!is_shared(column)) join(column, concat_columns);
  });
  return whole;
}

std::vector<Column> take_pieces(std::span<Batch> batches, size_t column) {
  std::vector<Column> pieces;
  pieces.reserve(batches.size());
  for (Batch& batch : batches) pieces.push_back(std::move(batch.columns[column]));
  return pieces;
}

bool is_in_order(const BatchStore& store, std::span<const size_t> columns,
                 std::span<const SortOrder> orders) {
  // Each task takes up where the one before ends, so that no batch's edge goes unchecked.
  const size_t tasks = std::min(store.size(), settings().threads);
  std::atomic<bool> holds{true};
  const auto check = [&](const Batch& keys) {
    if (!are_in_order(keys.columns, orders, keys.rows)) holds = false;
  };
  check(store.read(0, columns));
  parallel_for(holds ? tasks : 0, [&](size_t task) {
    const size_t first = std::max<size_t>(store.size() * task / tasks, 1);
    Batch before = store.read(first - 1, columns);
    for (size_t i = first; i < store.size() * (task + 1) / tasks && holds; ++i) {
      check_stop();
      Batch keys = store.read(i, columns);
      const std::array edge{before.slice(before.rows - 1, 1), keys.slice(0, 1)};
      check(concat_batches(types_of(keys.columns), edge));
      check(keys);
      before = std::move(keys);
    }
  });
  return holds;
}

}  // namespace frazil

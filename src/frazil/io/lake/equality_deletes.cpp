#include "frazil/io/lake/equality_deletes.h"

#include <numeric>

#include "frazil/algorithm/grouper.h"
#include "frazil/base/check.h"
#include "frazil/context/query_context.h"

namespace frazil::lake {
namespace {

constexpr size_t kKeysInWindow = 8192;

// Calls `visit(columns, rows)` for each window of a morsel.
template <typename Visit>
void for_each_window(const FileDataset& keys, size_t morsel, const Visit& visit) {
  std::vector<size_t> all(keys.schema().size());
  std::iota(all.begin(), all.end(), 0);
  const auto reader = keys.open(morsel, all);
  while (const size_t rows = reader->advance(kKeysInWindow)) {
    check_stop();
    std::vector<Column> columns;
    for (const size_t column : all) columns.push_back(reader->read(column, nullptr));
    visit(columns, rows);
  }
}

}  // namespace

struct EqualityDeletes::DeletedKeys {
  Grouper keys;
  Vector<int64_t> latest = {};  // For each key, the highest sequence number that deletes it.

  size_t byte_size() const { return keys.byte_size() + latest.capacity() * sizeof(int64_t); }
};

EqualityDeletes::DeletedKeys EqualityDeletes::load_keys() const {
  DeletedKeys deleted{Grouper(set_.keys->columns().dtypes())};
  Vector<uint32_t> ids(kKeysInWindow);
  for (size_t file = 0; file < set_.files.size(); ++file) {
    const auto insert = [&](const std::vector<Column>& columns, size_t rows) {
      deleted.keys.insert(columns, rows, ids.data());
      deleted.latest.resize(deleted.keys.size(), INT64_MIN);
      for (size_t row = 0; row < rows; ++row) {
        int64_t& latest = deleted.latest[ids[row]];
        latest = std::max(latest, set_.sequence_numbers[file]);
      }
    };
    const auto keys = mapper_.mapped(storage_.open_parquet(storage_.find(set_.files[file])));
    try {
      for (size_t morsel = 0; morsel < keys->morsel_count(); ++morsel)
        for_each_window(*keys, morsel, insert);
    } catch (const MemoryLimitError& error) {
      fail<MemoryLimitError>(
          "the keys of a partition's equality deletes, such as '{}', must fit in memory; compact "
          "the table, or raise the limit: {}",
          set_.files[file].path, error.what());
    }
  }
  return deleted;
}

Bitmap EqualityDeletes::live_rows(const FileDataset& keys, size_t morsel,
                                  int64_t sequence_number) const {
  const auto deleted = deleted_.get(recent_, [&] { return load_keys(); });
  Grouper::Lookup lookup;
  Vector<uint32_t> ids(kKeysInWindow);
  BitmapBuilder live;
  for_each_window(keys, morsel, [&](const std::vector<Column>& columns, size_t rows) {
    deleted->keys.find(columns, rows, ids.data(), lookup);
    const auto is_live = [&](size_t row) {
      return ids[row] == kNoId || deleted->latest[ids[row]] <= sequence_number;
    };
    live.append(Bitmap::from_test(rows, is_live), rows);
  });
  return live.finish();
}

}  // namespace frazil::lake

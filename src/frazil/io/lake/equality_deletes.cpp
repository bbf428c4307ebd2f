#include "frazil/io/lake/equality_deletes.h"

#include <numeric>

#include "frazil/algorithm/grouper.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/fs/opening.h"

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

const FileDatasets& EqualityDeletes::opened_files() const {
  const std::scoped_lock lock(mutex_);
  if (!opened_.empty()) return opened_;
  std::vector<ScanFile> found;
  for (const ListedFile& file : set_.files) found.push_back(storage_.find(file));
  FileDatasets opened(found.size());
  open_side_by_side(found,
                    [&](size_t i) { opened[i] = mapper_.mapped(storage_.open_parquet(found[i])); });
  return opened_ = std::move(opened);
}

// No keys, if they prove too large.
EqualityDeletes::DeletedKeys EqualityDeletes::load_keys() const {
  const std::vector<DataType> types = set_.keys->columns().dtypes();
  DeletedKeys deleted{Grouper(types)};
  Vector<uint32_t> ids(kKeysInWindow);
  for (size_t file = 0; file < set_.files.size(); ++file) {
    const auto insert = [&](const std::vector<Column>& columns, size_t rows) {
      // The table may double, and holds both sizes while it does.
      if (!fits_in_memory(2 * deleted.byte_size() + 1)) is_too_large_ = true;
      if (is_too_large_) return;
      deleted.keys.insert(columns, rows, ids.data());
      deleted.latest.resize(deleted.keys.size(), INT64_MIN);
      for (size_t row = 0; row < rows; ++row) {
        int64_t& latest = deleted.latest[ids[row]];
        latest = std::max(latest, set_.sequence_numbers[file]);
      }
    };
    const FileDataset& keys = *opened_files()[file];
    for (size_t morsel = 0; morsel < keys.morsel_count() && !is_too_large_; ++morsel)
      for_each_window(keys, morsel, insert);
  }
  return is_too_large_ ? DeletedKeys{Grouper(types)} : std::move(deleted);
}

Bitmap EqualityDeletes::live_rows(const FileDataset& keys, size_t morsel,
                                  int64_t sequence_number) const {
  const auto deleted = deleted_.get(recent_, [&] { return load_keys(); });
  if (is_too_large_) return live_by_own_keys(keys, morsel, sequence_number);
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

Bitmap EqualityDeletes::live_by_own_keys(const FileDataset& keys, size_t morsel,
                                         int64_t sequence_number) const {
  Grouper own(keys.schema().dtypes());
  Vector<uint32_t> own_ids;
  for_each_window(keys, morsel, [&](const std::vector<Column>& columns, size_t rows) {
    own.insert(columns, rows, own_ids.extend(rows));
  });
  Vector<bool> is_deleted(own.size(), false);
  Grouper::Lookup lookup;
  Vector<uint32_t> ids(kKeysInWindow);
  const auto mark = [&](const std::vector<Column>& columns, size_t rows) {
    own.find(columns, rows, ids.data(), lookup);
    for (size_t row = 0; row < rows; ++row) {
      if (ids[row] != kNoId) is_deleted[ids[row]] = true;
    }
  };
  for (size_t file = 0; file < set_.files.size(); ++file) {
    if (set_.sequence_numbers[file] <= sequence_number) continue;
    const FileDataset& deletes = *opened_files()[file];
    for (size_t part = 0; part < deletes.morsel_count(); ++part)
      for_each_window(deletes, part, mark);
  }
  return Bitmap::from_test(own_ids.size(), [&](size_t row) { return !is_deleted[own_ids[row]]; });
}

}  // namespace frazil::lake

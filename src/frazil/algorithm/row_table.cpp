#include "frazil/algorithm/row_table.h"

#include "frazil/algorithm/key_words.h"
#include "frazil/algorithm/partition.h"
#include "frazil/column/batch.h"
#include "frazil/column/gather.h"
#include "frazil/column/row_bytes.h"
#include "frazil/column/string_table.h"
#include "frazil/context/query_context.h"
#include "frazil/parallel/ranges.h"

namespace frazil {
namespace {

constexpr uint64_t kEmpty = UINT64_MAX;
constexpr size_t kPrefetchDistance = 16;
// Hashed at once, so that the hashes stay in cache.
constexpr size_t kBlockRows = 4096;

// Flat columns of strings or of bytes that are equal exactly when the keys are.
std::vector<Column> comparable(std::span<const Column> keys) {
  std::vector<Column> columns;
  for (const Column& key : keys) {
    if (key.type().is_null()) continue;
    if (key.type().is_nested()) {
      columns.push_back(encode_rows(key, RowBytes::Key));
    } else if (key.type().is_float() || key.type() == Boolean) {
      Vector<uint64_t> words;
      key_words(key, 0, words);
      columns.push_back(Column::of_values(UInt64, words.release(), key.row_validity()));
    } else {
      columns.push_back(flatten(key));
    }
  }
  return columns;
}

bool same_value(const Column& left, size_t i, const Column& right, size_t j) {
  const bool is_valid = !left.validity() || left.validity()[i];
  if (is_valid != (!right.validity() || right.validity()[j])) return false;
  if (!is_valid) return true;
  if (left.type().storage() == Storage::View) {
    const View& a = left.views()[i];
    const View& b = right.views()[j];
    return a.head() == b.head() &&
           (a.is_inline() ? a.tail() == b.tail() : left.string_at(i) == right.string_at(j));
  }
  const size_t width = left.type().width();
  if (width == sizeof(uint64_t)) return left.values<uint64_t>()[i] == right.values<uint64_t>()[j];
  if (width == sizeof(uint32_t)) return left.values<uint32_t>()[i] == right.values<uint32_t>()[j];
  return std::memcmp(left.buffer().data() + i * width, right.buffer().data() + j * width, width) ==
         0;
}

bool same_row(std::span<const Column> left, size_t i, std::span<const Column> right, size_t j) {
  for (size_t key = 0; key < left.size(); ++key) {
    if (!same_value(left[key], i, right[key], j)) return false;
  }
  return true;
}

bool has_tag(uint64_t slot, uint64_t hash) { return slot >> 32 == static_cast<uint32_t>(hash); }

}  // namespace

RowTable::RowTable(std::span<const Column> keys, size_t rows, uint32_t* representatives,
                   bool in_parallel)
    : keys_(comparable(keys)), slots_(2 * rows + 1) {
  const Batch all{rows, keys_};
  std::atomic<size_t> distinct{0};
  const auto add = [&](size_t /*range*/, size_t first, size_t end) {
    for (size_t row = first; row < end; row += kBlockRows) {
      check_stop();
      const size_t count = std::min(kBlockRows, end - row);
      distinct += insert(hash_rows(all.slice(row, count).columns, count, 0), row, representatives,
                         in_parallel);
    }
  };
  if (in_parallel) {
    Ranges(slots_.size()).for_each_row([slots = slots_.data()](size_t i) { slots[i] = kEmpty; });
    Ranges(rows).for_each(add);
  } else {
    std::ranges::fill(slots_, kEmpty);
    add(0, 0, rows);
  }
  key_count_ = distinct;
}

size_t RowTable::insert(std::span<const uint64_t> hashes, size_t first_row,
                        uint32_t* representatives, bool is_shared) {
  uint64_t* slots = slots_.data();
  size_t added = 0;
  for (size_t i = 0; i < hashes.size(); ++i) {
    if (i + kPrefetchDistance < hashes.size())
      __builtin_prefetch(slots + position_of(hashes[i + kPrefetchDistance]), 1);
    const size_t row = first_row + i;
    const uint64_t own = (hashes[i] << 32) | row;
    for (size_t position = position_of(hashes[i]);;
         position = position + 1 < slots_.size() ? position + 1 : 0) {
      const std::atomic_ref slot(slots[position]);
      uint64_t held = slot.load(std::memory_order_relaxed);
      if (held == kEmpty && !is_shared) slot.store(own, std::memory_order_relaxed);
      if (held == kEmpty &&
          (!is_shared || slot.compare_exchange_strong(held, own, std::memory_order_relaxed))) {
        representatives[row] = static_cast<uint32_t>(row);
        ++added;
        break;
      }
      if (has_tag(held, hashes[i]) && same_row(keys_, static_cast<uint32_t>(held), keys_, row)) {
        representatives[row] = static_cast<uint32_t>(held);
        break;
      }
    }
  }
  return added;
}

// Candidates are found by their tags first, so that the reads of their keys can be prefetched too.
void RowTable::find(std::span<const Column> keys, size_t rows, uint32_t* representatives) const {
  const std::vector<Column> wanted = comparable(keys);
  const Vector<uint64_t> hashes = hash_rows(wanted, rows, 0);
  const uint64_t* slots = slots_.data();
  const auto search = [&](size_t row, const auto& accepts) {
    for (size_t position = position_of(hashes[row]); slots[position] != kEmpty;
         position = position + 1 < slots_.size() ? position + 1 : 0) {
      const auto representative = static_cast<uint32_t>(slots[position]);
      if (has_tag(slots[position], hashes[row]) && accepts(representative)) return representative;
    }
    return kNoId;
  };
  for (size_t row = 0; row < rows; ++row) {
    if (row + kPrefetchDistance < rows)
      __builtin_prefetch(slots + position_of(hashes[row + kPrefetchDistance]));
    representatives[row] = search(row, [](uint32_t) { return true; });
    if (representatives[row] == kNoId) continue;
    for (const Column& key : keys_)
      __builtin_prefetch(key.buffer().data() + representatives[row] * key.type().width());
  }
  for (size_t row = 0; row < rows; ++row) {
    const auto is_same = [&](uint32_t representative) {
      return same_row(keys_, representative, wanted, row);
    };
    if (representatives[row] != kNoId && !is_same(representatives[row]))
      representatives[row] = search(row, is_same);
  }
}

DenseGroups number_rows(std::span<const Column> keys, size_t rows) {
  Vector<uint32_t> ids(rows);
  Vector<uint32_t> first_rows(RowTable(keys, rows, ids.data(), /*in_parallel=*/false).key_count() +
                              1);
  uint32_t next = 0;
  for (uint32_t row = 0; row < rows; ++row) {
    const uint32_t representative = std::exchange(ids[row], next);
    first_rows[next] = row;
    next += representative == row ? 1 : 0;
    ids[row] = ids[representative];
  }
  first_rows.resize(next);
  return {std::move(ids), std::move(first_rows)};
}

}  // namespace frazil

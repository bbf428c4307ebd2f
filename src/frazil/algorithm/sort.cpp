// The keys become a list of levels, each giving a row a 64-bit digit. Neighbouring fixed-width keys
// share a level, compressed to their ranges; a string gives seven bytes at a time. Rows are radix
// sorted on the first digit, and each run of ties on the next.
#include "frazil/algorithm/sort.h"

#include <bit>

#include "frazil/column/categories.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"
#include "frazil/column/row_bytes.h"
#include "frazil/memory/long_loop.h"

namespace frazil {
namespace {

constexpr size_t kInsertionSortRows = 24;
constexpr size_t kMaxRadixBits = 11;
// Smaller sorts finish before another thread could help.
constexpr size_t kParallelRows = size_t{1} << 15;
constexpr size_t kStringDigitBytes = 7;

struct [[gnu::packed]] Entry {
  uint64_t digit;
  uint32_t row;
};

struct Level {
  Vector<uint64_t> digits;
  size_t bits = 0;
  Column strings;  // Set instead of `digits`.
  bool descending = false;

  // The low byte counts the bytes left, up to one more than the digit holds.
  uint64_t string_digit(uint32_t row, size_t depth) const {
    if (!strings.is_valid(row)) return descending ? ~uint64_t{0} : 0;
    const std::string_view rest = strings.string_at(row).substr(depth);
    uint64_t bytes = 0;
    if (rest.size() > kStringDigitBytes) {
      bytes = load<uint64_t>(rest.data());
    } else {
      for (size_t i = 0; i < rest.size(); ++i)
        bytes |= uint64_t{static_cast<uint8_t>(rest[i])} << (8 * i);
    }
    const uint64_t digit =
        (__builtin_bswap64(bytes) & ~uint64_t{0xff}) | std::min(rest.size(), kStringDigitBytes + 1);
    return descending ? ~digit : digit;
  }

  bool continues_after(uint64_t digit) const {
    return strings && ((descending ? ~digit : digit) & 0xff) > kStringDigitBytes;
  }
};

class LevelBuilder {
 public:
  explicit LevelBuilder(size_t rows) : rows_(rows) {}

  void add_key(const Column& key, SortOrder order) {
    if (key.is_constant() || key.type().is_null()) return;
    Column flat = flatten(key.type().id() == TypeId::Categorical ? decode_categories(key) : key);
    const Bitmap validity = flat.null_count() > 0 ? flat.validity() : Bitmap();
    if (validity) {
      add_digits({}, false,
                 [&](size_t row) { return validity[row] != order.nulls_last ? 1U : 0U; });
    }
    if (flat.type().is_nested()) {
      const bool nulls_high = order.nulls_last != order.descending;
      flat = encode_rows(flat, nulls_high ? RowBytes::OrderedNullsLast : RowBytes::Ordered);
    }
    const auto add_numbers = [&]<typename T>(T) {
      const T* values = flat.values<T>();
      for (size_t part = divide_up(sizeof(T), 8); part-- > 0;) {
        add_digits(validity, order.descending, [=](size_t row) {
          return static_cast<uint64_t>(ordered_bits(values[row]) >> (64 * part));
        });
      }
    };
    const Storage storage = flat.type().storage();
    if (storage == Storage::View) {
      levels_.push_back({.strings = flat, .descending = order.descending});
    } else if (storage == Storage::Bit) {
      add_digits(validity, order.descending,
                 [&](size_t row) { return flat.bits()[row] ? 1U : 0U; });
    } else if (storage == Storage::Float16) {
      add_numbers(Half{});
    } else {
      dispatch_number(storage, add_numbers);
    }
  }

  std::vector<Level> finish() { return std::move(levels_); }

 private:
  template <typename DigitOf>
  void add_digits(const Bitmap& validity, bool descending, const DigitOf& digit_of) {
    Vector<uint64_t> digits(rows_);
    uint64_t* out = digits.data();
    long_loop(rows_, [&](size_t row) { out[row] = digit_of(row); });
    compress(std::move(digits), validity, descending);
  }

  void compress(Vector<uint64_t> digits, const Bitmap& validity, bool descending) {
    check_stop();
    if (validity) {
      const Indices valid = Indices::of_set_bits(validity, rows_);
      const uint64_t filler = valid.empty() ? 0 : digits[valid[0]];
      for (size_t row = 0; row < rows_; ++row) digits[row] = validity[row] ? digits[row] : filler;
    }
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    uint64_t* own = digits.data();
    long_loop(rows_, [&](size_t row) {
      low = std::min(low, own[row]);
      high = std::max(high, own[row]);
    });
    const auto bits = static_cast<size_t>(std::bit_width(high - low));
    if (bits == 0) return;
    long_loop(rows_, [=](size_t row) { own[row] = descending ? high - own[row] : own[row] - low; });
    if (levels_.empty() || levels_.back().strings || levels_.back().bits + bits > 64) {
      levels_.push_back({.digits = std::move(digits), .bits = bits});
      return;
    }
    levels_.back().bits += bits;
    uint64_t* held = levels_.back().digits.data();
    long_loop(rows_, [=](size_t row) { held[row] = (held[row] << bits) | own[row]; });
  }

  size_t rows_;
  std::vector<Level> levels_;
};

class Sorter {
 public:
  // Entries from `begin` to `end` agree on everything before `depth` bytes into `level`.
  struct Task {
    size_t begin;
    size_t end;
    size_t level;
    size_t depth;
    bool has_digits;
  };

  Sorter(std::vector<Level> levels, size_t rows)
      : levels_(std::move(levels)), entries_(rows), spare_(rows) {
    long_loop(rows, [all = entries_.data()](size_t row) { all[row].row = row; });
  }

  // Works until no task is left that has more than `leave` rows, and returns the others.
  std::vector<Task> run(Task first, size_t leave) {
    std::vector<Task> left;
    std::vector<Task> pending = {first};
    size_t unchecked = 0;
    while (!pending.empty()) {
      const Task task = pending.back();
      pending.pop_back();
      const size_t rows = task.end - task.begin;
      if (rows <= leave) {
        left.push_back(task);
        continue;
      }
      if ((unchecked += rows) > kParallelRows) {
        unchecked = 0;
        check_stop();
      }
      if (!task.has_digits) load_digits(task);
      rows <= kInsertionSortRows ? sort_by_insertion(task, pending) : distribute(task, pending);
    }
    return left;
  }

  Indices rows() {
    spare_ = {};
    Vector<uint32_t> rows(entries_.size());
    long_loop(rows.size(),
              [out = rows.data(), all = entries_.data()](size_t i) { out[i] = all[i].row; });
    return rows;
  }

 private:
  std::span<Entry> entries(const Task& task) {
    return {entries_.data() + task.begin, task.end - task.begin};
  }

  void load_digits(const Task& task) {
    const Level& level = levels_[task.level];
    const uint64_t* digits = level.digits.data();
    const std::span<Entry> run = entries(task);
    long_loop(run.size(), [=, &level, depth = task.depth](size_t i) {
      run[i].digit = digits != nullptr ? digits[run[i].row] : level.string_digit(run[i].row, depth);
    });
  }

  void queue_ties(const Task& task, size_t begin, size_t end, std::vector<Task>& pending) const {
    if (end - begin < 2) return;
    if (levels_[task.level].continues_after(entries_[begin].digit)) {
      pending.push_back({begin, end, task.level, task.depth + kStringDigitBytes, false});
    } else if (task.level + 1 < levels_.size()) {
      pending.push_back({begin, end, task.level + 1, 0, false});
    }
  }

  void sort_by_insertion(const Task& task, std::vector<Task>& pending) {
    const std::span<Entry> run = entries(task);
    for (size_t i = 1; i < run.size(); ++i) {
      const Entry entry = run[i];
      size_t place = i;
      for (; place > 0 && run[place - 1].digit > entry.digit; --place) run[place] = run[place - 1];
      run[place] = entry;
    }
    if (task.level + 1 == levels_.size() && !levels_[task.level].strings) return;
    for (size_t first = 0, i = 1; i <= run.size(); ++i) {
      if (i < run.size() && run[i].digit == run[first].digit) continue;
      queue_ties(task, task.begin + first, task.begin + i, pending);
      first = i;
    }
  }

  void distribute(const Task& task, std::vector<Task>& pending) {
    const std::span<Entry> run = entries(task);
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    long_loop(run.size(), [&](size_t i) {
      const uint64_t digit = run[i].digit;
      low = std::min(low, digit);
      high = std::max(high, digit);
    });
    if (low == high) return queue_ties(task, task.begin, task.end, pending);
    const size_t width = std::bit_width(high - low);
    const size_t bits = std::min({width, kMaxRadixBits, size_t{std::bit_width(run.size())}});
    const size_t shift = width - bits;
    const size_t buckets = ((high - low) >> shift) + 1;

    uint32_t ends[(size_t{1} << kMaxRadixBits) + 1];
    std::fill_n(ends, buckets + 1, 0);
    long_loop(run.size(), [=, &ends](size_t i) { ++ends[((run[i].digit - low) >> shift) + 1]; });
    for (size_t bucket = 1; bucket < buckets; ++bucket) ends[bucket] += ends[bucket - 1];
    Entry* spare = spare_.data() + task.begin;
    long_loop(run.size(),
              [=, &ends](size_t i) { spare[ends[(run[i].digit - low) >> shift]++] = run[i]; });
    std::copy_n(spare, run.size(), run.begin());

    // Neighbouring small buckets are finished by one insertion sort, which has little to move.
    size_t unsorted = task.begin;
    const auto finish_small = [&](size_t end) {
      if (end - unsorted > 1)
        sort_by_insertion({unsorted, end, task.level, task.depth, true}, pending);
    };
    for (size_t bucket = 0, begin = task.begin; bucket < buckets; ++bucket) {
      const size_t end = task.begin + ends[bucket];
      if (end - begin > kInsertionSortRows) {
        finish_small(begin);
        pending.push_back({begin, end, task.level, task.depth, true});
        unsorted = end;
      }
      begin = end;
    }
    finish_small(task.end);
  }

  std::vector<Level> levels_;
  Vector<Entry> entries_;
  Vector<Entry> spare_;
};

}  // namespace

Indices sort_rows(std::span<const Column> keys, std::span<const SortOrder> orders, size_t rows,
                  const ForEach& for_each) {
  FRAZIL_CHECK(keys.size() == orders.size() && rows <= kMaxColumnRows);
  LevelBuilder builder(rows);
  for (size_t i = 0; i < keys.size() && rows > 1; ++i) builder.add_key(keys[i], orders[i]);
  std::vector<Level> levels = builder.finish();
  if (levels.empty()) return Indices::range(0, rows);

  Sorter sorter(std::move(levels), rows);
  const bool parallel = for_each && rows >= kParallelRows;
  const auto tasks = sorter.run({0, rows, 0, 0, false}, parallel ? rows / 4 : 0);
  if (!tasks.empty()) for_each(tasks.size(), [&](size_t i) { sorter.run(tasks[i], 0); });
  return sorter.rows();
}

}  // namespace frazil

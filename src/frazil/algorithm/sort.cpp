// The keys become a list of levels, each giving a row a 64-bit digit. Neighbouring fixed-width keys
// share a level, compressed to their ranges; a string gives seven bytes at a time. Rows are radix
// sorted on the first digit, and each run of ties on the next.
#include "frazil/algorithm/sort.h"

#include <bit>

#include "frazil/column/categories.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"
#include "frazil/column/objects.h"
#include "frazil/column/row_bytes.h"
#include "frazil/context/long_loop.h"
#include "frazil/context/settings.h"
#include "frazil/parallel/ranges.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

constexpr size_t kInsertionSortRows = 24;
constexpr size_t kMaxRadixBits = 11;
// One thread sorts up to this many batches of rows on its own, mostly within its cache.
constexpr size_t kBatchesInTask = 8;
// So many rows are fetched from memory side by side.
constexpr size_t kFetchedRows = 128;
constexpr size_t kStringDigitBytes = 7;

struct [[gnu::packed]] Entry {
  uint64_t digit;
  uint32_t row;
};

struct Span {
  uint64_t low = UINT64_MAX;
  uint64_t high = 0;

  size_t bits() const { return low < high ? std::bit_width(high - low) : 0; }
};

struct Level {
  // Gives digits that ascend from zero.
  struct Reader {
    uint64_t operator()(size_t row) const { return (digits[row] ^ flip) - least; }

    const uint64_t* digits;
    uint64_t flip;
    uint64_t least;
  };

  Vector<uint64_t> digits;
  Span span;
  bool descending = false;
  Column strings;  // Set instead of `digits`.

  Reader reader() const {
    return {digits.data(), descending ? ~uint64_t{0} : 0, descending ? ~span.high : span.low};
  }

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

// Fills `digits` on all threads.
template <typename DigitOf>
Span fill_digits(std::span<uint64_t> digits, const DigitOf& digit_of) {
  const Ranges ranges(digits.size());
  std::vector<Span> spans(ranges.count());
  ranges.for_each([&](size_t range, size_t first, size_t end) {
    Span span;
    const DigitOf own = digit_of;
    for (size_t i = first; i < end; ++i) {
      const uint64_t digit = digits[i] = own(i);
      span = {std::min(span.low, digit), std::max(span.high, digit)};
    }
    spans[range] = span;
  });
  Span all;
  for (const Span& span : spans) all = {std::min(all.low, span.low), std::max(all.high, span.high)};
  return all;
}

class LevelBuilder {
 public:
  explicit LevelBuilder(size_t rows) : rows_(rows) {}

  void add_key(const Column& key, SortOrder order) {
    if (key.is_constant() || key.type().is_null()) return;
    if (key.type().storage() == Storage::Struct && !is_object(key.type())) {
      return add_fields(flatten(key), order);
    }
    Column flat = flatten(key.type().id() == TypeId::Categorical ? decode_categories(key) : key);
    const Bitmap validity = flat.null_count() > 0 ? flat.validity() : Bitmap();
    if (validity) {
      add_digits({}, false,
                 [&](size_t row) { return validity[row] != order.nulls_last ? 1U : 0U; });
    }
    // Whatever `nulls_last` says of whole rows, a null within one is the least value.
    if (flat.type().is_nested()) flat = encode_rows(flat, RowBytes::Ordered);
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
      levels_.push_back({.descending = order.descending, .strings = flat});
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
  // As for other nested values, a null within one is the least value.
  void add_fields(const Column& structs, SortOrder order) {
    if (structs.null_count() > 0)
      add_key(Column::of_bits(rows_, structs.validity()), {order.nulls_last});
    for (const Column& field : structs.fields())
      add_key(field, {.descending = order.descending, .nulls_last = order.descending});
  }

  // A null row takes the digit of a valid one, so as not to widen the range.
  template <typename DigitOf>
  void add_digits(const Bitmap& validity, bool descending, const DigitOf& digit_of) {
    Vector<uint64_t> digits(rows_);
    size_t valid_row = 0;
    while (validity && valid_row + 1 < rows_ && !validity[valid_row]) ++valid_row;
    const Span span = fill_digits(digits, [=, &validity](size_t row) -> uint64_t {
      return digit_of(!validity || validity[row] ? row : valid_row);
    });
    add_level({std::move(digits), span, descending});
  }

  void add_level(Level level) {
    const size_t bits = level.span.bits();
    if (bits == 0) return;
    if (levels_.empty() || levels_.back().strings || levels_.back().span.bits() + bits > 64) {
      levels_.push_back(std::move(level));
      return;
    }
    Level& held = levels_.back();
    const Level::Reader high = held.reader();
    const Level::Reader low = level.reader();
    Ranges(rows_).for_each_row(
        [=, out = held.digits.data()](size_t row) { out[row] = (high(row) << bits) | low(row); });
    held.span = {0, low_bits(held.span.bits() + bits)};
    held.descending = false;
  }

  size_t rows_;
  std::vector<Level> levels_;
};

// Leaves the lesser in `first`, without a branch. Equal ones stay.
void put_in_order(Entry& first, Entry& second) {
  const uint64_t swaps = -static_cast<uint64_t>(second.digit < first.digit);
  const uint64_t digits = (first.digit ^ second.digit) & swaps;
  const uint32_t rows = (first.row ^ second.row) & swaps;
  first = {first.digit ^ digits, first.row ^ rows};
  second = {second.digit ^ digits, second.row ^ rows};
}

// After a radix pass most entries are within a few places of their own, and a branch on each step
// would be a guess. So the three greatest so far are held aside, and each entry sinks through
// those.
void insertion_sort(std::span<Entry> run) {
  if (run.size() < 3) return run.size() == 2 ? put_in_order(run[0], run[1]) : void();
  Entry low = run[0];
  Entry middle = run[1];
  Entry high = run[2];
  put_in_order(low, middle);
  put_in_order(middle, high);
  put_in_order(low, middle);
  for (size_t i = 3; i < run.size(); ++i) {
    Entry entry = run[i];
    put_in_order(high, entry);
    put_in_order(middle, high);
    put_in_order(low, middle);
    size_t place = i - 3;
    for (; place > 0 && run[place - 1].digit > low.digit; --place) run[place] = run[place - 1];
    run[place] = low;
    low = middle;
    middle = high;
    high = entry;
  }
  run[run.size() - 3] = low;
  run[run.size() - 2] = middle;
  run[run.size() - 1] = high;
}

// The number of bytes with which all the strings start. Zero for no column.
size_t shared_prefix(const Column& strings) {
  size_t valid_row = 0;
  while (strings && valid_row < strings.size() && !strings.is_valid(valid_row)) ++valid_row;
  if (!strings || valid_row == strings.size()) return 0;
  const std::string_view model = strings.string_at(valid_row);
  const Ranges ranges(strings.size());
  std::vector<size_t> lengths(ranges.count());
  ranges.for_each([&](size_t range, size_t first, size_t end) {
    std::string_view prefix = model;
    for (size_t row = first; row < end && !prefix.empty(); ++row) {
      if (!strings.is_valid(row)) continue;
      const std::string_view text = strings.string_at(row);
      if (!text.starts_with(prefix))
        prefix = {prefix.begin(), std::ranges::mismatch(prefix, text).in1};
    }
    lengths[range] = prefix.size();
  });
  return std::ranges::min(lengths);
}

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

  Sorter(std::vector<Level> levels, size_t rows) : levels_(std::move(levels)), entries_(rows) {}

  // Long tasks are split by all threads together, and then each thread takes short ones.
  Indices sort() && {
    const size_t rows = entries_.size();
    const size_t longest = settings().batch_rows * kBatchesInTask;
    std::vector<Task> pending{{0, rows, 0, shared_prefix(levels_[0].strings), false}};
    std::vector<Task> short_tasks;
    if (rows <= longest) {
      for (uint32_t row = 0; row < rows; ++row) entries_[row].row = row;
    }
    for (bool is_first = true; !pending.empty(); is_first = false) {
      const Task task = pending.back();
      pending.pop_back();
      task.end - task.begin > longest ? distribute_together(task, is_first, pending)
                                      : short_tasks.push_back(task);
    }
    parallel_for(short_tasks.size(), [&](size_t i) { finish_alone(short_tasks[i]); });
    levels_.clear();
    Vector<uint32_t> order(rows);
    Ranges(rows).for_each_row(
        [out = order.data(), all = entries_.data()](size_t i) { out[i] = all[i].row; });
    return order;
  }

 private:
  std::span<Entry> entries(const Task& task) {
    return {entries_.data() + task.begin, task.end - task.begin};
  }

  void finish_alone(const Task& first) {
    Vector<Entry> spare(first.end - first.begin);
    std::vector<Task> pending{first};
    for (size_t unchecked = 0; !pending.empty();) {
      if (!pending.back().has_digits) load_next_digits(pending);
      const Task task = pending.back();
      pending.pop_back();
      const size_t rows = task.end - task.begin;
      if ((unchecked += rows) > kRowsBetweenStops) {
        unchecked = 0;
        check_stop();
      }
      rows <= kInsertionSortRows ? sort_by_insertion(task, pending)
                                 : distribute(task, spare.data(), pending);
    }
  }

  // Runs of ties are mostly short, and their rows lie anywhere, so several runs are fetched at
  // once.
  void load_next_digits(std::span<Task> pending) {
    size_t count = 0;
    for (size_t rows = 0; count < pending.size(); ++count) {
      const Task& task = pending[pending.size() - count - 1];
      if (task.has_digits || (rows += task.end - task.begin) > kFetchedRows) break;
    }
    count == 0 ? load_digits(pending.back()) : load_block(pending.last(count));
    for (Task& task : pending.last(std::max<size_t>(count, 1))) task.has_digits = true;
  }

  void load_digits(Task task) {
    for (const size_t end = task.end; task.begin < end; task.begin = task.end) {
      task.end = std::min(end, task.begin + kFetchedRows);
      load_block({&task, 1});
    }
  }

  void load_block(std::span<const Task> tasks) {
    for (const Task& task : tasks) {
      const Level& level = levels_[task.level];
      const auto fetch = [run = entries(task)](const auto* values) {
        for (const Entry& entry : run) __builtin_prefetch(values + entry.row);
      };
      level.strings ? fetch(level.strings.views()) : fetch(level.digits.data());
    }
    for (const Task& task : tasks) {
      const Column& strings = levels_[task.level].strings;
      if (!strings) continue;
      const View* views = strings.views();
      const Buffer* heaps = strings.heap_data();
      for (const Entry& entry : entries(task))
        __builtin_prefetch(views[entry.row].text(heaps).data() + task.depth);
    }
    for (const Task& task : tasks) {
      const Level& level = levels_[task.level];
      if (level.strings) {
        for (Entry& entry : entries(task)) entry.digit = level.string_digit(entry.row, task.depth);
      } else {
        const Level::Reader digit_of = level.reader();
        for (Entry& entry : entries(task)) entry.digit = digit_of(entry.row);
      }
    }
  }

  // In the first task, no entry is set yet: each stands for the row of its own number.
  void distribute_together(const Task& task, bool is_first, std::vector<Task>& pending) {
    const std::span<Entry> run = entries(task);
    const Level& level = levels_[task.level];
    const Ranges ranges(run.size());
    if (!is_first && !task.has_digits) {
      ranges.for_each([&](size_t, size_t first, size_t end) {
        load_digits({task.begin + first, task.begin + end, task.level, task.depth, false});
      });
    }
    Vector<uint32_t> rows(is_first ? 0 : run.size());
    Ranges(rows.size()).for_each_row([=, out = rows.data()](size_t i) { out[i] = run[i].row; });
    const auto row_of = [is_first, all = rows.data()](size_t i) {
      return is_first ? static_cast<uint32_t>(i) : all[i];
    };
    Level own;
    if (!is_first || level.strings) {
      own.digits.resize(run.size());
      own.span = fill_digits(own.digits, [=, &level](size_t i) {
        return is_first ? level.string_digit(static_cast<uint32_t>(i), task.depth) : run[i].digit;
      });
    }
    if (!is_first && own.span.bits() == 0) return queue_ties(task, task.begin, task.end, pending);
    const Level& source = own.digits.empty() ? level : own;
    const Level::Reader digit_of = source.reader();
    const uint64_t least = own.digits.empty() ? 0 : own.span.low;
    const size_t shift = source.span.bits() - std::min(source.span.bits(), kMaxRadixBits);
    const size_t buckets = ((source.span.high - source.span.low) >> shift) + 1;

    Vector<uint32_t> places(ranges.count() * buckets, 0);
    ranges.for_each([&](size_t range, size_t first, size_t end) {
      uint32_t* counts = places.data() + range * buckets;
      for (size_t i = first; i < end; ++i) ++counts[digit_of(i) >> shift];
    });
    std::vector<size_t> starts{0};
    for (size_t bucket = 0; bucket < buckets; ++bucket) {
      auto next = static_cast<uint32_t>(starts.back());
      for (size_t at = bucket; at < places.size(); at += buckets)
        places[at] = std::exchange(next, next + places[at]);
      starts.push_back(next);
    }
    ranges.for_each([=, &places](size_t range, size_t first, size_t end) {
      uint32_t* next = places.data() + range * buckets;
      for (size_t i = first; i < end; ++i)
        run[next[digit_of(i) >> shift]++] = {digit_of(i) + least, row_of(i)};
    });
    for (size_t bucket = 0; bucket < buckets; ++bucket) {
      const Task part{task.begin + starts[bucket], task.begin + starts[bucket + 1], task.level,
                      task.depth, true};
      if (shift == 0) {
        queue_ties(task, part.begin, part.end, pending);
      } else if (part.end - part.begin > 1) {
        pending.push_back(part);
      }
    }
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
    insertion_sort(run);
    if (task.level + 1 == levels_.size() && !levels_[task.level].strings) return;
    for (size_t first = 0, i = 1; i <= run.size(); ++i) {
      if (i < run.size() && run[i].digit == run[first].digit) continue;
      queue_ties(task, task.begin + first, task.begin + i, pending);
      first = i;
    }
  }

  void distribute(const Task& task, Entry* spare, std::vector<Task>& pending) {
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
};

std::vector<Level> levels_of(std::span<const Column> keys, std::span<const SortOrder> orders,
                             size_t rows) {
  FRAZIL_CHECK(keys.size() == orders.size() && rows <= kMaxColumnRows);
  LevelBuilder builder(rows);
  for (size_t i = 0; i < keys.size() && rows > 1; ++i) builder.add_key(keys[i], orders[i]);
  return builder.finish();
}

bool belongs_before_previous(std::span<const Level> levels, size_t row) {
  for (const Level& level : levels) {
    if (!level.strings) {
      const Level::Reader digit_of = level.reader();
      if (digit_of(row) != digit_of(row - 1)) return digit_of(row) < digit_of(row - 1);
    } else if (level.strings.is_valid(row)) {  // An earlier level has told nulls from the rest.
      const int order = level.strings.string_at(row).compare(level.strings.string_at(row - 1));
      if (order != 0) return (order < 0) != level.descending;
    }
  }
  return false;
}

// Rows that are not in order mostly show that within the first block.
bool ascend(std::span<const Level> levels, size_t rows) {
  constexpr size_t kBlockRows = 1024;
  for (size_t first = 1; first < rows && !levels.empty(); first += kBlockRows) {
    if (first % kRowsBetweenStops == 1 && first > 1) check_stop();
    const size_t end = std::min(rows, first + kBlockRows);
    if (!levels[0].strings) {
      const auto [falls, ties] = vectorized([=, digit_of = levels[0].reader()] {
        uint64_t down = 0;
        uint64_t level = 0;
        for (size_t row = first; row < end; ++row) {
          down |= digit_of(row) < digit_of(row - 1) ? 1 : 0;
          level |= digit_of(row) == digit_of(row - 1) ? 1 : 0;
        }
        return std::pair(down, level);
      });
      if (falls != 0) return false;
      if (ties == 0 || levels.size() == 1) continue;
    }
    for (size_t row = first; row < end; ++row) {
      if (belongs_before_previous(levels, row)) return false;
    }
  }
  return true;
}

}  // namespace

Indices sort_rows(std::span<const Column> keys, std::span<const SortOrder> orders, size_t rows) {
  std::vector<Level> levels = levels_of(keys, orders, rows);
  if (ascend(levels, rows)) return Indices::range(0, rows);
  return Sorter(std::move(levels), rows).sort();
}

bool are_in_order(std::span<const Column> keys, std::span<const SortOrder> orders, size_t rows) {
  // A few rows mostly tell, and spare the digits of the others.
  constexpr size_t kFirstRows = 32;
  if (rows > kFirstRows) {
    std::vector<Column> first;
    for (const Column& key : keys) first.push_back(key.slice(0, kFirstRows));
    if (!are_in_order(first, orders, kFirstRows)) return false;
  }
  if (keys.size() == 1 && keys[0].is_flat() && keys[0].null_count() == 0 &&
      rows <= kRowsBetweenStops &&
      (keys[0].type().is_temporal() || keys[0].type().is_integer() || keys[0].type() == Float64)) {
    return dispatch_number(keys[0].type().storage(), [&]<typename T>(T) {
      return vectorized([values = keys[0].values<T>(), rows, descending = orders[0].descending] {
        const T* lower = values + (descending ? 1 : 0);
        const T* upper = values + (descending ? 0 : 1);
        uint64_t falls = 0;
        // NaN is the greatest.
        for (size_t i = 0; i + 1 < rows; ++i)
          falls |= (!(lower[i] <= upper[i]) & (upper[i] == upper[i])) ? 1 : 0;
        return falls == 0;
      });
    });
  }
  return ascend(levels_of(keys, orders, rows), rows);
}

}  // namespace frazil

// Each key's lanes (see key_coder.h) are packed into as few bits as their ranges so far need. When
// a value falls outside, its field at least doubles and the stored keys are packed again, so that
// happens a few times at most. A packed key of few bits indexes an array; others are hashed.
#include "frazil/algorithm/grouper.h"

#include <bit>
#include <functional>

#include "frazil/algorithm/key_coder.h"
#include "frazil/algorithm/packed_key_table.h"
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

// Long inputs go in blocks of this many rows, to keep the scratch space in cache.
constexpr size_t kBlockRows = 8192;
// The first rows of a long input tell how large a table it needs.
constexpr size_t kSampledRows = 4 * kBlockRows;
// Keys that come round in a long cycle look as if none repeated.
constexpr size_t kMostGuessedKeys = 1'000'000;

// Where one lane lies in a packed key, which holds the lane's value less `base`.
struct PackedField {
  uint64_t base = 0;
  size_t bits = 0;
  size_t word = 0;
  size_t shift = 0;
};

// Returns the bits that did not fit.
template <typename Read>
uint64_t pack_field(PackedField field, size_t rows, uint64_t* out, bool is_first,
                    const Read& read) {
  const uint64_t mask = low_bits(field.bits);
  return ~mask & vectorized([=] {
    uint64_t seen = 0;
    const auto place = [&](size_t row) {
      const uint64_t code = read(row) - field.base;
      seen |= code;
      return (code & mask) << field.shift;
    };
    if (is_first) {
      for (size_t row = 0; row < rows; ++row) out[row] = place(row);
    } else {
      for (size_t row = 0; row < rows; ++row) out[row] |= place(row);
    }
    return seen;
  });
}

struct Layout {
  std::vector<PackedField> fields;
  size_t words = 1;
  size_t bits = 0;

  void place_fields() {
    words = 1;
    bits = 0;
    size_t used = 0;
    for (PackedField& field : fields) {
      if (used + field.bits > 64) {
        ++words;
        used = 0;
      }
      field.word = words - 1;
      field.shift = used % 64;
      used += field.bits;
      bits += field.bits;
    }
  }

  // Fills `words` arrays of `rows` words. False if a value did not fit its field.
  bool pack(std::span<const Lane> lanes, size_t rows, Vector<uint64_t>& packed) const {
    packed.clear();
    packed.resize(words * rows);
    uint64_t overflow = 0;
    size_t written = 0;  // Words that hold something.
    for (size_t i = 0; i < fields.size(); ++i) {
      const PackedField field = fields[i];
      if (lanes[i].is_zero() && field.base == 0) continue;
      for (; written < field.word; ++written) std::fill_n(packed.data() + written * rows, rows, 0);
      uint64_t* out = packed.data() + field.word * rows;
      const bool is_first = std::exchange(written, field.word + 1) == field.word;
      if (lanes[i].narrow != nullptr) {
        overflow |= pack_field(field, rows, out, is_first, [lane = lanes[i].narrow](size_t row) {
          return static_cast<uint64_t>(lane[row]);
        });
      } else if (lanes[i].wide != nullptr) {
        overflow |= pack_field(field, rows, out, is_first,
                               [lane = lanes[i].wide](size_t row) { return lane[row]; });
      } else {
        overflow |= pack_field(field, rows, out, is_first, [](size_t) { return uint64_t{0}; });
      }
    }
    std::fill(packed.begin() + written * rows, packed.end(), 0);
    return overflow == 0;
  }

  std::vector<Vector<uint64_t>> unpack(const PackedKeyTable& table) const {
    std::vector<Vector<uint64_t>> lanes;
    for (const PackedField field : fields) {
      uint64_t* out = lanes.emplace_back(table.size()).data();
      const uint64_t* keys = table.keys() + field.word;
      const uint64_t mask = low_bits(field.bits);
      for (size_t id = 0, count = table.size(), stride = words; id < count; ++id) {
        out[id] = ((keys[id * stride] >> field.shift) & mask) + field.base;
      }
    }
    return lanes;
  }
};

bool fits(const PackedField& field, Lane lane, size_t row) {
  return lane[row] - field.base <= low_bits(field.bits);
}

void widen(PackedField& field, std::span<const uint64_t> stored, Lane lane, size_t rows) {
  size_t row = 0;
  while (row < rows && fits(field, lane, row)) ++row;
  if (row == rows) return;
  int64_t low = INT64_MAX;
  int64_t high = INT64_MIN;
  for (const auto& [values, count] :
       {std::pair(Lane{stored.data()}, stored.size()), std::pair(lane, rows)}) {
    for (size_t i = 0; i < count; ++i) {
      low = std::min(low, static_cast<int64_t>(values[i]));
      high = std::max(high, static_cast<int64_t>(values[i]));
    }
  }
  const uint64_t span = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  field.bits = std::max<size_t>(std::bit_width(span), stored.empty() ? 0 : field.bits + 1);
  // The spare room goes on both sides, but not below zero for values that look like counts.
  const uint64_t margin = (low_bits(field.bits) - span) / 2;
  field.base = static_cast<uint64_t>(low) -
               (low >= 0 ? std::min(margin, static_cast<uint64_t>(low)) : margin);
}

}  // namespace

struct Grouper::Lookup::State {
  std::vector<KeyCoder::Scratch> keys;
  std::vector<Lane> lanes;
  Vector<uint64_t> packed;
};

Grouper::Lookup::Lookup() : state_(std::make_unique<State>()) {}
Grouper::Lookup::Lookup(const Lookup& /*other*/) : Lookup() {}
Grouper::Lookup::~Lookup() = default;

struct Grouper::State {
  std::vector<KeyCoder> coders;
  Layout layout;
  PackedKeyTable table{1, 0};
  size_t expected_groups = 0;
  // One string key's own ids serve as the groups', until it has a null.
  bool skips_table = false;
  Lookup own_lookup;

  template <typename Encode, typename Finish>
  void for_each_block(std::span<const Column> keys, size_t rows, Lookup::State& scratch,
                      const Encode& encode, const Finish& finish) {
    FRAZIL_CHECK(keys.size() == coders.size());
    scratch.keys.resize(keys.size());
    scratch.lanes.resize(layout.fields.size());
    std::vector<Column> block(keys.size());  // Owns what the lanes may point into.
    // Slices of a filter's rows would be slower to pick than all of them.
    std::vector<Column> picked(keys.begin(), keys.end());
    for (Column& key : picked) {
      if (key.is_indexed() && key.indices().bits() != nullptr && rows <= kSampledRows)
        key = flatten(key);
    }
    for (size_t start = 0; start < rows; start += kBlockRows) {
      if (start > 0) check_stop();
      const size_t count = std::min(kBlockRows, rows - start);
      Lane* lanes = scratch.lanes.data();
      for (size_t i = 0; i < keys.size(); ++i) {
        block[i] = picked[i].slice(start, count);
        encode(coders[i], block[i], scratch.keys[i], lanes);
        lanes += coders[i].lane_count();
      }
      finish(start, count);
    }
  }

  void insert_lanes(std::span<const Lane> lanes, size_t rows, uint32_t* ids) {
    Vector<uint64_t>& packed = own_lookup.state_->packed;
    if (!layout.pack(lanes, rows, packed)) {
      make_room(lanes, rows);
      FRAZIL_CHECK(layout.pack(lanes, rows, packed));
    }
    table.insert(packed.data(), rows, ids, expected_groups);
  }

  // Growing by doubling would place each key twice. Of n rows from d keys, about n^2 / 2d repeat.
  void expect_mostly_new(size_t distinct, size_t rows) {
    const size_t keys = kSampledRows * kSampledRows / (2 * (kSampledRows - distinct) + 1);
    expected_groups = std::max(expected_groups, std::min({keys, rows, kMostGuessedKeys}));
  }

  void start_table() {
    skips_table = false;
    const Indices known = Indices::range(0, coders[0].string_count());
    const Lane lane{.narrow = reinterpret_cast<const int32_t*>(known.data())};
    if (!known.empty())
      insert_lanes({&lane, 1}, known.size(), Vector<uint32_t>(known.size()).data());
  }

  void make_room(std::span<const Lane> lanes, size_t rows) {
    const size_t groups = table.size();
    const std::vector<Vector<uint64_t>> stored = layout.unpack(table);
    std::vector<Lane> stored_lanes;
    for (size_t i = 0; i < lanes.size(); ++i) {
      widen(layout.fields[i], stored[i], lanes[i], rows);
      stored_lanes.push_back({stored[i].data()});
    }
    layout.place_fields();
    Vector<uint64_t> packed;
    FRAZIL_CHECK(layout.pack(stored_lanes, groups, packed));
    table = PackedKeyTable(layout.words, layout.bits);
    table.restore(packed.data(), groups);
  }
};

Grouper::Grouper(std::span<const DataType> key_types, size_t expected_groups)
    : state_(std::make_unique<State>()) {
  state_->expected_groups = expected_groups;
  for (const DataType& type : key_types) {
    const size_t lanes = state_->coders.emplace_back(type).lane_count();
    state_->layout.fields.resize(state_->layout.fields.size() + lanes);
  }
  state_->skips_table = key_types.size() == 1 && state_->coders[0].has_strings();
}

Grouper::Grouper(Grouper&&) noexcept = default;
Grouper& Grouper::operator=(Grouper&&) noexcept = default;
Grouper::~Grouper() = default;

size_t Grouper::size() const {
  return state_->skips_table ? state_->coders[0].string_count() : state_->table.size();
}

size_t Grouper::byte_size() const {
  size_t bytes = state_->table.byte_size();
  for (const KeyCoder& coder : state_->coders) bytes += coder.byte_size();
  return bytes;
}

void Grouper::insert(std::span<const Column> keys, size_t rows, uint32_t* ids) {
  State& state = *state_;
  Lookup::State& scratch = *state.own_lookup.state_;
  if (state.skips_table && keys[0].null_count() > 0) state.start_table();
  const size_t known = state.table.size();
  state.for_each_block(
      keys, rows, scratch, std::mem_fn(&KeyCoder::insert), [&](size_t start, size_t count) {
        if (start == kSampledRows && state.table.size() >= known + kSampledRows * 9 / 10)
          state.expect_mostly_new(state.table.size() - known, rows);
        if (!state.skips_table) return state.insert_lanes(scratch.lanes, count, ids + start);
        std::memcpy(ids + start, scratch.lanes[0].narrow, count * sizeof(uint32_t));
      });
}

void Grouper::find(std::span<const Column> keys, size_t rows, uint32_t* ids, Lookup& lookup) const {
  const Layout& layout = state_->layout;
  Lookup::State& scratch = *lookup.state_;
  state_->for_each_block(
      keys, rows, scratch, std::mem_fn(&KeyCoder::find), [&](size_t start, size_t count) {
        uint32_t* out = ids + start;
        if (state_->skips_table) {
          std::transform(scratch.lanes[0].narrow, scratch.lanes[0].narrow + count, out,
                         [](int32_t id) { return std::max(id, -1); });
          return;
        }
        const bool all_fit = layout.pack(scratch.lanes, count, scratch.packed);
        state_->table.find(scratch.packed.data(), count, out);
        for (size_t i = 0; i < layout.fields.size() && !all_fit; ++i) {
          const PackedField field = layout.fields[i];
          const Lane lane = scratch.lanes[i];
          if (lane.is_zero() && field.base == 0) continue;
          for (size_t row = 0; row < count; ++row) {
            out[row] = fits(field, lane, row) ? out[row] : kNoId;
          }
        }
      });
}

std::vector<Column> Grouper::finish() {
  if (state_->skips_table) return {state_->coders[0].strings_by_id()};
  const std::vector<Vector<uint64_t>> lanes = state_->layout.unpack(state_->table);
  std::vector<Column> columns;
  size_t first = 0;
  for (KeyCoder& coder : state_->coders) {
    columns.push_back(coder.decode(std::span(lanes).subspan(first, coder.lane_count()), size()));
    first += coder.lane_count();
  }
  return columns;
}

}  // namespace frazil

// Each key's lanes (see key_coder.h) are packed into as few bits as their ranges so far need. When
// a value falls outside, its field at least doubles and the stored keys are packed again, so that
// happens a few times at most. A packed key of few bits indexes an array; others are hashed.
#include "frazil/algorithm/grouper.h"

#include <bit>
#include <functional>

#include "frazil/algorithm/key_coder.h"
#include "frazil/algorithm/packed_key_table.h"
#include "frazil/base/check.h"
#include "frazil/base/cpu.h"
#include "frazil/memory/query_context.h"

namespace frazil {
namespace {

// Long inputs go in blocks of this many rows, to keep the scratch space in cache.
constexpr size_t kBlockRows = 8192;

// Where one lane lies in a packed key, which holds the lane's value less `base`.
struct PackedField {
  uint64_t base = 0;
  size_t bits = 0;
  size_t word = 0;
  size_t shift = 0;
};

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
  bool pack(std::span<const uint64_t* const> lanes, size_t rows, Vector<uint64_t>& packed) const {
    packed.clear();
    packed.resize(words * rows, 0);
    uint64_t overflow = 0;
    for (size_t i = 0; i < fields.size(); ++i) {
      const PackedField field = fields[i];
      const uint64_t mask = low_bits(field.bits);
      uint64_t* out = packed.data() + field.word * rows;
      if (lanes[i] == nullptr && field.base == 0) continue;
      overflow |= ~mask & vectorized([=, lane = lanes[i]] {
        uint64_t seen = 0;
        for (size_t row = 0; row < rows; ++row) {
          const uint64_t code = (lane != nullptr ? lane[row] : 0) - field.base;
          seen |= code;
          out[row] |= (code & mask) << field.shift;
        }
        return seen;
      });
    }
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

bool fits(const PackedField& field, const uint64_t* lane, size_t row) {
  return (lane != nullptr ? lane[row] : 0) - field.base <= low_bits(field.bits);
}

void widen(PackedField& field, std::span<const uint64_t> stored, const uint64_t* lane,
           size_t rows) {
  size_t row = 0;
  while (row < rows && fits(field, lane, row)) ++row;
  if (row == rows) return;
  int64_t low = lane != nullptr ? INT64_MAX : 0;
  int64_t high = lane != nullptr ? INT64_MIN : 0;
  for (const auto values : {stored, std::span(lane, lane != nullptr ? rows : 0)}) {
    for (const uint64_t value : values) {
      low = std::min(low, static_cast<int64_t>(value));
      high = std::max(high, static_cast<int64_t>(value));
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
  std::vector<const uint64_t*> lanes;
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
  Lookup own_lookup;

  template <typename Encode, typename Finish>
  void for_each_block(std::span<const Column> keys, size_t rows, Lookup::State& scratch,
                      const Encode& encode, const Finish& finish) {
    FRAZIL_CHECK(keys.size() == coders.size());
    scratch.keys.resize(keys.size());
    scratch.lanes.resize(layout.fields.size());
    std::vector<Column> block(keys.size());  // Owns what the lanes may point into.
    for (size_t start = 0; start < rows; start += kBlockRows) {
      if (start > 0) check_stop();
      const size_t count = std::min(kBlockRows, rows - start);
      const uint64_t** lanes = scratch.lanes.data();
      for (size_t i = 0; i < keys.size(); ++i) {
        block[i] = keys[i].slice(start, count);
        encode(coders[i], block[i], scratch.keys[i], lanes);
        lanes += coders[i].lane_count();
      }
      finish(start, count);
    }
  }

  void make_room(std::span<const uint64_t* const> lanes, size_t rows) {
    const size_t groups = table.size();
    const std::vector<Vector<uint64_t>> stored = layout.unpack(table);
    std::vector<const uint64_t*> stored_lanes;
    for (size_t i = 0; i < lanes.size(); ++i) {
      widen(layout.fields[i], stored[i], lanes[i], rows);
      stored_lanes.push_back(stored[i].data());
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
}

Grouper::Grouper(Grouper&&) noexcept = default;
Grouper& Grouper::operator=(Grouper&&) noexcept = default;
Grouper::~Grouper() = default;

size_t Grouper::size() const { return state_->table.size(); }

size_t Grouper::byte_size() const {
  size_t bytes = state_->table.byte_size();
  for (const KeyCoder& coder : state_->coders) bytes += coder.byte_size();
  return bytes;
}

void Grouper::insert(std::span<const Column> keys, size_t rows, uint32_t* ids) {
  State& state = *state_;
  Lookup::State& scratch = *state.own_lookup.state_;
  state.for_each_block(
      keys, rows, scratch, std::mem_fn(&KeyCoder::insert), [&](size_t start, size_t count) {
        if (!state.layout.pack(scratch.lanes, count, scratch.packed)) {
          state.make_room(scratch.lanes, count);
          FRAZIL_CHECK(state.layout.pack(scratch.lanes, count, scratch.packed));
        }
        state.table.insert(scratch.packed.data(), count, ids + start, state.expected_groups);
      });
}

void Grouper::find(std::span<const Column> keys, size_t rows, uint32_t* ids, Lookup& lookup) const {
  const Layout& layout = state_->layout;
  Lookup::State& scratch = *lookup.state_;
  state_->for_each_block(keys, rows, scratch, std::mem_fn(&KeyCoder::find),
                         [&](size_t start, size_t count) {
                           const bool all_fit = layout.pack(scratch.lanes, count, scratch.packed);
                           uint32_t* out = ids + start;
                           state_->table.find(scratch.packed.data(), count, out);
                           for (size_t i = 0; i < layout.fields.size() && !all_fit; ++i) {
                             const PackedField field = layout.fields[i];
                             const uint64_t* lane = scratch.lanes[i];
                             if (lane == nullptr && field.base == 0) continue;
                             for (size_t row = 0; row < count; ++row) {
                               out[row] = fits(field, lane, row) ? out[row] : kNoId;
                             }
                           }
                         });
}

std::vector<Column> Grouper::finish() {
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

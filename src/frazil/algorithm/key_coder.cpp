#include "frazil/algorithm/key_coder.h"

#include "frazil/algorithm/key_words.h"
#include "frazil/column/gather.h"
#include "frazil/column/row_bytes.h"

namespace frazil {
namespace {

// Codes are below 2^31, which leaves the top bit for entries that have not been looked up.
constexpr uint32_t kUnresolved = uint32_t{1} << 31;
constexpr uint32_t kQueued = kUnresolved + 1;
constexpr uint32_t kAbsent = kUnresolved - 1;

Column as_strings(const Column& flat) {
  return flat.type().is_nested() ? encode_rows(flat, RowBytes::Key) : flat;
}

// Leaves the code of each row in scratch.ids.
template <typename LookUp>
void code_flat(const Column& flat, KeyCoder::Scratch& scratch, const LookUp& look_up) {
  scratch.ids.clear();
  scratch.ids.resize(flat.size());
  look_up(flat, scratch.ids.data());
  for (size_t i = 0; i < flat.size(); ++i) {
    uint32_t& id = scratch.ids[i];
    id = id == kNoId && flat.is_valid(i) ? kAbsent : id + 1;
  }
}

// Looks each entry of the base up only the first time that a row refers to it.
template <typename LookUp>
void code_dictionary(const Column& column, KeyCoder::Scratch& scratch, uint64_t* out,
                     const LookUp& look_up) {
  if (scratch.dictionary_codes.empty()) {
    scratch.dictionary_codes.resize(column.base().size(), kUnresolved);
  }
  uint32_t* codes = scratch.dictionary_codes.data();
  const uint32_t* indices = column.indices().data();
  const size_t rows = column.size();
  const auto translate = [=] {
    uint32_t seen = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < rows; ++i) {
      const uint32_t code = codes[indices[i]];
      out[i] = code;
      seen |= code;
    }
    return seen < kUnresolved;
  };
  if (!translate()) {
    Vector<uint32_t> queue;
    for (const uint32_t index : column.indices()) {
      if (codes[index] != kUnresolved) continue;
      codes[index] = kQueued;
      queue.push_back(index);
    }
    const Indices entries = std::move(queue);
    code_flat(gather(column.base(), entries), scratch, look_up);
    for (size_t i = 0; i < entries.size(); ++i) codes[entries[i]] = scratch.ids[i];
    translate();
  }
  if (const Bitmap& validity = column.validity()) {
    for (size_t i = 0; i < rows; ++i) out[i] = validity[i] ? out[i] : 0;
  }
}

template <typename LookUp>
const uint64_t* code_strings(const Column& column, KeyCoder::Scratch& scratch,
                             const LookUp& look_up) {
  Vector<uint64_t>& lane = scratch.lanes[0];
  lane.clear();
  lane.resize(column.size());
  if (column.is_constant()) {
    code_flat(column.base(), scratch, look_up);
    std::fill(lane.begin(), lane.end(), scratch.ids[0]);
    return lane.data();
  }
  if (column.is_indexed()) {
    const bool repeats = column.base().is(scratch.dictionary);
    if (!repeats) {
      scratch.dictionary = column.base();
      scratch.dictionary_codes.clear();
    }
    if (repeats || column.base().size() < column.size()) {
      code_dictionary(column, scratch, lane.data(), look_up);
      return lane.data();
    }
  }
  code_flat(flatten(column), scratch, look_up);
  std::copy(scratch.ids.begin(), scratch.ids.end(), lane.begin());
  return lane.data();
}

}  // namespace

KeyCoder::KeyCoder(const DataType& type)
    : type_(type), words_(key_word_count(type)), nested_values_(type.is_nested() ? type : Null) {}

void KeyCoder::insert(const Column& column, Scratch& scratch, const uint64_t** lanes) {
  if (type_.is_null()) {
    lanes[0] = nullptr;
  } else if (words_ == 0) {
    lanes[0] = code_strings(
        column, scratch, [this](const Column& flat, uint32_t* ids) { insert_strings(flat, ids); });
  } else {
    if (!null_words_ && column.may_have_nulls()) {
      std::array<uint64_t, 2> words{};
      const Indices valid = Indices::of_set_bits(column.row_validity(), column.size());
      for (size_t part = 0; part < words_ && !valid.empty(); ++part) {
        words[part] = key_words(column, part, scratch.lanes[0])[valid[0]];
      }
      null_words_ = words;
    }
    encode_words(column, scratch, lanes);
  }
}

void KeyCoder::find(const Column& column, Scratch& scratch, const uint64_t** lanes) const {
  if (type_.is_null()) {
    lanes[0] = nullptr;
  } else if (words_ == 0) {
    if (std::exchange(scratch.table_size, strings_.size()) != strings_.size()) {
      scratch.dictionary_codes.clear();
    }
    lanes[0] = code_strings(column, scratch, [this](const Column& flat, uint32_t* ids) {
      strings_.find(as_strings(flat), ids);
    });
  } else {
    encode_words(column, scratch, lanes);
  }
}

void KeyCoder::insert_strings(const Column& flat, uint32_t* ids) {
  size_t next = strings_.size();
  strings_.insert(as_strings(flat), ids);
  if (!type_.is_nested()) return;
  Vector<uint32_t> first_rows;
  for (uint32_t row = 0; row < flat.size(); ++row) {
    if (ids[row] != next) continue;
    first_rows.push_back(row);
    ++next;
  }
  nested_values_.append_column(take(flat, std::move(first_rows)));
}

void KeyCoder::encode_words(const Column& column, Scratch& scratch, const uint64_t** lanes) const {
  const size_t rows = column.size();
  const Bitmap validity = column.row_validity();
  const Indices nulls = validity ? Indices::of_set_bits(invert(validity, rows), rows) : Indices();
  lanes[0] = nullptr;
  for (size_t part = 0; part < words_; ++part) {
    lanes[1 + part] = key_words(column, part, scratch.lanes[1 + part]);
  }
  if (nulls.empty()) return;
  for (size_t lane = 0; lane <= words_; ++lane) {
    Vector<uint64_t>& own = scratch.lanes[lane];
    if (lane == 0) {
      own.clear();
      own.resize(rows, 0);
    } else if (lanes[lane] != own.data()) {
      own.clear();
      own.append({lanes[lane], rows});
    }
    const uint64_t filler =
        lane == 0 ? 1 : null_words_.value_or(std::array<uint64_t, 2>{})[lane - 1];
    for (const uint32_t row : nulls) own[row] = filler;
    lanes[lane] = own.data();
  }
}

Column KeyCoder::decode(std::span<const Vector<uint64_t>> lanes, size_t rows) {
  if (type_.is_null()) return Column::nulls(type_, rows);
  const Vector<uint64_t>& first = lanes[0];
  Bitmap validity =
      Bitmap::from_test(rows, [&](size_t i) { return (first[i] == 0) == (words_ > 0); });
  if (validity.count_set(rows) == rows) validity = {};
  if (words_ > 0) return column_from_key_words(type_, lanes.subspan(1), rows, validity);
  Vector<uint32_t> ids(rows);
  for (size_t i = 0; i < rows; ++i)
    ids[i] = static_cast<uint32_t>(std::max<uint64_t>(first[i], 1) - 1);
  const Column values = type_.is_nested() ? nested_values_.finish() : strings_.strings(type_);
  return gather(values, std::move(ids), validity);
}

}  // namespace frazil

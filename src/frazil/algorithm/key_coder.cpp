#include "frazil/algorithm/key_coder.h"

#include "frazil/algorithm/key_words.h"
#include "frazil/column/gather.h"
#include "frazil/column/row_bytes.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

// Special codes, beside ids and kNoId. As signed numbers, the two that mark a dictionary's entries
// are the smallest, so one comparison finds both.
constexpr uint32_t kAbsent = kNoId - 1;
constexpr uint32_t kQueued = kNoId - 2;
constexpr uint32_t kUnresolved = kNoId - 3;
// Rows that refer to a base of up to this many times their number are likely to repeat entries.
constexpr size_t kMaxBaseRatio = 4;

Column as_strings(const Column& flat) {
  return flat.type().is_nested() ? encode_rows(flat, RowBytes::Key) : flat;
}

// Looks each entry of the base up only the first time that a row refers to it.
template <typename LookUp>
void code_dictionary(const Column& column, KeyCoder::Scratch& scratch, uint32_t* out,
                     const LookUp& look_up) {
  if (scratch.dictionary_codes.empty()) {
    scratch.dictionary_codes.resize(column.base().size(), kUnresolved);
  }
  uint32_t* codes = scratch.dictionary_codes.data();
  const size_t rows = column.size();
  const auto translate = [&] {
    gather_values(codes, sizeof(uint32_t), column.indices(), out);
    return vectorized([=] {
      int32_t least = 0;
      for (size_t i = 0; i < rows; ++i) least = std::min(least, static_cast<int32_t>(out[i]));
      return least > static_cast<int32_t>(kQueued);
    });
  };
  const Bitmap& validity = column.validity();
  if (!translate()) {
    Vector<uint32_t> queue;
    for (size_t i = 0; i < rows; ++i) {
      const uint32_t index = column.indices()[i];
      if (codes[index] != kUnresolved || (validity && !validity[i])) continue;
      codes[index] = kQueued;
      queue.push_back(index);
    }
    const Indices entries = std::move(queue);
    look_up(gather(column.base(), entries), out);
    for (size_t i = 0; i < entries.size(); ++i) codes[entries[i]] = out[i];
    translate();
  }
  for (size_t i = 0; validity && i < rows; ++i) out[i] = validity[i] ? out[i] : kNoId;
}

// A filter's rows never repeat; a join's or a dictionary's soon do.
bool may_repeat(const Indices& indices) {
  const auto sample = std::span(indices).first(std::min<size_t>(indices.size(), 64));
  return std::ranges::adjacent_find(sample, std::greater_equal<>()) != sample.end();
}

template <typename LookUp>
Lane code_strings(const Column& column, KeyCoder::Scratch& scratch, const LookUp& look_up) {
  scratch.ids.clear();
  uint32_t* out = scratch.ids.extend(column.size());
  const Lane lane{.narrow = reinterpret_cast<const int32_t*>(out)};
  if (column.is_constant()) {
    look_up(column.base(), out);
    std::fill_n(out, column.size(), out[0]);
    return lane;
  }
  if (column.is_indexed()) {
    const bool repeats = column.base().is(scratch.dictionary);
    if (!repeats) {
      scratch.dictionary = column.base();
      scratch.dictionary_codes.clear();
    }
    if (repeats ||
        (column.base().size() < column.size() * kMaxBaseRatio && may_repeat(column.indices()))) {
      code_dictionary(column, scratch, out, look_up);
      return lane;
    }
  }
  look_up(flatten(column), out);
  return lane;
}

}  // namespace

KeyCoder::KeyCoder(const DataType& type) : type_(type), words_(key_word_count(type)) {}

void KeyCoder::insert(const Column& column, Scratch& scratch, Lane* lanes) {
  if (type_.is_null()) {
    lanes[0] = {};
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

void KeyCoder::find(const Column& column, Scratch& scratch, Lane* lanes) const {
  if (type_.is_null()) {
    lanes[0] = {};
  } else if (words_ == 0) {
    if (std::exchange(scratch.table_size, strings_.size()) != strings_.size()) {
      scratch.dictionary_codes.clear();
    }
    lanes[0] = code_strings(column, scratch, [this](const Column& flat, uint32_t* ids) {
      strings_.find(as_strings(flat), ids);
      const size_t rows = flat.size();
      for (size_t i = 0; i < rows; ++i) ids[i] = std::min(ids[i], kAbsent);
      for (size_t i = 0; flat.validity() && i < rows; ++i)
        ids[i] = flat.validity()[i] ? ids[i] : kNoId;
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
  if (first_rows.empty()) return;
  nested_values_.push_back(compact(take(flat, std::move(first_rows))));
  nested_bytes_ += nested_values_.back().byte_size();
}

void KeyCoder::encode_words(const Column& column, Scratch& scratch, Lane* lanes) const {
  const size_t rows = column.size();
  const Bitmap validity = column.row_validity();
  const Indices nulls = validity ? Indices::of_set_bits(invert(validity, rows), rows) : Indices();
  lanes[0] = {};
  if (nulls.empty() && column.is_flat() && type_.storage() == Storage::Int32) {
    lanes[1] = {.narrow = column.values<int32_t>()};
    return;
  }
  for (size_t part = 0; part < words_; ++part) {
    lanes[1 + part] = {key_words(column, part, scratch.lanes[1 + part])};
  }
  if (nulls.empty()) return;
  for (size_t lane = 0; lane <= words_; ++lane) {
    Vector<uint64_t>& own = scratch.lanes[lane];
    if (lane == 0) {
      own.clear();
      own.resize(rows, 0);
    } else if (lanes[lane].wide != own.data()) {
      own.clear();
      own.append({lanes[lane].wide, rows});
    }
    const uint64_t filler =
        lane == 0 ? 1 : null_words_.value_or(std::array<uint64_t, 2>{})[lane - 1];
    for (const uint32_t row : nulls) own[row] = filler;
    lanes[lane] = {own.data()};
  }
}

Column KeyCoder::strings_by_id() {
  if (!type_.is_nested()) return strings_.strings(type_);
  return concat_columns(type_, std::exchange(nested_values_, {}));
}

Column KeyCoder::decode(std::span<const Vector<uint64_t>> lanes, size_t rows) {
  if (type_.is_null()) return Column::nulls(type_, rows);
  const Vector<uint64_t>& first = lanes[0];
  const uint64_t null = words_ > 0 ? 1 : UINT64_MAX;
  Bitmap validity;
  if (std::ranges::find(first, null) != first.end())
    validity = Bitmap::from_test(rows, [&](size_t i) { return first[i] != null; });
  if (words_ > 0) return column_from_key_words(type_, lanes.subspan(1), rows, validity);
  Vector<uint32_t> ids(rows);
  for (size_t i = 0; i < rows; ++i) ids[i] = first[i] == null ? 0 : static_cast<uint32_t>(first[i]);
  return gather(strings_by_id(), std::move(ids), validity);
}

}  // namespace frazil

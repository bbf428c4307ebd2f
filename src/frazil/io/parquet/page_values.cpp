#include "frazil/io/parquet/page_values.h"

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/io/parquet/plain_values.h"
#include "frazil/platform/cpu.h"
#include "frazil/platform/expansion.h"

namespace frazil::parquet_io {
namespace {

// Below one row in this many, extracting single indices beats unpacking all of them.
constexpr size_t kSparseRatio = 6;

Column gather_shifted(const Column& values, std::span<const uint32_t> positions, uint32_t shift) {
  Vector<uint32_t> picked(positions.size());
  vectorized([=, out = picked.data()] {
    for (size_t i = 0; i < positions.size(); ++i) out[i] = positions[i] + shift;
  });
  return gather(values, std::move(picked));
}

}  // namespace

void PageValues::turn_to(const DataPage* page) {
  page_ = page;
  cursor_ = {};
  if (page != nullptr && page->index_runs) runs_ = RunReader(page->index_runs, page->index_width);
}

void PageValues::hand_over() {
  if (cursor_.blocks && cursor_.end < page_->value_count) chunk_.leave_cursor(std::move(cursor_));
  turn_to(nullptr);
}

void PageValues::decode_block_at(size_t position) {
  if (position >= page_->value_count) throw EndOfBytes();
  if (!cursor_.blocks) cursor_ = chunk_.take_cursor(*page_, position);
  FRAZIL_CHECK(position >= cursor_.first);
  if (position < cursor_.end) return;
  // Held here meanwhile, so that a decoder that has failed is not handed over.
  std::unique_ptr<PlainBlocks> blocks = std::move(cursor_.blocks);
  cursor_.block = {};
  if (blocks->skip(position - cursor_.end)) cursor_.end = position;
  for (;; check_stop()) {
    const PlainBlock next = blocks->next(page_->value_count - cursor_.end);
    cursor_.first = std::exchange(cursor_.end, cursor_.end + next.count);
    if (position >= cursor_.end) continue;
    cursor_.block = decode_plain(chunk_.column(), next.bytes, next.count);
    break;
  }
  cursor_.blocks = std::move(blocks);
}

size_t PageValues::block_end(size_t position) {
  if (!page_->blocks || position >= page_->value_count) return page_->value_count;
  decode_block_at(position);
  return cursor_.end;
}

Column PageValues::range(size_t first, size_t count) {
  if (first + count > page_->value_count) throw EndOfBytes();
  if (page_->values) return page_->values.slice(first, count);
  if (page_->index_runs) {
    Vector<uint32_t> indices(count);
    if (count > 0) runs_.read(first, count, indices.data());
    return from_dictionary(std::move(indices));
  }
  if (count == 0) return Column::empty(chunk_.column().type);
  std::vector<Column> parts;
  for (const size_t end = first + count; first < end; first = cursor_.end) {
    decode_block_at(first);
    parts.push_back(cursor_.block.slice(first - cursor_.first, std::min(end, cursor_.end) - first));
  }
  return join_parts(parts);
}

Column PageValues::pick(std::span<const uint32_t> positions, uint32_t shift) {
  if (page_->values) return gather_shifted(page_->values, positions, shift);
  if (page_->blocks) {
    std::vector<Column> parts;
    while (!positions.empty()) {
      decode_block_at(positions.front() + shift);
      const size_t count =
          std::ranges::partition_point(
              positions, [&](uint32_t position) { return position + shift < cursor_.end; }) -
          positions.begin();
      parts.push_back(gather_shifted(cursor_.block, positions.first(count),
                                     shift - static_cast<uint32_t>(cursor_.first)));
      positions = positions.subspan(count);
    }
    return join_parts(parts);
  }
  Vector<uint32_t> picked(positions.size());
  uint32_t* const out = picked.data();
  const uint32_t first = positions.front();
  const size_t extent = positions.back() - first + 1;
  if (positions.size() * kSparseRatio < extent) {
    runs_.pick(positions, shift, out);
  } else {
    Vector<uint32_t> unpacked(extent);
    const uint32_t* const all = unpacked.data();
    runs_.read(first + shift, extent, unpacked.data());
#pragma GCC unroll 4
    for (size_t i = 0; i < positions.size(); ++i) out[i] = all[positions[i] - first];
  }
  return from_dictionary(std::move(picked));
}

Column PageValues::from_dictionary(Vector<uint32_t> indices) {
  if (!dictionary_) dictionary_ = chunk_.dictionary();
  if (!indices.empty() && dictionary_.size() <= low_bits(page_->index_width)) {
    const uint32_t largest = vectorized([all = std::span(indices.data(), indices.size())] {
      uint32_t most = 0;
#pragma GCC unroll 4
      for (const uint32_t index : all) most = std::max(most, index);
      return most;
    });
    if (largest >= dictionary_.size()) {
      fail<ComputeError>("index {} is outside a dictionary of {}", largest, dictionary_.size());
    }
  }
  return Column::indexed(dictionary_, std::move(indices));
}

Column spread(const Column& values, size_t rows, const Bitmap& validity) {
  if (values.size() == rows) return values;
  if (values.size() == 0) return Column::constant(Column::nulls(values.type(), 1), rows);
  if (values.is_indexed() && !values.validity()) {
    Vector<uint64_t> words(divide_up(rows, 64));
    for (size_t i = 0; i < words.size(); ++i)
      words[i] = validity.word(i) & low_bits(std::min<size_t>(64, rows - 64 * i));
    Vector<uint32_t> indices(64 * words.size());
    expand_values(values.indices().data(), words, indices.data());
    indices.resize(rows);
    return Column::indexed(values.base(), std::move(indices), validity);
  }
  // A null row repeats the value before it, or else the first.
  Vector<uint32_t> positions(rows);
  uint32_t* out = positions.data();
  uint32_t seen = 0;
  for (size_t start = 0; start < rows; start += 64) {
    uint64_t word = validity.word(start / 64);
    for (size_t left = std::min<size_t>(64, rows - start); left > 0; --left, word >>= 1) {
      seen += word & 1;
      *out++ = std::max(seen, 1U) - 1;
    }
  }
  const Column taken = take(values, std::move(positions), validity);
  return values.is_flat() ? flatten(taken) : taken;
}

Column join_parts(std::span<const Column> parts) {
  if (parts.size() == 1) return parts[0];
  const bool share_base = std::ranges::all_of(parts, [&](const Column& part) {
    return part.is_indexed() && part.base().is(parts[0].base());
  });
  if (!share_base) return concat_columns(parts[0].type(), parts);
  size_t rows = 0;
  for (const Column& part : parts) rows += part.size();
  Vector<uint32_t> indices;
  indices.reserve(rows);
  for (const Column& part : parts) indices.append({part.indices().data(), part.size()});
  Bitmap validity;
  if (std::ranges::any_of(parts, &Column::may_have_nulls)) {
    BitmapBuilder bits;
    for (const Column& part : parts) bits.append(part.validity(), part.size());
    validity = bits.finish();
  }
  return Column::indexed(parts[0].base(), std::move(indices), std::move(validity));
}

}  // namespace frazil::parquet_io

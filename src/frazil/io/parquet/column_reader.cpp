#include "frazil/io/parquet/column_reader.h"

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/io/parquet/run_reader.h"
#include "frazil/platform/cpu.h"
#include "frazil/platform/expansion.h"

namespace frazil::parquet_io {
namespace {

// Below one row in this many, extracting single indices beats unpacking all of them.
constexpr size_t kSparseRatio = 6;

using Positions = std::span<const uint32_t>;

// Spreads stored values over rows, of which `validity` marks those that have one.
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

// The parts of a window that crosses pages. Indices into one dictionary stay indices.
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

class FlatColumnReader final : public ColumnReader {
 public:
  FlatColumnReader(Chunk& chunk, RowRange morsel) : chunk_(chunk), morsel_(morsel) {}

  Column read(RowRange window, const Indices* rows) override {
    std::vector<Column> parts;
    if (rows == nullptr || rows->size() == window.end - window.first) {
      for (size_t row = window.first; row < window.end; row = page_end_) {
        turn_to(row);
        parts.push_back(rows_from(row - page_->first_row, std::min(window.end, page_end_) - row));
      }
    } else {
      for (const uint32_t* next = rows->begin(); next != rows->end();) {
        turn_to(window.first + *next);
        const uint32_t* end = window.end <= page_end_
                                  ? rows->end()
                                  : std::lower_bound(next, rows->end(), page_end_ - window.first);
        parts.push_back(
            rows_at({next, end}, static_cast<uint32_t>(window.first - page_->first_row)));
        next = end;
      }
    }
    return join_parts(parts);
  }

 private:
  void turn_to(size_t row) {
    if (row < page_end_) return;
    page_ = nullptr;  // The next page can then reuse its memory, which is still in the cache.
    page_ = chunk_.page_at(row, morsel_);
    page_end_ = page_->first_row + page_->rows;
    if (page_->values) return;
    if (!dictionary_) dictionary_ = chunk_.dictionary();
    runs_ = RunReader(page_->index_runs, page_->index_width);
  }

  Column rows_from(size_t first, size_t count) {
    const size_t position = page_->position_of(first);
    const Column values = values_from(position, page_->position_of(first + count) - position);
    return spread(values, count, page_->validity.slice(first));
  }

  // Here and below, `shift` is added modulo 2^32, since a window may start before its page.
  Column rows_at(Positions rows, uint32_t shift) {
    if (!page_->validity) return values_at(rows, shift);
    Vector<uint32_t> positions(rows.size());
    size_t found = 0;
    const Bitmap validity = vectorized([&] {
      return Bitmap::from_test(rows.size(), [&](size_t i) {
        const uint32_t row = rows[i] + shift;
        const bool is_valid = page_->validity[row];
        positions[found] = page_->position_of(row);
        found += static_cast<size_t>(is_valid);
        return is_valid;
      });
    });
    const Column values = found > 0 ? values_at({positions.data(), found}, 0) : values_from(0, 0);
    return spread(values, rows.size(), validity);
  }

  Column values_from(size_t first, size_t count) {
    if (page_->values) return page_->values.slice(first, count);
    Vector<uint32_t> indices(count);
    if (count > 0) runs_.read(first, count, indices.data());
    return from_dictionary(std::move(indices));
  }

  Column values_at(Positions positions, uint32_t shift) {
    Vector<uint32_t> picked(positions.size());
    uint32_t* const out = picked.data();
    if (page_->values) {
      vectorized([=] {
        for (size_t i = 0; i < positions.size(); ++i) out[i] = positions[i] + shift;
      });
      return gather(page_->values, std::move(picked));
    }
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

  Column from_dictionary(Vector<uint32_t> indices) const {
    if (!indices.empty() && dictionary_.size() <= low_bits(page_->index_width)) {
      const uint32_t largest = vectorized([all = Positions(indices.data(), indices.size())] {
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

  Chunk& chunk_;
  RowRange morsel_;
  std::shared_ptr<const DataPage> page_;
  size_t page_end_ = 0;
  Column dictionary_;
  RunReader runs_;
};

}  // namespace

std::unique_ptr<ColumnReader> flat_column_reader(Chunk& chunk, RowRange morsel) {
  return std::make_unique<FlatColumnReader>(chunk, morsel);
}

}  // namespace frazil::parquet_io

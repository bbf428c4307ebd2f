#include "frazil/io/parquet/chunk_encoder.h"

#include <bit>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/io/parquet/bloom_filter.h"
#include "frazil/io/parquet/page_header.h"
#include "frazil/io/parquet/thrift_writer.h"
#include "frazil/io/sink/file_sink.h"

namespace frazil::parquet_io {
namespace {

class ChunkEncoder {
 public:
  ChunkEncoder(std::span<const LeafPiece> pieces, const LeafFormat& format)
      : pieces_(pieces), format_(format) {}

  EncodedChunk run() {
    for (const LeafPiece& piece : pieces_) {
      values_.push_back(piece.values);
      chunk_.entries += piece.entries;
      chunk_.nulls += piece.entries - piece.values.size();
    }
    const bool is_enum = format_.labels && format_.labels.size() > 0;
    dictionary_ = is_enum ? dictionary_of(format_.labels, values_) : make_dictionary(values_);
    has_only_used_values_ = dictionary_ && !is_enum;
    if (format_.has_bloom_filter) {
      chunk_.bloom_filter = make_bloom_filter(
          has_only_used_values_ ? std::span(&dictionary_->values, 1) : values_, format_.column);
    }
    if (dictionary_) {
      append_plain(body_, dictionary_->values, format_.column);
      add_page(PageType::Dictionary, dictionary_->values.size(), Encoding::Plain);
      chunk_.dictionary_bytes = chunk_.pages.size();
    }
    for (size_t first = 0, end = 0; first < pieces_.size(); first = end) {
      for (size_t bytes = 0; end < pieces_.size() && bytes <= format_.page_bytes; ++end) {
        bytes += dictionary_ ? 2 * pieces_[end].entries
                             : own_bytes(values_[end]) + pieces_[end].entries / 8;
      }
      add_data_page(first, end);
    }
    if (is_bounded_) chunk_.bounds = encode_bounds(find_extremes(page_extremes_), format_.column);
    return std::move(chunk_);
  }

 private:
  void add_data_page(size_t first, size_t end) {
    const std::span<const LeafPiece> pieces = pieces_.subspan(first, end - first);
    const std::span<const Column> values = std::span(values_).subspan(first, end - first);
    size_t entries = 0;
    size_t count = 0;
    EncodedPage& page = chunk_.data_pages.emplace_back();
    for (const LeafPiece& piece : pieces) {
      entries += piece.entries;
      count += piece.values.size();
      page.rows += format_.repetition_bits > 0
                       ? std::count(piece.repetitions.begin(), piece.repetitions.end(), 0)
                       : piece.entries;
    }
    page.nulls = entries - count;
    page.has_values = count > 0;
    if (page.has_values && format_.statistics.any()) page.bounds = page_bounds(values, count);
    if (format_.repetition_bits > 0)
      add_levels(pieces, &LeafPiece::repetitions, format_.repetition_bits);
    if (format_.definition_bits > 0) {
      pieces[0].definitions.empty()
          ? add_validity(pieces, entries, count)
          : add_levels(pieces, &LeafPiece::definitions, format_.definition_bits);
    }
    if (dictionary_) {
      const size_t width = std::max<size_t>(1, std::bit_width(dictionary_->values.size() - 1));
      body_.push_back(static_cast<uint8_t>(width));
      append_runs(body_, {dictionary_->indices.data() + position_, count}, width);
      position_ += count;
    } else if (format_.column.type == Boolean) {
      append_plain(body_, concat_columns(Boolean, values), format_.column);
    } else {
      for (const Column& piece : values) append_plain(body_, piece, format_.column);
    }
    const size_t start = chunk_.pages.size();
    add_page(PageType::Data, entries, dictionary_ ? Encoding::RleDictionary : Encoding::Plain);
    page.stored_bytes = chunk_.pages.size() - start;
  }

  // Of the next page, which has these values.
  EncodedBounds page_bounds(std::span<const Column> values, size_t count) {
    const Column distinct = dictionary_ ? used_entries(count) : Column();
    const std::optional<Extremes> found =
        find_extremes(distinct ? std::span(&distinct, 1) : values);
    if (found) page_extremes_.insert(page_extremes_.end(), {found->lower, found->upper});
    is_bounded_ &= found.has_value();
    return encode_bounds(found, format_.column);
  }

  // The dictionary's values that its next `count` indices name.
  Column used_entries(size_t count) const {
    const Column& entries = dictionary_->values;
    if (has_only_used_values_ && count == dictionary_->indices.size()) return entries;
    Vector<uint8_t> is_used(entries.size(), 0);
    for (const uint32_t index : std::span(dictionary_->indices.data() + position_, count)) {
      is_used[index] = 1;
    }
    Vector<uint32_t> used;
    for (uint32_t index = 0; index < is_used.size(); ++index) {
      if (is_used[index] != 0) used.push_back(index);
    }
    return gather(entries, Indices(std::move(used)));
  }

  // Levels follow their length.
  template <typename Append>
  void add_counted(const Append& append) {
    const size_t start = body_.size() + sizeof(uint32_t);
    body_.resize(start);
    append();
    store(&body_[start - sizeof(uint32_t)], static_cast<uint32_t>(body_.size() - start));
  }

  void add_levels(std::span<const LeafPiece> pieces, Indices LeafPiece::* member, size_t width) {
    Vector<uint32_t> levels;
    for (const LeafPiece& piece : pieces) levels.append({(piece.*member).data(), piece.entries});
    add_counted([&] { append_runs(body_, levels, width); });
  }

  // A bitmap is a run of packed levels already.
  void add_validity(std::span<const LeafPiece> pieces, size_t entries, size_t count) {
    add_counted([&] {
      if (count == 0 || count == entries) {
        append_varint(body_, 2 * entries);
        body_.push_back(count > 0 ? 1 : 0);
        return;
      }
      BitmapBuilder bits;
      for (const LeafPiece& piece : pieces) bits.append(piece.validity, piece.entries);
      append_varint(body_, 2 * divide_up(entries, 8) + 1);
      body_.append({bits.finish().buffer().data(), divide_up(entries, 8)});
    });
  }

  void add_page(PageType type, size_t entries, Encoding encoding) {
    if (std::max(body_.size(), entries) > INT32_MAX / 2) {
      fail<ComputeError>(
          "the rows of one batch take more than the 1 GiB that a Parquet page can hold");
    }
    const Buffer stored = format_.codec == Codec::None
                              ? body_.share()
                              : compress(format_.codec, format_.level, text_of(body_));
    Bytes& out = chunk_.pages;
    const size_t start = out.size();
    ThriftWriter::append_struct(out, [&](ThriftWriter& header) {
      header.int32(1, static_cast<size_t>(type));
      header.int32(2, body_.size());
      header.int32(3, stored.size());
      header.nested(type == PageType::Data ? 5 : 7, [&](ThriftWriter& details) {
        details.int32(1, entries);
        details.int32(2, static_cast<size_t>(encoding));
        if (type != PageType::Data) return;
        details.int32(3, static_cast<size_t>(Encoding::Rle));
        details.int32(4, static_cast<size_t>(Encoding::Rle));
      });
    });
    chunk_.uncompressed_bytes += out.size() - start + body_.size();
    out.append({stored.data(), stored.size()});
    body_.clear();
  }

  std::span<const LeafPiece> pieces_;
  const LeafFormat& format_;
  std::vector<Column> values_;
  std::optional<Dictionary> dictionary_;
  bool has_only_used_values_ = false;
  size_t position_ = 0;  // In the dictionary's indices.
  std::vector<Column> page_extremes_;
  bool is_bounded_ = true;  // Whether every page with values has extremes.
  Bytes body_;
  EncodedChunk chunk_;
};

}  // namespace

EncodedChunk encode_chunk(std::span<const LeafPiece> pieces, const LeafFormat& format) {
  return ChunkEncoder(pieces, format).run();
}

}  // namespace frazil::parquet_io

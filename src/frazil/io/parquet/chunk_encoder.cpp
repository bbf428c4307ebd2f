#include "frazil/io/parquet/chunk_encoder.h"

#include <bit>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/io/parquet/page_header.h"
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
    if (format_.has_statistics) {
      chunk_.bounds = find_bounds(
          dictionary_ && !is_enum ? std::span(&dictionary_->values, 1) : values_, format_.column);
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
    return std::move(chunk_);
  }

 private:
  void add_data_page(size_t first, size_t end) {
    const std::span<const LeafPiece> pieces = pieces_.subspan(first, end - first);
    const std::span<const Column> values = std::span(values_).subspan(first, end - first);
    size_t entries = 0;
    size_t count = 0;
    for (const LeafPiece& piece : pieces) {
      entries += piece.entries;
      count += piece.values.size();
    }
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
    add_page(PageType::Data, entries, dictionary_ ? Encoding::RleDictionary : Encoding::Plain);
    ++chunk_.data_pages;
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

  // The header is a Thrift struct: each member follows a byte that has its type, and how far its
  // number is from the last.
  void add_page(PageType type, size_t entries, Encoding encoding) {
    constexpr uint8_t kNextInteger = 0x15;
    constexpr uint8_t kStruct = 0x0C;
    if (std::max(body_.size(), entries) > INT32_MAX / 2) {
      fail<ComputeError>(
          "the rows of one batch take more than the 1 GiB that a Parquet page can hold");
    }
    const Buffer stored =
        format_.codec == Codec::None
            ? body_.share()
            : compress(format_.codec, format_.level,
                       {reinterpret_cast<const char*>(body_.data()), body_.size()});
    Bytes& out = chunk_.pages;
    const size_t start = out.size();
    const auto add_integers = [&](std::initializer_list<size_t> values) {
      for (const size_t value : values) {
        out.push_back(kNextInteger);
        append_varint(out, 2 * value);
      }
    };
    add_integers({static_cast<size_t>(type), body_.size(), stored.size()});
    out.push_back((type == PageType::Data ? 0x20 : 0x40) | kStruct);
    add_integers({entries, static_cast<size_t>(encoding)});
    constexpr auto kLevels = static_cast<size_t>(Encoding::Rle);
    if (type == PageType::Data) add_integers({kLevels, kLevels});
    out.resize(out.size() + 2, 0);  // Ends both structs.
    chunk_.uncompressed_bytes += out.size() - start + body_.size();
    out.append({stored.data(), stored.size()});
    body_.clear();
  }

  std::span<const LeafPiece> pieces_;
  const LeafFormat& format_;
  std::vector<Column> values_;
  std::optional<Dictionary> dictionary_;
  size_t position_ = 0;  // In the dictionary's indices.
  Bytes body_;
  EncodedChunk chunk_;
};

}  // namespace

EncodedChunk encode_chunk(std::span<const LeafPiece> pieces, const LeafFormat& format) {
  return ChunkEncoder(pieces, format).run();
}

}  // namespace frazil::parquet_io

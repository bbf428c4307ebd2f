#include "frazil/io/text/text_format.h"

#include "frazil/base/check.h"
#include "frazil/column/categories.h"
#include "frazil/column/expanded_bytes.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/io/sink/write_queue.h"

namespace frazil {
namespace {

// How many times a batch's bytes the text of one piece may take.
constexpr size_t kBatchesInPiece = 2;

Codec codec_named(const std::string& name) {
  if (name == "gzip") return Codec::Gzip;
  if (name == "zstd") return Codec::Zstd;
  if (name == "uncompressed") return Codec::None;
  fail<ArgumentError>("`compression` must be 'uncompressed', 'gzip' or 'zstd', got '{}'", name);
}

std::string suffix_of(Codec codec) {
  if (codec == Codec::None) return "";
  return codec == Codec::Gzip ? ".gz" : ".zst";
}

class TextWriter final : public SinkWriter {
 public:
  TextWriter(OutputFile& file, TextEncoder encoder, Codec codec, std::optional<int> level)
      : file_(file), encoder_(std::move(encoder)), codec_(codec), level_(level) {
    // Even without text, a compressed file has one member.
    write(packed(Buffer::copy_of(encoder_.start.data(), encoder_.start.size())));
  }

  Job accept(Batch batch) override {
    if (batch.rows == 0) return {};
    const std::vector<Piece> pieces = cut_into_pieces(batch);
    const size_t first_number = std::exchange(accepted_, accepted_ + pieces.size());
    return [this, first_number, pieces, batch = std::move(batch)] {
      for (size_t i = 0, start = 0; i < pieces.size(); start = pieces[i++].end) {
        queue_.add(first_number + i, pieces[i].bytes, [&] {
          return encode(batch.slice(start, pieces[i].end - start), first_number + i == 0);
        });
      }
    };
  }

  void finish() override {
    if (!encoder_.end.empty()) {
      write(packed(Buffer::copy_of(encoder_.end.data(), encoder_.end.size())));
    }
  }

 private:
  struct Piece {
    size_t end;
    size_t bytes;
  };

  // Text can take many times its values' size, as with a label or a column's name in each row.
  std::vector<Piece> cut_into_pieces(Batch batch) const {
    for (Column& column : batch.columns) {
      if (column.type().has_categories()) column = decode_categories(column);
    }
    const size_t most = kBatchesInPiece * batch_byte_limit();
    const size_t bytes =
        2 * expanded_bytes(batch, worker_share()) + batch.rows * encoder_.row_bytes;
    if (bytes <= most) return {{batch.rows, bytes}};
    Vector<size_t> row_bytes(batch.rows, encoder_.row_bytes / 2);
    for (const Column& column : batch.columns) add_row_bytes(column, row_bytes);
    std::vector<Piece> pieces;
    for (const size_t end : run_ends(row_bytes, most / 2)) pieces.push_back({end, most});
    return pieces;
  }

  WriteQueue::Write encode(Batch rows, bool is_first) {
    for (Column& column : rows.columns) column = flatten(column);
    return [this, bytes = packed(encoder_.encode(rows, is_first))] { write(bytes); };
  }

  Buffer packed(const Buffer& text) const {
    return codec_ == Codec::None ? text : compress(codec_, level_, {text.as<char>(), text.size()});
  }
  void write(const Buffer& bytes) { file_.write({bytes.as<char>(), bytes.size()}); }

  OutputFile& file_;
  TextEncoder encoder_;
  Codec codec_;
  std::optional<int> level_;
  size_t accepted_ = 0;
  WriteQueue queue_;
};

class TextFormat final : public OutputFormat {
 public:
  TextFormat(std::string extension, const TextCompression& options,
             std::function<TextEncoder(const Schema&)> make_encoder)
      : extension_(std::move(extension)),
        codec_(codec_named(options.compression)),
        level_(compression_level(codec_, options.compression_level)),
        checks_extension_(options.check_extension),
        make_encoder_(std::move(make_encoder)) {}

  std::string extension() const override { return extension_ + suffix_of(codec_); }

  void check_path(const std::string& path) const override {
    const bool looks_compressed =
        path.ends_with(".gz") || path.ends_with(".zst") || path.ends_with(".zstd");
    const bool fits = codec_ == Codec::None ? !looks_compressed : path.ends_with(suffix_of(codec_));
    const bool has_extension = path.find('.', path.rfind('/') + 1) != std::string::npos;
    if (fits || !has_extension || !checks_extension_) return;
    fail<InvalidOperationError>(
        "the name '{}' does not fit `compression`: gzip files end in .gz, zstd files in .zst, and "
        "others in neither; pass check_extension=False to allow it",
        path);
  }

  std::unique_ptr<SinkWriter> open(OutputFile& file, const Schema& schema) const override {
    return std::make_unique<TextWriter>(file, make_encoder_(schema), codec_, level_);
  }

 private:
  std::string extension_;
  Codec codec_;
  std::optional<int> level_;
  bool checks_extension_;
  std::function<TextEncoder(const Schema&)> make_encoder_;
};

}  // namespace

std::shared_ptr<const OutputFormat> text_format(
    std::string extension, const TextCompression& compression,
    std::function<TextEncoder(const Schema&)> make_encoder) {
  return std::make_shared<TextFormat>(std::move(extension), compression, std::move(make_encoder));
}

}  // namespace frazil

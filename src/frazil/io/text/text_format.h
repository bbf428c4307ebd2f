// What the writers of the text formats share. Each batch is formatted and compressed on its
// own, so a compressed file is a series of gzip members or zstd frames.
#pragma once

#include "frazil/io/codec/codec.h"
#include "frazil/io/sink/file_sink.h"

namespace frazil {

struct TextEncoder {
  std::string start;
  std::string end;
  // Takes flat columns. Called on many threads at once.
  std::function<Buffer(const Batch& batch, bool is_first)> encode;
  // The most that a row's text takes beyond twice the size of its values.
  size_t row_bytes = 0;
};

std::shared_ptr<const OutputFormat> text_format(
    std::string extension, const TextCompression& compression,
    std::function<TextEncoder(const Schema&)> make_encoder);

}  // namespace frazil

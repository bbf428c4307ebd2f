// A text file cut into blocks of whole records, so that threads can parse them independently.
//
// Whether a line end lies within quotes depends on all the text before it. So blocks are cut
// sequentially, by a pass that is far quicker than parsing.
#pragma once

#include "frazil/io/text/text_stream.h"
#include "frazil/plan/file_dataset.h"

namespace frazil {

struct TextBlock {
  Buffer bytes;  // An allocated buffer, which its reader may overwrite.
  size_t first_line = 1;
  bool is_last = false;

  std::string_view text() const { return {bytes.as<char>(), bytes.size()}; }
};

// Where a file's records lie.
struct TextBody {
  // The body starts where the stream now stands.
  explicit TextBody(const TextStream& stream);

  TextFile source;
  size_t offset;
  size_t first_line;
  bool is_plain;
  size_t file_size;
  size_t estimated_rows;
};

// The length of the complete records at the start of `text`, after which more text follows.
using WholeRecords = std::function<size_t(std::string_view text)>;

// Gives a morsel's blocks in turn. In a lossy encoding they are valid UTF-8.
using NextBlock = std::function<std::optional<TextBlock>()>;

using OpenTextReader =
    std::function<std::unique_ptr<MorselReader>(NextBlock, std::span<const size_t> columns)>;

std::shared_ptr<const FileDataset> text_dataset(std::shared_ptr<const Schema> schema, TextBody body,
                                                WholeRecords whole_records,
                                                OpenTextReader open_reader);

// Visits all of a file's blocks, with their numbers, on several threads.
void for_each_block(const TextBody& body, WholeRecords whole_records,
                    const std::function<void(size_t, const TextBlock&)>& visit);

// Maps byte positions in one block to line numbers. It is quickest for positions close together.
class LineFinder {
 public:
  LineFinder(const TextFile& source, const TextBlock& block)
      : source_(&source), text_(block.text()), line_(block.first_line) {}

  size_t line_at(size_t position);

 private:
  const TextFile* source_;
  std::string_view text_;
  size_t position_ = 0;
  size_t line_;
};

}  // namespace frazil

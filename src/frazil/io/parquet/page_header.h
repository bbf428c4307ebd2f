// The header before each page, by which we step from page to page without reading their contents.
#pragma once

#include "frazil/fs/input_file.h"
#include "frazil/io/parquet/format.h"

namespace frazil::parquet_io {

enum class PageType : uint8_t { Data = 0, Index = 1, Dictionary = 2, DataV2 = 3 };

struct PageHeader {
  PageType type = PageType::Index;
  Encoding encoding = Encoding::Plain;
  Encoding definition_encoding = Encoding::Rle;
  Encoding repetition_encoding = Encoding::Rle;
  bool is_compressed = true;
  size_t body_offset = 0;  // In the file.
  size_t stored_size = 0;
  size_t size = 0;
  std::optional<uint32_t> checksum = {};  // CRC-32, of the stored bytes.
  size_t value_count = 0;                 // Nulls included.
  // In DataV2, these come first and are not compressed.
  size_t repetition_bytes = 0;
  size_t definition_bytes = 0;

  bool has_indices() const {
    return encoding == Encoding::RleDictionary || encoding == Encoding::PlainDictionary;
  }
};

PageHeader read_page_header(const InputFile& file, size_t offset);

}  // namespace frazil::parquet_io

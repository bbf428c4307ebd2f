// The one table in a zip archive.
#pragma once

#include "frazil/fs/input_file.h"
#include "frazil/io/codec/byte_stream.h"

namespace frazil {

// The archive's only file, or else its only one that is named as a table of text. Folders and what
// archivers add, such as __MACOSX, do not count. Null if the archive is an office document. Throws
// ComputeError if it is unclear which file is meant.
std::unique_ptr<ByteStream> open_zip_member(const ScanFile& archive);

}  // namespace frazil

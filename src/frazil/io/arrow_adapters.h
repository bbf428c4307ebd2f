// Our files and schemas as the Arrow C++ library's, for the formats that call it.
#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <vector>

#include "frazil/arrow/arrow_library.h"

namespace frazil {

class InputFile;
class Schema;

std::shared_ptr<arrow::io::RandomAccessFile> arrow_input(std::shared_ptr<const InputFile> file);

const arrow::DataType& without_extension(const arrow::DataType& type);

// The Arrow schema to write in a file. Arrow has no 128-bit integers, so those become 64-bit ones,
// and their leaf numbers are added to `wide_leaves` for widen_integers().
std::shared_ptr<arrow::Schema> stated_schema(const Schema& schema, bool string_views,
                                             std::vector<size_t>& wide_leaves);

}  // namespace frazil

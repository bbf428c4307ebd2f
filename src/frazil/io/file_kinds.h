// Recognises binary formats by their magic bytes, so that a reader that is given the wrong kind of
// file can name the right one.
#pragma once

#include <string>
#include <string_view>

namespace frazil {

class InputFile;

// What the file is and how to read it: "a Parquet file; use read_parquet". Empty if it is unknown,
// as text is. The more of the file's start is given, the more kinds are told apart.
std::string describe_file_kind(std::string_view start);
std::string describe_file_kind(const InputFile& file);

}  // namespace frazil

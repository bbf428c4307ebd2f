// From the inputs that a user gives to the files that a scan reads.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "frazil/fs/input_file.h"
#include "frazil/io/scan_options.h"

namespace frazil {

// The files of each input in turn, numbered. FileSystem::find has the rules for folders and globs.
std::vector<ScanFile> expand_inputs(std::span<const Input> inputs, const ScanOptions& options);

// For plans: "[a.csv]", or "[a.csv, ... 3 other sources]".
std::string describe_inputs(std::span<const Input> inputs);

}  // namespace frazil

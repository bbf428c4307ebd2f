// From the inputs that a user gives to the files that a scan reads.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "frazil/fs/file_system.h"
#include "frazil/io/scan_options.h"

namespace frazil {

// The result refers to `options`.
SearchOptions search_options(std::span<const Input> inputs, const ScanOptions& options,
                             FirstRead first_read, std::shared_ptr<KnownFooters> footers = nullptr);

// The files of each input in turn, numbered. FileSystem::find has the rules for folders and globs.
std::vector<ScanFile> expand_inputs(std::span<const Input> inputs, const ScanOptions& options,
                                    const SearchOptions& search);
// Its last step: drops the hidden ones, and numbers the others.
std::vector<ScanFile> numbered(std::vector<ScanFile> files, const SearchOptions& search);

// For plans: "[a.csv]", or "[a.csv, ... 3 other sources]".
std::string describe_inputs(std::span<const Input> inputs);

}  // namespace frazil

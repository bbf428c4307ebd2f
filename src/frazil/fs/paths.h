// From the paths that a user gives to the files that a scan reads.
#pragma once

#include "frazil/fs/input_file.h"
#include "frazil/io/scan_options.h"

namespace frazil {

// Replaces a leading "~/" with the home folder, and a file:// URL with its path, unescaped. Refuses
// a path with a zero byte in it.
FRAZIL_EXPORT std::string resolve_path(const std::string& path);

// Each input in turn, where a folder or a glob gives its files in sorted order.
//
// A folder is searched at every depth, but for its empty files and for hidden names.
// A glob has *, ? and [...] within a name, and ** for any depth; as in a shell, they match no
// leading ".". A local path that exists as it is spelled is never taken for a glob.
//
// Whatever may hide rows is an error: a link that leads nowhere, a name in a list that finds
// nothing, or the folder of a table that has a log.
std::vector<ScanFile> expand_inputs(std::span<const Input> inputs, const ScanOptions& options);

// Whether a path within a folder has a name that writers use for markers and unfinished output:
// one that starts with "." or "_", and is not a partition's.
bool is_hidden(const std::filesystem::path& relative);

// Whether it is a folder, but not a link to one that holds it, which would be listed for ever.
bool can_descend(const std::filesystem::path& path);

// Hands over all bytes of a file in order.
FRAZIL_EXPORT void read_in_parts(const InputFile& file,
                                 const std::function<void(std::string_view)>& take);

// For plans: "[a.csv]", or "[a.csv, ... 3 other sources]".
std::string describe_inputs(std::span<const Input> inputs);

// Spells all bytes but letters, digits and "-._~" as %XX.
std::string percent_encode(std::string_view text);
std::string percent_decode(std::string_view text);

}  // namespace frazil

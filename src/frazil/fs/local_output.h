// Writes local files so that they appear atomically and survive a crash.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "frazil/base/export.h"
#include "frazil/fs/output_file.h"

namespace frazil {

// Bytes go to a temporary file in the same folder, which publish() syncs and renames. Where the
// file system allows it, that file has no name until then, so even a killed process leaves nothing.
// A link is followed, and a replaced file keeps its owner, group, mode and ACL.
//
// Where a rename is impossible or would lose those, publish() copies the bytes into the old file.
// Pipes and devices are written directly.
std::unique_ptr<OutputFile> local_output(const std::string& path, bool make_folders);

// A new file in a folder that no reader sees yet, so it is written in place and not synced. Errors
// name it `final_path`.
FRAZIL_EXPORT std::unique_ptr<OutputFile> private_output(const std::filesystem::path& path,
                                                         std::string final_path);

// A new file that readers will know of only later. It is written in place, and goes to disk as it
// grows, but is durable only after sync_files().
std::unique_ptr<OutputFile> unsynced_output(const std::string& path);

// Makes these files below `top` durable, and their names. `descriptor` is an open file of the same
// file system, or else negative. Errors name `shown_path`.
void sync_files(const std::filesystem::path& top, std::span<const std::string> names,
                int descriptor, const std::string& shown_path);

// Starts the name of a staging folder, which holds a write's unfinished files.
constexpr std::string_view kStagingPrefix = ".frazil-staging-";

// Makes a folder and its parents, but never a staging folder. A missing one was removed when its
// write ended, and a cluster task that outlives the write must not create it again.
std::error_code create_folders(const std::filesystem::path& folder);

// Makes the renames in a folder durable, where the file system can.
void sync_folder(const std::filesystem::path& folder);

// If `error` is set, throws IoError as "cannot write '<path>': <reason>".
void check_write(const std::error_code& error, const std::filesystem::path& path);

// Sixteen random hexadecimal digits.
std::string random_token();

}  // namespace frazil

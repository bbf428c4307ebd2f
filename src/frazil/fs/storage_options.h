// The `storage_options` of a scan or a sink: how to reach a remote file system, and as whom.
#pragma once

#include <map>
#include <string>

#include "frazil/base/export.h"

namespace frazil {

using StorageOptions = std::map<std::string, std::string>;

// The options that a stored plan may hold: those known not to be secret, and with any user name and
// password removed from URLs.
FRAZIL_EXPORT StorageOptions public_options(const StorageOptions& options);

// `over`, plus those of `options` that it does not set under any spelling.
FRAZIL_EXPORT StorageOptions merge_options(const StorageOptions& options,
                                           const StorageOptions& over);

}  // namespace frazil

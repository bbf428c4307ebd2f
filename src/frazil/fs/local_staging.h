// Staging for a local target. The staging folder lies on the target's file system, so files are
// published by renaming them, and whole folders by an atomic exchange where the system has one.
//
// Staged folders get the permissions of the target's, so that a new file gets the group and ACL
// that it would get there. New files then take over the permissions of those that they replace.
#pragma once

#include <memory>
#include <string>

#include "frazil/fs/staging.h"

namespace frazil {

std::unique_ptr<Staging> local_staging(const FileSystem& system, const std::string& target);

}  // namespace frazil

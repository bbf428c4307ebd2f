// The machine's own disks and mounts. It takes plain paths, "~/" paths and file:// URLs.
#pragma once

#include <memory>

#include "frazil/fs/file_system.h"

namespace frazil {

std::shared_ptr<const FileSystem> local_file_system();

}  // namespace frazil

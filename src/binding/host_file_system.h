// The file system for the URLs that Python holds: those of fsspec, and those whose secrets it
// hides.
#pragma once

#include <memory>
#include <string>

#include "binding/module.h"
#include "frazil/fs/file_system.h"

namespace frazil::binding {

struct Location {
  std::string path;
  std::shared_ptr<const FileSystem> host = {};
};

// From a path, or from the pair that `frazil.storage.urls.location` gives: a URL without its
// secrets, and the object that reaches the files there. Call it with the GIL.
Location to_location(nb::handle given);

void bind_credentials(nb::module_& module);

}  // namespace frazil::binding

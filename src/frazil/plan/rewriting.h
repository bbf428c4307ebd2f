// A query that replaces what it reads would lose whatever another writer puts there meanwhile.
// Sources and sinks of files implement these, so that such a write can fail instead.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frazil/base/export.h"

namespace frazil {

class Sink;

class FRAZIL_EXPORT ReadsPaths {
 public:
  virtual ~ReadsPaths() = default;
  // Files, folders and globs. None if the source may read anything.
  virtual std::optional<std::vector<std::string>> paths() const = 0;
};

class RewritingSink {
 public:
  virtual ~RewritingSink() = default;
  // The sink for one run, which expects its target as it is now. Call it before any scan opens.
  virtual std::shared_ptr<const Sink> starting_now() const = 0;
};

}  // namespace frazil

// Where rows go, when they are not collected. File formats implement these.
#pragma once

#include <functional>

#include "frazil/base/export.h"
#include "frazil/column/batch.h"
#include "frazil/column/schema.h"

namespace frazil {

// Destroying a writer before finish() has returned must leave its target as it was.
class SinkWriter {
 public:
  using Job = std::function<void()>;

  virtual ~SinkWriter() = default;

  // Takes the next rows, whose columns have any form. Calls come one at a time and in row order,
  // so keep them short: heavy work belongs in the returned job, if any, which runs beside other
  // calls and jobs. Jobs must not wait for each other, and may never run if the query fails.
  virtual Job accept(Batch batch) = 0;

  // Called once, after every job. Publishes the output.
  virtual void finish() = 0;
};

class FRAZIL_EXPORT Sink {
 public:
  virtual ~Sink() = default;
  virtual std::unique_ptr<SinkWriter> open(const Schema& schema) const = 0;
};

}  // namespace frazil

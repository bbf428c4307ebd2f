// A query's rows, in order and a part at a time. The query runs on threads of its own, and only a
// bounded distance ahead of the parts that have been taken.
#pragma once

#include "frazil/api/data_frame.h"
#include "frazil/base/export.h"

struct ArrowArrayStream;

namespace frazil {

// One thread uses it at a time.
class FRAZIL_EXPORT BatchStream {
 public:
  // Each part but the last has `rows` rows, if that is given. The query starts at the first next().
  explicit BatchStream(LazyFrame query, std::optional<size_t> rows = {}, QueryOptions options = {});
  BatchStream(BatchStream&&) noexcept;
  BatchStream& operator=(BatchStream&&) = delete;
  ~BatchStream();  // Stops the query, and waits for it.

  Schema schema() const;
  // None at the end. Throws what the query threw.
  std::optional<DataFrame> next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Hands frames to another library as they are asked for, through the Arrow C stream interface.
// `next` gives none at the end, as a BatchStream's does.
FRAZIL_EXPORT void export_frames(Schema schema, std::function<std::optional<DataFrame>()> next,
                                 ArrowArrayStream* out);

}  // namespace frazil

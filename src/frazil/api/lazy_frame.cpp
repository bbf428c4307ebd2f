#include "frazil/api/lazy_frame.h"

#include "frazil/api/data_frame.h"

namespace frazil {

DataFrame LazyFrame::collect(const QueryOptions& options) const {
  return DataFrame(run_query(plan_, options));
}

}  // namespace frazil

#include "frazil/plan/source.h"

#include "frazil/base/check.h"
#include "frazil/syntax/options.h"

namespace frazil {

Options Source::recipe() const {
  fail<InvalidOperationError>("cannot serialise a query whose source ({}) is tied to this process",
                              describe());
}

}  // namespace frazil

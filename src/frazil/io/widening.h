// A scan fixes its types before it reads, so a later value that does not fit them is an error. An
// eager read has returned nothing by then, so it can retry with types inferred from every value.
#pragma once

#include "frazil/base/error.h"
#include "frazil/io/scan_options.h"

namespace frazil {

// Thrown only by scans with `may_widen`, so that it never reaches a user.
class FRAZIL_EXPORT NeedsWiderTypes : public ComputeError {
 public:
  NeedsWiderTypes() : ComputeError("a value does not fit the type that was guessed for it") {}
  const char* name() const noexcept override { return "_NeedsWiderTypes"; }
};

// Calls `read` with scan options, a second time if the first types prove too narrow.
template <typename Read>
auto read_widening(ScanOptions scan, const Read& read) {
  try {
    scan.may_widen = true;
    return read(scan);
  } catch (const NeedsWiderTypes&) {
    scan.may_widen = false;
    scan.is_widened = true;
    return read(scan);
  }
}

}  // namespace frazil

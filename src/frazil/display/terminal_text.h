// Text as a terminal shows it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "frazil/base/export.h"

namespace frazil {

// The columns that a terminal needs for one line.
FRAZIL_EXPORT size_t display_width(std::string_view line);

// The line, or as much as fits in `width` columns with an ellipsis after it.
FRAZIL_EXPORT std::string fit_to_width(std::string_view line, size_t width);

enum class Newlines : uint8_t { Escape, Keep, KeepWithTabs };

// Spells what a terminal would act on, rather than show, as JSON does: control characters, and the
// marks that reorder text. A byte that is not UTF-8 becomes U+FFFD.
FRAZIL_EXPORT std::string escape_controls(std::string_view text,
                                          Newlines newlines = Newlines::Escape);

}  // namespace frazil

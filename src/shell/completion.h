// What the word before the cursor could become.
#pragma once

#include "shell/session.h"

namespace frazil::shell {

struct Completion {
  size_t start = 0;                     // Of the text that a candidate replaces.
  std::vector<std::string> candidates;  // Sorted.
};

// `text` is the statement so far, with any part of it after the cursor.
Completion complete(Session& session, const std::string& text, size_t cursor);

}  // namespace frazil::shell

#include "frazil/base/regex.h"

#include <re2/re2.h>

#include "frazil/base/check.h"

namespace frazil {

struct Regex::Compiled : RE2 {
  using RE2::RE2;
};

Regex::Regex(std::string_view pattern)
    : compiled_(std::make_unique<Compiled>(re2::StringPiece(pattern), RE2::Quiet)) {
  if (!compiled_->ok()) {
    fail<ComputeError>("invalid regular expression '{}': {}", pattern, compiled_->error());
  }
}

Regex::~Regex() = default;

bool Regex::contains(std::string_view text) const { return RE2::PartialMatch(text, *compiled_); }

}  // namespace frazil

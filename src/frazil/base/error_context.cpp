#include "frazil/base/error_context.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "frazil/base/ascii.h"
#include "frazil/base/check.h"

namespace frazil {
namespace {

constexpr size_t kMaxSuggestions = 3;
// Comparing two names takes the product of their lengths.
constexpr size_t kLongestComparedName = 100;

thread_local const SourceLocation* resolving = nullptr;

// Normalises away what people often get wrong: letter case, and the separators between words.
std::string plain(std::string_view name) {
  std::string letters;
  for (const char letter : name) {
    if (letter != '_' && letter != '-' && letter != ' ') letters += ascii_lower_letter(letter);
  }
  return letters;
}

// Swapping two neighbours counts as one edit.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> older(to.size() + 1);
  std::vector<size_t> last(to.size() + 1);
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= from.size(); ++i) {
    older.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

void Error::explain(ErrorContext context) {
  if (is_closed_) return;
  if (context_ && !context.excerpt.empty()) {
    ErrorContext known = *context_;
    known.excerpt = std::move(context.excerpt);
    return set_context(std::move(known));
  }
  if (context_) {
    // Context that was added closer to the fault takes precedence.
    if (!context_->expression.empty()) return;
    if (!context_->column.empty()) context.column = context_->column;
    if (context.value.empty()) context.value = context_->value;
    context.suggestions = context_->suggestions;
    context.excerpt = context_->excerpt;
  }
  set_context(std::move(context));
}

void Error::place(const SourceLocation& location) {
  if (is_closed_) return;
  is_closed_ = true;
  if (!location.file) return;
  ErrorContext placed = context();
  placed.location = location;
  set_context(std::move(placed));
}

const ErrorContext& Error::context() const {
  static const ErrorContext none;
  return context_ ? *context_ : none;
}

void Error::set_context(ErrorContext context) {
  std::string notes;
  for (const std::string& name : context.suggestions)
    notes += fmt::format("{} \"{}\"", notes.empty() ? "\nDid you mean" : " or", name);
  if (!notes.empty()) notes += "?";
  if (!context.excerpt.empty()) notes += "\n" + context.excerpt;
  if (!context.expression.empty()) notes += "\nIn the expression " + context.expression;
  if (!context.value.empty() && !context.column.empty())
    notes += fmt::format("\nFor the value {} from column \"{}\"", context.value, context.column);
  if (context.location.file)
    notes +=
        fmt::format("\nIn the step built at {}:{}", *context.location.file, context.location.line);
  text_ = std::make_shared<const std::string>(std::runtime_error::what() +
                                              (notes.empty() ? "" : "\n" + notes));
  context_ = std::make_shared<const ErrorContext>(std::move(context));
}

StepLocation::StepLocation(const SourceLocation& location)
    : outer_(std::exchange(resolving, &location)) {}
StepLocation::~StepLocation() { resolving = outer_; }
SourceLocation StepLocation::current() {
  return resolving != nullptr ? *resolving : SourceLocation();
}

std::vector<std::string> near_spellings(std::string_view name, std::span<const std::string> known) {
  if (name.size() > kLongestComparedName) return {};
  const std::string wanted = plain(name);
  const size_t allowed = (wanted.size() + 1) / 4 + (wanted.size() == 2 ? 1 : 0);
  std::vector<std::pair<size_t, std::string>> near;
  for (const std::string& candidate : known) {
    const std::string other = plain(candidate);
    if (other.size() > wanted.size() + allowed || wanted.size() > other.size() + allowed) continue;
    if (const size_t distance = edit_distance(wanted, other); distance <= allowed)
      near.emplace_back(distance, candidate);
  }
  std::ranges::stable_sort(near, {}, &std::pair<size_t, std::string>::first);
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(near.size(), kMaxSuggestions); ++i)
    names.push_back(std::move(near[i].second));
  return names;
}

}  // namespace frazil

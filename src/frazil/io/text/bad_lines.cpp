#include "frazil/io/text/bad_lines.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/context/warning.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

constexpr size_t kQuotedCodePoints = 100;
constexpr size_t kRecentTexts = 1024;

std::string shortened(const std::string& bytes) {
  const std::string text = replace_invalid_utf8(bytes.substr(0, 8 * kQuotedCodePoints));
  const size_t end = skip_code_points(text, 0, kQuotedCodePoints);
  return end < text.size() ? text.substr(0, end) + "…" : text;
}

}  // namespace

Rejects::Rejects() : log_(std::make_shared<RejectLog>()) {}

auto RejectLog::key_of(const Entry& entry) const {
  return std::tuple(entry.path.text(texts_.heaps().data()), entry.file, entry.line);
}

// Paths, columns and reasons repeat.
View RejectLog::shared_text(const std::string& text) {
  if (const auto known = recent_texts_.find(text); known != recent_texts_.end())
    return known->second;
  if (recent_texts_.size() == kRecentTexts) recent_texts_.clear();
  return recent_texts_[text] = texts_.add(replace_invalid_utf8(text));
}

void RejectLog::tidy() {
  std::ranges::sort(entries_, {},
                    [&](const Entry& entry) { return std::pair(key_of(entry), entry.order); });
  const auto repeats =
      std::ranges::unique(entries_, {}, [&](const Entry& entry) { return key_of(entry); });
  entries_.resize(tidy_count_ = entries_.size() - repeats.size());
}

void RejectLog::add(const ScanFile& file, const BadLine& bad) {
  const std::scoped_lock lock(mutex_);
  Entry entry{.path = shared_text(file.path),
              .line = bad.line,
              .order = added_++,
              .file = static_cast<uint32_t>(file.number),
              .has_column = bad.column.has_value()};
  if (std::ranges::binary_search(std::span(entries_.data(), tidy_count_), key_of(entry), {},
                                 [&](const Entry& known) { return key_of(known); })) {
    return;
  }
  if (bad.column) entry.column = shared_text(*bad.column);
  entry.text = texts_.add(replace_invalid_utf8(bad.text));
  entry.reason = shared_text(bad.reason);
  entries_.push_back(entry);
  if (entries_.size() > 2 * tidy_count_) tidy();
}

Table RejectLog::to_table() {
  const std::scoped_lock lock(mutex_);
  tidy();
  const size_t rows = entries_.size();
  const auto heaps =
      texts_.heaps().empty() ? nullptr : std::make_shared<const Heaps>(texts_.heaps());
  const auto strings = [&](View Entry::* member, Bitmap validity = {}) {
    Vector<View> views(rows);
    for (size_t row = 0; row < rows; ++row) views[row] = entries_[row].*member;
    return Column::of_views(String, views.release(), heaps, std::move(validity),
                            /*sparse_heaps=*/true);
  };
  Vector<uint64_t> lines(rows);
  for (size_t row = 0; row < rows; ++row) lines[row] = entries_[row].line;
  const Bitmap has_column =
      Bitmap::from_test(rows, [&](size_t row) { return entries_[row].has_column; });
  Batch batch{
      rows,
      {strings(&Entry::path), Column::of_values(Int64, lines.release()),
       strings(&Entry::column, has_column), strings(&Entry::text), strings(&Entry::reason)}};
  return Table::from_batches(
      {{"path", String}, {"line", Int64}, {"column", String}, {"text", String}, {"reason", String}},
      {&batch, 1});
}

ScanReporter::ScanReporter(const std::string& on_bad_lines, const std::optional<Rejects>& rejects)
    : skips_(parse_policy("on_bad_lines", on_bad_lines, "skip")),
      log_(rejects ? rejects->log() : nullptr) {}

void ScanReporter::report(const ScanFile& file, BadLine bad) {
  if (!skips_) {
    fail<ComputeError>("{}; {}{}on_bad_lines='skip' leaves such lines out", describe(file, bad),
                       bad.cure, bad.cure.empty() ? "" : ". Or ");
  }
  if (log_) {
    log_->add(file, bad);
    return;
  }
  warn_once("skipped", fmt::format("bad lines were skipped, such as {}; pass "
                                   "rejects=pl.Rejects() to collect them all",
                                   describe(file, bad)));
}

void ScanReporter::warn_once(const std::string& topic, const std::string& message) {
  std::unique_lock lock(mutex_);
  const bool is_new = topics_.insert(topic).second;
  lock.unlock();
  if (is_new) warn(message);
}

BadLine not_utf8(size_t line, std::string_view text) {
  return {line, std::nullopt, std::string(text), "invalid utf-8, or not text in the given encoding",
          "pass the file's `encoding`, such as 'windows-1252', or 'utf8-lossy'"};
}

std::string describe(const ScanFile& file, const BadLine& bad) {
  return fmt::format("'{}', line {}{}: {}: `{}`", file.path, bad.line,
                     bad.column ? fmt::format(", column '{}'", *bad.column) : "", bad.reason,
                     shortened(bad.text));
}

}  // namespace frazil

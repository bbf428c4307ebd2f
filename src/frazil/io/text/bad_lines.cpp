#include "frazil/io/text/bad_lines.h"

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/context/warning.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

constexpr size_t kQuotedCodePoints = 100;

std::string shortened(const std::string& bytes) {
  const std::string text = replace_invalid_utf8(bytes.substr(0, 8 * kQuotedCodePoints));
  const size_t end = skip_code_points(text, 0, kQuotedCodePoints);
  return end < text.size() ? text.substr(0, end) + "…" : text;
}

}  // namespace

Rejects::Rejects() : log_(std::make_shared<RejectLog>()) {}

void RejectLog::add(const ScanFile& file, BadLine bad) {
  bad.cure = {};
  const std::scoped_lock lock(mutex_);
  lines_.try_emplace({file.path, file.number, bad.line}, std::move(bad));
}

Table RejectLog::to_table() const {
  Schema schema{
      {"path", String}, {"line", Int64}, {"column", String}, {"text", String}, {"reason", String}};
  std::vector<ColumnBuilder> builders;
  for (const Field& field : schema) builders.emplace_back(field.type);
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, bad] : lines_) {
    builders[0].append_string(replace_invalid_utf8(std::get<0>(key)));
    builders[1].append_value(static_cast<int64_t>(bad.line));
    bad.column ? builders[2].append_string(*bad.column) : builders[2].append_nulls();
    builders[3].append_string(replace_invalid_utf8(bad.text));
    builders[4].append_string(bad.reason);
  }
  Batch batch{lines_.size()};
  for (ColumnBuilder& builder : builders) batch.columns.push_back(builder.finish());
  return Table::from_batches(std::move(schema), {&batch, 1});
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
    log_->add(file, std::move(bad));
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

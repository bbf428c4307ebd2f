// Text files as one column, with a row for each line.
#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/io/formats.h"
#include "frazil/io/scan/file_source.h"
#include "frazil/io/text/bad_lines.h"
#include "frazil/io/text/text_dataset.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

class LinesReader final : public MorselReader {
 public:
  LinesReader(const ScanFile& file, NextBlock next_block)
      : file_(file), next_block_(std::move(next_block)) {}

  size_t advance(size_t max_rows) override {
    while (rest_.empty()) {
      std::optional<TextBlock> block = next_block_();
      if (!block) return 0;
      block_ = std::move(*block);
      rest_ = block_.text();
      line_ = block_.first_line;
    }
    ColumnBuilder lines(String);
    for (; lines.size() < max_rows && !rest_.empty(); ++line_) lines.append_string(take_line());
    window_ = lines.finish();
    return window_.size();
  }

  Column read(size_t /*column*/, const Indices* rows) override {
    return rows != nullptr ? take(window_, *rows) : window_;
  }

 private:
  std::string_view take_line() {
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (is_valid_utf8(line)) return line;
    const BadLine bad = not_utf8(line_, line);
    fail<ComputeError>("{}; {}", describe(file_, bad), bad.cure);
  }

  const ScanFile& file_;
  NextBlock next_block_;
  TextBlock block_;
  std::string_view rest_;
  size_t line_ = 1;
  Column window_;
};

}  // namespace

std::shared_ptr<const Source> lines_source(std::vector<Input> inputs, const LinesOptions& options,
                                           ScanOptions scan) {
  check_encoding(options.encoding);
  leave_hive_off_unless_asked(scan);
  const auto open = [schema = std::make_shared<const Schema>(Schema{{options.name, String}}),
                     encoding = options.encoding](const ScanFile& file) {
    return text_dataset(
        schema, TextBody(TextStream({file, encoding, '\n'})),
        [](std::string_view text) { return text.rfind('\n') + 1; },
        [file](NextBlock next, std::span<const size_t>) {
          return std::make_unique<LinesReader>(file, std::move(next));
        });
  };
  return file_source("lines", std::move(inputs), std::move(scan), open_each(open));
}

}  // namespace frazil

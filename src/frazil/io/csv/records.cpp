#include "frazil/io/csv/records.h"

#include <bit>

#include "frazil/base/numbers.h"
#include "frazil/plan/file_dataset.h"
#include "frazil/platform/byte_matcher.h"

namespace frazil::csv {
namespace {

constexpr size_t kStride = kMatchedBytes;

// Prefix XOR: each bit becomes the parity of the bits up to it.
uint64_t running_parity(uint64_t bits) {
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

// The bytes just after those of `bits`, where `before` are the bits of the stride before.
uint64_t after(uint64_t bits, uint64_t before) { return bits << 1 | before >> 63; }

// The bytes of one stride that have a meaning. None of them is within quotes, but for `inside`.
struct Marks {
  uint64_t inside = 0;  // From an opening quote up to just before its closing one.
  uint64_t closing = 0;
  uint64_t escaping = 0;  // The escape characters that are not themselves escaped.
  uint64_t separators = 0;
  uint64_t returns = 0;
  uint64_t line_ends = 0;
  uint64_t before_field = uint64_t{1} << 63;
};

// Without `kKeeps`, it only finds the end of the last whole record.
template <typename Matcher, bool kKeeps>
class Splitter {
 public:
  Splitter(const Syntax& syntax, std::string_view text, bool is_whole, size_t limit, Records& out)
      : syntax_(syntax), text_(text), is_whole_(is_whole), limit_(limit), out_(out) {}

  size_t run(size_t from) {
    begin_ = from;
    while (skip_comments() && split_until_comment()) continue;
    return begin_;
  }

 private:
  // Returns the bytes that are escaped.
  uint64_t drop_escaped(uint64_t escapes, const Marks& before, Marks& marks) const {
    for (escapes &= ~(before.escaping >> 63); escapes != 0;) {
      const uint64_t first = escapes & (0 - escapes);
      marks.escaping |= first;
      escapes &= ~(first | first << 1);
    }
    const uint64_t escaped = after(marks.escaping, before.escaping);
    if (!syntax_.escapes_only_in_quotes) {
      marks.separators &= ~escaped;
      marks.returns &= ~escaped;
      marks.line_ends &= ~escaped;
    }
    return escaped;
  }

  bool is_escaped(size_t position) const {
    if (!syntax_.escape || syntax_.escapes_only_in_quotes) return false;
    size_t first = position;
    while (first > separator_end_ && text_[first - 1] == *syntax_.escape) --first;
    return (position - first) % 2 == 1;
  }

  // Those of the last bytes that follow the separator's other bytes. From the left, none overlap.
  uint64_t whole_separators(size_t base, uint64_t last_bytes) {
    const std::string_view start = syntax_.separator_start;
    uint64_t whole = 0;
    for (; last_bytes != 0; last_bytes &= last_bytes - 1) {
      const size_t last = base + std::countr_zero(last_bytes);
      if (last < separator_end_ + start.size()) continue;
      const size_t first = last - start.size();
      if (text_.substr(first, start.size()) != start || is_escaped(first)) continue;
      whole |= last_bytes & (0 - last_bytes);
      separator_end_ = last + 1;
    }
    return whole;
  }

  Marks mark(size_t base, const Marks& before) {
    const char* const bytes = text_.data() + base;
    const uint64_t present = low_bits(text_.size() - base);
    Marks marks;
    marks.separators = Matcher::match(bytes, syntax_.separator) & present;
    marks.returns = syntax_.line_end ? 0 : Matcher::match(bytes, '\r') & present;
    marks.line_ends =
        (Matcher::match(bytes, syntax_.line_end.value_or('\n')) & present) | marks.returns;
    uint64_t quotes = syntax_.quote ? Matcher::match(bytes, *syntax_.quote) & present : 0;
    if (is_unusual_) [[unlikely]] {
      if (syntax_.escape) {
        quotes &= ~drop_escaped(Matcher::match(bytes, *syntax_.escape) & present, before, marks);
      }
      if (!syntax_.separator_start.empty())
        marks.separators = whole_separators(base, marks.separators);
    }
    const uint64_t delimiters = marks.separators | marks.line_ends;
    marks.before_field = delimiters;
    if (syntax_.skips_space) {
      marks.before_field |= Matcher::match(bytes, ' ') & after(marks.separators, before.separators);
    }
    if ((quotes | ((before.inside | before.closing) >> 63)) != 0) {
      for (;;) {
        marks.inside = running_parity(quotes) ^ (0 - (before.inside >> 63));
        marks.closing = quotes & ~marks.inside;
        const uint64_t strays =
            quotes & marks.inside &
            ~after(marks.before_field | marks.closing, before.before_field | before.closing);
        if (strays == 0) break;
        quotes ^= strays & (0 - strays);
      }
      out_.has_quotes = true;
      out_.has_inner_quotes |= (after(marks.closing, before.closing) & ~delimiters & present) != 0;
      marks.separators &= ~marks.inside;
      marks.returns &= ~marks.inside;
      marks.line_ends &= ~marks.inside;
    }
    marks.line_ends &= ~after(marks.returns, before.returns) | marks.returns;
    return marks;
  }

  // Writes in groups, past the last one, to spare a branch for each.
  void keep_ends(size_t base, uint64_t delimiters) {
    const size_t size = out_.ends.size();
    const size_t count = std::popcount(delimiters);
    uint32_t* next = out_.ends.extend(kStride);
    for (const uint32_t* const end = next + count; next < end; next += 8) {
#pragma GCC unroll 8
      for (size_t i = 0; i < 8; ++i) {
        next[i] = static_cast<uint32_t>(base + std::countr_zero(delimiters));
        delimiters &= delimiters - 1;
      }
    }
    out_.ends.resize(size + count);
  }

  // `fields` is the count of all ends up to the record's own.
  void keep_record(size_t end, size_t fields) {
    if (syntax_.line_end == '\n' && end > begin_ && text_[end - 1] == '\r') {
      out_.ends[fields - 1] = static_cast<uint32_t>(--end);
    }
    const auto count = static_cast<uint32_t>(fields - first_);
    const bool is_skipped = count == 1 && syntax_.skips_blank_lines &&
                            text_.substr(begin_, end - begin_).find_first_not_of(" \t") == kNone;
    if (!is_skipped) out_.rows.push_back({static_cast<uint32_t>(begin_), first_, count});
    first_ = static_cast<uint32_t>(fields);
  }

  // Where the line after the one that ends at `end` starts; kNone if that is not known yet.
  size_t next_line(size_t end) const {
    if (syntax_.line_end || text_[end] != '\r') return end + 1;
    if (end + 1 == text_.size()) return is_whole_ ? end + 1 : kNone;
    return text_[end + 1] == '\n' ? end + 2 : end + 1;
  }

  bool at_comment() const {
    return !syntax_.comment_prefix.empty() &&
           text_.substr(begin_).starts_with(syntax_.comment_prefix);
  }

  // False if no record follows them.
  bool skip_comments() {
    while (at_comment()) {
      const size_t end = syntax_.line_end ? text_.find(*syntax_.line_end, begin_)
                                          : text_.find_first_of("\r\n", begin_);
      if (end == kNone && is_whole_) begin_ = text_.size();
      if (end == kNone || next_line(end) == kNone) return false;
      begin_ = next_line(end);
    }
    return begin_ < text_.size();
  }

  // A quote in a comment means nothing, so splitting starts afresh after one.
  bool split_until_comment() {
    if (kKeeps) out_.ends.resize(first_);
    separator_end_ = begin_;
    Marks marks;
    for (size_t base = begin_; base < text_.size(); base += kStride) {
      marks = mark(base, marks);
      const uint64_t delimiters = marks.separators | marks.line_ends;
      const size_t kept = out_.ends.size();
      if (kKeeps) keep_ends(base, delimiters);
      for (uint64_t left = marks.line_ends; left != 0; left &= left - 1) {
        const size_t end = base + std::countr_zero(left);
        const size_t next = next_line(end);
        if (next == kNone) return false;
        if (kKeeps) keep_record(end, kept + std::popcount(delimiters & (left ^ (left - 1))));
        begin_ = next;
        if (kKeeps && out_.rows.size() == limit_) return false;
        if (at_comment()) return true;
      }
    }
    if (kKeeps && is_whole_ && begin_ < text_.size()) {
      out_.ends.push_back(static_cast<uint32_t>(text_.size()));
      out_.ends_in_open_quote = marks.inside >> 63 != 0;
      keep_record(text_.size(), out_.ends.size());
      begin_ = text_.size();
    }
    return false;
  }

  static constexpr size_t kNone = std::string_view::npos;

  const Syntax syntax_;  // A copy, which no store can alias.
  const std::string_view text_;
  const bool is_whole_;
  const size_t limit_;
  Records& out_;
  const bool is_unusual_ = syntax_.escape || !syntax_.separator_start.empty();
  size_t begin_ = 0;
  size_t separator_end_ = 0;
  uint32_t first_ = 0;
};

template <bool kKeeps>
size_t split(const Syntax& syntax, std::string_view text, size_t from, bool is_whole, size_t limit,
             Records& out) {
  return with_byte_matcher([&]<typename Matcher>(Matcher) {
    return Splitter<Matcher, kKeeps>(syntax, text, is_whole, limit, out).run(from);
  });
}

bool can_be_escaped(char byte, const Syntax& syntax) {
  if (byte == syntax.quote || byte == syntax.escape) return true;
  return !syntax.escapes_only_in_quotes &&
         (byte == syntax.separator || syntax.separator_start.find(byte) != std::string::npos ||
          byte == '\r' || byte == syntax.line_end.value_or('\n'));
}

}  // namespace

size_t split_records(const Syntax& syntax, std::string_view text, size_t from, bool is_whole,
                     size_t limit, Records& out) {
  out.rows.clear();
  out.separator_start = static_cast<uint32_t>(syntax.separator_start.size());
  out.has_quotes = out.has_inner_quotes = out.ends_in_open_quote = false;
  return limit == 0 ? from : split<true>(syntax, text, from, is_whole, limit, out);
}

size_t whole_records(const Syntax& syntax, std::string_view text) {
  // Up to the first quote or escape, every line starts a record.
  std::string_view plain = text;
  for (const std::optional<char> mark : {syntax.quote, syntax.escape}) {
    if (mark) plain = plain.substr(0, plain.find(*mark));
  }
  const size_t from = plain.rfind(syntax.line_end.value_or('\n')) + 1;
  Records unused;
  return split<false>(syntax, text, from, false, SIZE_MAX, unused);
}

std::optional<std::string> decode_field(std::string_view field, const Syntax& syntax) {
  const bool is_quoted = syntax.quote && field.starts_with(*syntax.quote);
  std::string marks;
  if (is_quoted) marks += *syntax.quote;
  if (syntax.escape && (is_quoted || !syntax.escapes_only_in_quotes)) marks += *syntax.escape;
  std::string value;
  for (size_t from = is_quoted ? 1 : 0;;) {
    const size_t found =
        marks.size() == 1 ? field.find(marks[0], from) : field.find_first_of(marks, from);
    value += field.substr(from, found - from);
    if (found == std::string_view::npos)
      return is_quoted ? std::nullopt : std::optional(std::move(value));
    const std::string_view rest = field.substr(found + 1);
    const bool is_quote = field[found] == syntax.quote;
    if (is_quote && !rest.starts_with(field[found])) {
      const bool is_last = rest.find_first_not_of(" \t") == std::string_view::npos;
      return is_last ? std::optional(std::move(value)) : std::nullopt;
    }
    const bool is_pair = is_quote || (!rest.empty() && can_be_escaped(rest[0], syntax));
    value += is_pair ? rest[0] : field[found];
    from = found + (is_pair ? 2 : 1);
  }
}

std::vector<Field> fields_of(const Syntax& syntax, std::string_view text, const Records& records,
                             const Record& row) {
  std::vector<Field> fields;
  const size_t count = std::min<size_t>(row.count, kMaxFileColumns + 1);
  fields.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const size_t begin = records.begin_of(row, i);
    std::string_view field = text.substr(begin, records.end_of(row, i) - begin);
    const bool follows_space = syntax.skips_space && i > 0 && field.starts_with(' ');
    if (follows_space) field.remove_prefix(1);
    const bool is_quoted = syntax.quote && field.starts_with(*syntax.quote);
    const auto value = decode_field(field, syntax);
    fields.push_back(
        {value ? *value : std::string(field), is_quoted, follows_space, is_quoted && !value});
  }
  return fields;
}

}  // namespace frazil::csv

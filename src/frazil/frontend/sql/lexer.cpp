#include "frazil/frontend/sql/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "frazil/text/utf8.h"

namespace frazil::sql_frontend {
namespace {

using Kind = Token::Kind;

// Each comes before those that it starts with.
constexpr auto kSymbols = std::to_array<std::string_view>(
    {"!~~*", "!~~", "!~*", "~~*", "->>", "#>>", "<=>", "!~", "~~", "~*", "->", "#>", "<=",
     ">=",   "<>",  "!=",  "==",  "||",  "::",  ":=",  "=>", "<<", ">>", "//", "**", "^@",
     "@>",   "<@",  "&&",  "(",   ")",   "[",   "]",   "{",  "}",  ",",  ";",  ".",  ":",
     "+",    "-",   "*",   "/",   "%",   "^",   "=",   "<",  ">",  "&",  "|",  "~",  "#"});

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool starts_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         static_cast<unsigned char>(letter) >= 0x80;
}

class Lexer {
 public:
  explicit Lexer(const std::string& text, size_t from = 0) : text_(text), at_(from) {}

  // None for text that does not lex, after which it goes on.
  std::optional<Token> try_next() {
    try {
      return next();
    } catch (const SQLInterfaceError&) {
      return std::nullopt;
    }
  }

  Token next() {
    skip_space();
    start_ = at_;
    if (at_ == text_.size()) return token(Kind::End, "");
    const char first = peek();
    if (first == '\'') return token(Kind::Text, read_quoted(/*has_escapes=*/false));
    if (first == '"' || first == '`') return token(Kind::QuotedName, read_quoted(false));
    if (is_decimal_digit(first) || (first == '.' && is_decimal_digit(peek(1))))
      return read_number();
    if (peek(1) == '\'' && std::string_view("eExXbBnN").find(first) != std::string_view::npos)
      return read_prefixed_text();
    if (starts_word(first)) return token(Kind::Word, read_word());
    if (accept("?")) return token(Kind::Parameter, "");
    if (accept("$")) return read_after_dollar();
    for (const std::string_view symbol : kSymbols) {
      if (symbol[0] == first && accept(symbol)) return token(Kind::Symbol, std::string(symbol));
    }
    ++at_;
    refuse("this character has no meaning here");
  }

 private:
  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool is_at(std::string_view text) const { return text_.compare(at_, text.size(), text) == 0; }
  bool accept(std::string_view text) {
    const bool found = is_at(text);
    if (found) at_ += text.size();
    return found;
  }

  Token token(Kind kind, std::string value) const {
    std::string key = kind == Kind::Word || kind == Kind::Symbol ? ascii_lower(value) : "";
    return {kind, {&text_, start_, at_}, std::move(value), std::move(key)};
  }

  [[noreturn]] void refuse(std::string_view problem) const {
    fail_at<SQLInterfaceError>({&text_, start_, at_}, "sql parser error: {}", problem);
  }

  // Editors put a byte order mark at the start of a file, and web pages no-break spaces into code.
  void skip_space() {
    while (at_ < text_.size()) {
      start_ = at_;
      if (peek() == ' ' || (peek() >= '\t' && peek() <= '\r')) {
        ++at_;
      } else if (accept("--")) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (accept("/*")) {
        skip_block_comment();
      } else if (!accept(kByteOrderMark) && !accept(kNoBreakSpace)) {
        return;
      }
    }
  }

  void skip_block_comment() {
    for (size_t depth = 1; depth > 0;) {
      if (at_ == text_.size()) refuse("this comment is not closed");
      if (accept("/*")) {
        ++depth;
      } else if (accept("*/")) {
        --depth;
      } else {
        ++at_;
      }
    }
  }

  std::string read_word() {
    const size_t first = at_;
    while ((starts_word(peek()) || is_decimal_digit(peek())) && !is_at(kNoBreakSpace)) ++at_;
    return text_.substr(first, at_ - first);
  }

  void read_digits(std::string& number) {
    for (; is_decimal_digit(peek()) || (peek() == '_' && is_decimal_digit(peek(1))); ++at_) {
      if (peek() != '_') number += peek();
    }
  }

  Token read_number() {
    if (accept("0x") || accept("0X"))
      return token(Kind::Number, std::to_string(number_in(read_word(), 16)));
    std::string number;
    read_digits(number);
    if (accept(".")) read_digits(number += '.');
    const size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if ((peek() == 'e' || peek() == 'E') && is_decimal_digit(peek(1 + sign))) {
      number += peek(1) == '-' ? "e-" : "e";
      at_ += 1 + sign;
      read_digits(number);
    }
    return token(Kind::Number, std::move(number));
  }

  uint64_t number_in(std::string_view digits, int base) const {
    uint64_t value = 0;
    const char* end = std::to_address(digits.end());
    const auto result = std::from_chars(std::to_address(digits.begin()), end, value, base);
    if (result.ec != std::errc() || result.ptr != end)
      refuse(fmt::format("expected digits of base {} that fit 64 bits", base));
    return value;
  }

  // A quote mark that is doubled stands for itself.
  std::string read_quoted(bool has_escapes) {
    const char mark = text_[at_++];
    std::string value;
    while (true) {
      if (at_ >= text_.size()) refuse("this quote is not closed");
      const char letter = text_[at_++];
      if (letter == '\\' && has_escapes && at_ < text_.size()) {
        read_escape(value);
      } else if (letter != mark || accept({&mark, 1})) {
        value += letter;
      } else {
        return value;
      }
    }
  }

  void read_escape(std::string& value) {
    constexpr std::string_view kLetters = "bfnrt";
    const char letter = text_[at_++];
    const size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    if (digits == 0) {
      const size_t known = kLetters.find(letter);
      value += known == std::string_view::npos ? letter : "\b\f\n\r\t"[known];
      return;
    }
    const uint64_t code = number_in(std::string_view(text_).substr(at_, digits), 16);
    at_ = std::min(at_ + digits, text_.size());
    if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
      refuse("this escape is not a Unicode character");
    append_code_point(value, static_cast<char32_t>(code));
  }

  Token read_prefixed_text() {
    const char prefix = ascii_lower({&text_[at_++], 1})[0];
    std::string value = read_quoted(/*has_escapes=*/prefix == 'e');
    if (prefix == 'e' || prefix == 'n') return token(Kind::Text, std::move(value));
    const size_t digits_in_byte = prefix == 'x' ? 2 : 8;
    if (prefix == 'x' && value.size() % 2 != 0) refuse("expected an even number of hex digits");
    value.insert(0, (digits_in_byte - value.size() % digits_in_byte) % digits_in_byte, '0');
    std::string bytes;
    for (size_t i = 0; i < value.size(); i += digits_in_byte)
      bytes +=
          static_cast<char>(number_in(value.substr(i, digits_in_byte), prefix == 'x' ? 16 : 2));
    return token(Kind::Bytes, std::move(bytes));
  }

  // $1, $name, or text between two of $tag$.
  Token read_after_dollar() {
    std::string name = read_word();
    if (!accept("$")) {
      if (name.empty()) refuse("expected a parameter's number or name");
      return token(Kind::Parameter, std::move(name));
    }
    const std::string mark = "$" + name + "$";
    const size_t first = at_;
    const size_t end = text_.find(mark, first);
    at_ = end == std::string::npos ? text_.size() : end + mark.size();
    if (end == std::string::npos) refuse("this quote is not closed");
    return token(Kind::Text, text_.substr(first, end - first));
  }

  const std::string& text_;
  size_t start_ = 0;
  size_t at_;
};

}  // namespace

std::vector<Token> tokenize(const std::string& text) {
  if (text.size() > kMaxStatementBytes) {
    fail<SQLInterfaceError>("a statement may have at most {} bytes, and this one has {}",
                            kMaxStatementBytes, text.size());
  }
  if (!is_valid_utf8(text)) fail<SQLInterfaceError>("a statement must be text in UTF-8");
  Lexer lexer(text);
  std::vector<Token> tokens;
  while (tokens.empty() || tokens.back().kind != Kind::End) tokens.push_back(lexer.next());
  return tokens;
}

std::optional<size_t> end_of_statement(const std::string& text, size_t from) {
  for (Lexer lexer(text, from);;) {
    const std::optional<Token> token = lexer.try_next();
    if (token && token->kind == Kind::End) return std::nullopt;
    if (token && token->key == ";") return token->span.end;
  }
}

bool is_blank(const std::string& text) {
  for (Lexer lexer(text);;) {
    const std::optional<Token> token = lexer.try_next();
    if (!token || token->key != ";") return token && token->kind == Kind::End;
  }
}

std::string quote_name(std::string_view name) {
  std::string quoted = "\"";
  for (const char letter : name) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace frazil::sql_frontend

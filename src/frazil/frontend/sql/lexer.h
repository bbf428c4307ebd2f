// Cuts SQL text into tokens. It knows no keywords: whether a word is one depends on where it
// stands, so that few names are reserved.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "frazil/base/ascii.h"
#include "frazil/frontend/sql/span.h"

namespace frazil::sql_frontend {

inline constexpr size_t kMaxStatementBytes = size_t{16} << 20;

struct Token {
  enum class Kind : uint8_t {
    Word,
    QuotedName,  // "a b" or `a b`
    Text,        // 'a', E'a\n' or $$a$$
    Bytes,       // X'ff' or B'0101'
    Number,
    Parameter,  // ?, $1 or $name. The value of ? is empty.
    Symbol,
    End,
  };

  Kind kind;
  Span span;
  std::string value;  // Without quotes, escapes or digit separators.
  std::string key;    // What the parser matches: a word in lower case, or a symbol. Else empty.
};

// The last token is End. Throws SQLInterfaceError.
std::vector<Token> tokenize(const std::string& text);

// Just after the first semicolon from `from` on that is no part of a quote or a comment. None if
// there is none yet. Text that does not lex is passed over, and left for the parser to refuse.
std::optional<size_t> end_of_statement(const std::string& text, size_t from);
// Whether it has only spaces, comments and semicolons.
bool is_blank(const std::string& text);

// As the lexer would read it back, whatever characters it has.
FRAZIL_EXPORT std::string quote_name(std::string_view name);

}  // namespace frazil::sql_frontend

#include "shell/reading.h"

#include <charconv>
#include <ranges>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/frontend/sql/parse.h"
#include "frazil/io/option_fields.h"
#include "frazil/io/widening.h"

namespace frazil::shell {
namespace {

// Cuts at the commas that are not within parentheses, as that of DECIMAL(10, 2) is.
std::vector<std::string> items_of(const std::string& list) {
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char letter : list) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (letter == ',' && depth == 0) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  return items;
}

std::pair<std::string, std::string> split_at(char mark, const std::string& text, const char* form) {
  const size_t at = text.find(mark);
  if (at == std::string::npos) fail<ArgumentError>("an option must have the form {}", form);
  return {text.substr(0, at), text.substr(at + 1)};
}

template <typename T>
void parse_into(const std::string& text, T& out) {
  if constexpr (std::is_same_v<T, std::string>) {
    out = text;
  } else if constexpr (std::is_same_v<T, bool>) {
    const std::string word = ascii_lower(text);
    if (word != "true" && word != "false") fail<ArgumentError>("expected true or false");
    out = word == "true";
  } else if constexpr (std::is_same_v<T, Separator>) {
    out.text = text == "\\t" ? "\t" : text;
  } else if constexpr (std::is_same_v<T, char>) {
    if (text.size() != 1) fail<ArgumentError>("expected one ASCII character");
    out = text[0];
  } else if constexpr (std::is_same_v<T, size_t>) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), out);
    if (error != std::errc() || *end != '\0') fail<ArgumentError>("expected a whole number");
  } else if constexpr (std::is_same_v<T, DataType>) {
    out = sql_frontend::parse_type(text);
  } else if constexpr (requires { out.has_value(); }) {
    text == "None" ? out.reset() : parse_into(text, out.emplace());
  } else {
    for (const std::string& item : items_of(text)) {
      if constexpr (std::is_same_v<T, Schema>) {
        const auto [name, type] = split_at(':', item, "name=column:TYPE");
        out.add({name, sql_frontend::parse_type(type)});
      } else if constexpr (requires { typename T::mapped_type; }) {
        out.insert(split_at(':', item, "name=key:value"));
      } else {
        parse_into(item, out.emplace_back());
      }
    }
  }
}

}  // namespace

void Reading::set(const std::string& option) {
  const auto [wanted, text] = split_at('=', option, "name=value");
  bool is_known = false;
  const auto visit = [&, &wanted = wanted, &text = text](const char* name, auto& field) {
    if (name != wanted) return;
    is_known = true;
    try {
      parse_into(text, field);
    } catch (const ArgumentError& error) {
      fail<ArgumentError>("cannot set `{}`: {}", wanted, error.what());
    }
  };
  for_each_field(files, visit);
  for_each_field(csv, visit);
  if (!is_known) fail<ArgumentError>("there is no option `{}` for reading files", wanted);
  csv.prefers_first_line |= wanted == "has_header";
}

Inputs Reading::inputs(const Paths& paths) {
  Paths spelled = paths;
  std::ranges::replace(spelled, std::string("-"), std::string("/dev/stdin"));
  return spelled;
}

void Reading::widening(const Paths& paths, const std::function<void(const Reading&)>& work) const {
  const auto is_pipe = [](const Input& input) {
    std::error_code unknown;
    return std::filesystem::is_other(input.path, unknown);
  };
  if (std::ranges::any_of(inputs(paths).items(), is_pipe)) return work(*this);
  read_widening(files, [&](const ScanOptions& tried) { work({tried, csv}); });
}

}  // namespace frazil::shell

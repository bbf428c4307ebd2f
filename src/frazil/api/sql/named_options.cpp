#include "frazil/api/sql/named_options.h"

#include "frazil/frontend/sql/lexer.h"
#include "frazil/frontend/sql/sql_step.h"

namespace frazil::sql_frontend {
namespace {

std::string python_name(const std::string& name) {
  static const std::map<std::string, std::string> kOthers{{"delim", "separator"},
                                                          {"delimiter", "separator"},
                                                          {"sep", "separator"},
                                                          {"escape", "escape_char"},
                                                          {"quote", "quote_char"},
                                                          {"skip", "skip_lines"},
                                                          {"columns", "schema"},
                                                          {"types", "schema_overrides"},
                                                          {"names", "new_columns"},
                                                          {"comment", "comment_prefix"},
                                                          {"codec", "compression"},
                                                          {"dateformat", "date_format"},
                                                          {"timestampformat", "datetime_format"}};
  const auto found = kOthers.find(name);
  return found != kOthers.end() ? found->second : name;
}

template <typename Visit>
void for_each_member(const Scalar& value, const Visit& visit) {
  if (value.type().id() != TypeId::Struct || value.is_null())
    fail<InvalidOperationError>("this option takes a struct, such as {{'name': 'value'}}");
  for (size_t i = 0; i < value.type().fields().size(); ++i)
    visit(value.type().fields()[i].name, Scalar::at(value.column().fields()[i], 0));
}

}  // namespace

NamedOptions::NamedOptions(std::span<const Aliased> arguments) {
  for (const auto& [value, name] : arguments) {
    if (!name) continue;
    const Given given{evaluate_constant(*value, "an option"), name->span};
    if (!given_.emplace(python_name(ascii_lower(name->name)), given).second)
      fail_at(name->span, "this option is given twice");
  }
}

void NamedOptions::check_all_read(std::string_view owner) const {
  for (const auto& [name, given] : given_) {
    if (std::ranges::count(known_, name) == 0)
      fail_unknown<SQLSyntaxError>(given.span, fmt::format("{} has no option '{}'", owner, name),
                                   name, known_);
  }
}

void NamedOptions::convert(const Scalar& value, int& out) {
  if (!std::in_range<int>(value.as_int())) fail<InvalidOperationError>("this number is too large");
  out = static_cast<int>(value.as_int());
}

void NamedOptions::convert(const Scalar& value, size_t& out) {
  if (value.as_int() < 0) fail<InvalidOperationError>("this option cannot be negative");
  out = static_cast<size_t>(value.as_int());
}

void NamedOptions::convert(const Scalar& value, char& out) {
  const std::string text = value.as_string();
  if (text.size() != 1 && text != "\\t")
    fail<InvalidOperationError>("this option takes one ASCII character");
  out = text.size() == 1 ? text[0] : '\t';
}

void NamedOptions::convert(const Scalar& value, Separator& out) {
  out.text = value.as_string() == "\\t" ? "\t" : value.as_string();
}

void NamedOptions::convert(const Scalar& value, DataType& out) {
  out = parse_type(value.as_string());
}

void NamedOptions::convert(const Scalar& value, Schema& out) {
  for_each_member(value, [&](const std::string& name, const Scalar& type) {
    out.add({name, parse_type(type.as_string())});
  });
}

void NamedOptions::convert(const Scalar& value, std::map<std::string, std::string>& out) {
  for_each_member(
      value, [&](const std::string& name, const Scalar& text) { out[name] = text.as_string(); });
}

}  // namespace frazil::sql_frontend

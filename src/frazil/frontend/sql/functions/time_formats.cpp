// Dates and times to and from text, by formats in the style of strftime or of PostgreSQL.
#include <algorithm>
#include <array>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/lexer.h"

namespace frazil::sql_frontend {
namespace {

// A part of a template such as 'YYYY-MM-DD', as a format of strftime.
struct TemplatePart {
  std::string format;
  const char* change_of_case = nullptr;
  bool is_padded = false;  // To the longest name of a month or day.
};

std::vector<TemplatePart> template_parts(std::string_view text) {
  // Longer words come before those that they start with.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 27> kWords{
      {{"hh24", "H"},     {"hh12", "I"}, {"hh", "I"},   {"mi", "M"},  {"ss", "S"},    {"ms", "3f"},
       {"us", "6f"},      {"ff3", "3f"}, {"ff6", "6f"}, {"am", "p"},  {"pm", "p"},    {"yyyy", "Y"},
       {"yy", "y"},       {"iyyy", "G"}, {"iw", "V"},   {"id", "u"},  {"month", "B"}, {"mon", "b"},
       {"mm", "m"},       {"day", "A"},  {"dy", "a"},   {"ddd", "j"}, {"dd", "d"},    {"q", "q"},
       {"tzh:tzm", ":z"}, {"tz", "Z"},   {"of", ":z"}}};
  const std::string lower = ascii_lower(text);
  std::vector<TemplatePart> parts;
  bool is_quoted = false;
  bool is_bare = false;  // FM drops the padding of the next word.
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = std::string_view(lower).substr(at);
    const auto* word =
        std::ranges::find_if(kWords, [&](const auto& one) { return rest.starts_with(one.first); });
    if (text[at] == '"') {
      is_quoted = !is_quoted;
      ++at;
    } else if (!is_quoted && rest.starts_with("fm")) {
      is_bare = true;
      at += 2;
    } else if (is_quoted || word == kWords.end()) {
      if (parts.empty() || parts.back().change_of_case != nullptr || parts.back().is_padded)
        parts.emplace_back();
      if (text[at] == '%') parts.back().format += '%';
      parts.back().format += text[at++];
    } else {
      const std::string_view code = word->second;
      const bool is_name = code.find_first_of("BbAap") != std::string_view::npos;
      const bool is_number = code.find_first_of("HIMSYymdjV") != std::string_view::npos;
      const char* change_of_case = !is_name                        ? nullptr
                                   : text[at] == lower[at]         ? "str.to_lowercase"
                                   : text[at + 1] != lower[at + 1] ? "str.to_uppercase"
                                                                   : nullptr;
      parts.push_back({fmt::format("%{}{}", is_bare && is_number ? "-" : "", code), change_of_case,
                       !is_bare && (code == "B" || code == "A")});
      is_bare = false;
      at += word->first.size();
    }
  }
  return parts;
}

// A format with a code such as %Y or %-d is strftime's. Any other percent sign is text.
bool is_template(const SqlCall& call) {
  if (!call.name().starts_with("to_")) return false;
  const std::string format = ascii_lower(call.constant_text(1));
  for (size_t at = format.find('%'); at != std::string::npos; at = format.find('%', at + 1)) {
    const size_t code = format.find_first_not_of("-_.:#0123456789", at + 1);
    if (code == std::string::npos) break;
    const char letter = format[code];
    if ((letter >= 'a' && letter <= 'z') || letter == '%' || letter == '+') return false;
  }
  return true;
}

ExprPtr expand_written(const SqlCall& call) {
  constexpr int kLongestName = 9;
  if (!call.type().is_temporal() || call.type().id() == TypeId::Duration) call.refuse();
  if (ExprPtr general = unless_known(call, 1, String)) return general;
  const ExprPtr value = call.type() == Date ? cast(call[0], Datetime()) : call[0];
  const std::string format = call.constant_text(1);
  std::vector<ExprPtr> pieces;
  for (const TemplatePart& part :
       is_template(call) ? template_parts(format) : std::vector<TemplatePart>{{format}}) {
    ExprPtr piece = op("dt.to_string", {value}, {{"format", part.format}});
    if (part.change_of_case != nullptr) piece = op(part.change_of_case, {piece});
    pieces.push_back(part.is_padded ? op("str.pad_end", {piece, kLongestName}) : piece);
  }
  if (pieces.empty()) return null_with_arguments(call, literal(""));
  return pieces.size() == 1 ? pieces[0] : make_expr("concat_str", pieces);
}

// DuckDB also takes the format first.
ExprPtr expand_strftime(const SqlCall& call) {
  if (call.type(1).is_temporal() && !call.type(0).is_temporal())
    return sql_call(call.name(), {call[1], call[0]});
  return taking({kTemporal, kText}, expand_written)(call);
}

// After a point, %f is a fraction of a second, rather than a number of nanoseconds.
ExprPtr read_by_format(const ExprPtr& text, std::string format, const DataType& type, bool strict) {
  for (const char* fraction : {".%f", ".%g", ".%n"}) {
    if (const size_t at = format.find(fraction); at != std::string::npos)
      format.replace(at, 3, "%.f");
  }
  return op(type == Date   ? "str.to_date"
            : type == Time ? "str.to_time"
                           : "str.to_datetime",
            {text, "raise"}, {{"format", format}, {"strict", strict}});
}

ExprPtr expand_read(const SqlCall& call, const DataType& type) {
  const bool strict = call.name() != "try_strptime";
  if (call.type(1) == List(String) && call.constant(1) && !call.constant(1)->is_null()) {
    const Column formats = call.constant(1)->column().elements_at(0);
    std::vector<ExprPtr> attempts{null_of(type)};
    for (size_t i = 0; i < formats.size(); ++i)
      attempts.push_back(read_by_format(call[0], Scalar::at(formats, i).as_string(), type, false));
    const ExprPtr first = make_expr("coalesce", attempts);
    if (!strict) return first;
    return formula("CASE WHEN b IS NULL THEN error('no format fits ' || a) ELSE b END",
                   {call[0], first});
  }
  if (call.type(1) != String && !call.type(1).is_null()) call.refuse();
  if (ExprPtr general = unless_known(call, 1, type)) return general;
  if (!is_template(call)) return read_by_format(call[0], call.constant_text(1), type, strict);
  std::string format;
  for (const TemplatePart& part : template_parts(call.constant_text(1))) format += part.format;
  return read_by_format(call[0], format, type, strict);
}

// Without a format, it is a cast.
Expansion reading(DataType type) {
  return [type = std::move(type)](const SqlCall& call) {
    if (call.size() == 2)
      return taking({kText, kAnything},
                    [&](const SqlCall& text) { return expand_read(text, type); })(call);
    if (!call.type().is_numeric() && !call.type().is_nested() && call.type() != Boolean)
      return call.as(0, type);
    if (call.name() != "to_timestamp" || !call.type().is_numeric()) call.refuse();
    const char* scaled = call.type().is_float()     ? "round(a::double * 1e6)::bigint"
                         : call.type().is_integer() ? "a::bigint * 1000000"
                                                    : "round(a * 1000000)::bigint";
    return cast(formula(scaled, {call[0]}), Datetime(TimeUnit::Microseconds, "UTC"));
  };
}

const SqlFamily kFamily(
    "Dates and times",
    {
        {"strftime", 2, "time, format", "As text, by a format such as `'%Y-%m-%d'`.",
         expand_strftime},
        {"to_char", 2, "time, template", "Likewise, by a template such as `'YYYY-MM-DD HH24:MI'`.",
         taking({kTemporal, kText}, expand_written)},
        {"strptime", 2, "text, format",
         "A timestamp, read by a format or the first of a list that fits.", reading(Datetime())},
        {"try_strptime", 2, "text, format", "Likewise, or null.", reading(Datetime())},
        {"date,to_date",
         {1, 2},
         "text[, format]",
         "A date. `to_date` also takes a template.",
         reading(Date)},
        {"time", {1, 2}, "text[, format]", "A time.", reading(Time)},
        {"timestamp,datetime,to_timestamp",
         {1, 2},
         "text[, format]",
         "A timestamp. `to_timestamp` also takes a template, or seconds since 1970.",
         reading(Datetime())},
    });

}  // namespace
}  // namespace frazil::sql_frontend

// Values as text by a template, in other bases, and as digests.
#include <array>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/text/regex.h"

namespace frazil::sql_frontend {
namespace {

// `specification` is in the language of Python's `format`.
ExprPtr formatted_argument(const SqlCall& call, size_t index, const std::string& specification) {
  if (index == 0) fail<SQLSyntaxError>("{} counts its values from 1", call.name());
  if (index >= call.size())
    fail<SQLSyntaxError>("{} has too few values for its template", call.name());
  const DataType& type = call.type(index);
  if (specification.empty() || type.is_null()) return call.as(index, String);
  const char code = specification.back();
  const bool is_whole = std::string_view("bcdoxX").find(code) != std::string_view::npos;
  const ExprPtr value = type == Boolean && is_whole         ? cast(call[index], Int8)
                        : !type.is_numeric() || code == 's' ? call.as(index, String)
                                                            : call[index];
  return op("format_value", {value}, {{"specification", specification}});
}

// From the flags, width, precision and letter of a conversion such as %-8.2f.
std::string printf_specification(std::span<const std::string_view> parts) {
  const auto has = [&](char flag) { return parts[0].find(flag) != std::string_view::npos; };
  const char letter = parts[3] == "i" || parts[3] == "u" ? 'd' : parts[3][0];
  const bool has_zeros = has('0') && !has('-') && letter != 's';
  return fmt::format("{}{}{}{}{}{}{}{}",
                     has('-')    ? "<"
                     : has_zeros ? ""
                                 : ">",
                     has('+')   ? "+"
                     : has(' ') ? " "
                                : "",
                     has('#') ? "#" : "", has_zeros ? "0" : "", parts[1],
                     has(',') || has('\'') ? "," : "", parts[2], letter);
}

ExprPtr expand_template(const SqlCall& call) {
  if (ExprPtr general = unless_known(call, 0, String)) return general;
  const bool is_printf = call.name() == "printf";
  // In both, group 1 is a doubled mark, and group 2 the position of a value.
  const Regex marks(
      is_printf
          ? R"((%%)|%(?:([0-9]{1,4})\$)?([-+ #0,']*)([0-9]*)(\.[0-9]+)?[hlL]*([bcdiuoxXeEfFgGs])|%)"
          : R"((\{\{|\}\})|\{([0-9]{1,4})?(?::([^{}]*))?\}|[{}])");
  const std::string text = call.constant_text(0);
  std::vector<std::string_view> groups(is_printf ? 7 : 4);
  std::vector<ExprPtr> pieces;
  std::optional<size_t> first_used;
  const char* copied = text.data();
  size_t next = 1;
  marks.for_each_match(text, groups, [&] {
    if (groups[0].size() == 1)
      fail<SQLSyntaxError>("{} cannot read the '{}' in its template '{}'", call.name(), groups[0],
                           text);
    pieces.push_back(literal(std::string(copied, groups[0].begin() + (groups[1].empty() ? 0 : 1))));
    copied = groups[0].end();
    if (!groups[1].empty()) return true;
    const size_t index =
        groups[2].empty() ? next++ : std::stoul(std::string(groups[2])) + (is_printf ? 0 : 1);
    pieces.push_back(formatted_argument(
        call, index,
        is_printf ? printf_specification(std::span(groups).subspan(3)) : std::string(groups[3])));
    if (!first_used) first_used = index;
    return true;
  });
  pieces.push_back(literal(std::string(copied, text.data() + text.size())));
  return named(null_with_arguments(call, make_expr("concat_str", pieces)),
               call.argument_name(first_used.value_or(0)));
}

// A negative number shows the bits of its two's complement.
ExprPtr expand_digits(const SqlCall& call) {
  const bool is_hex = call.name().ends_with("hex");
  if (!call.type().is_integer()) {
    if (!is_hex && !call.type().is_null()) call.refuse();
    return macro({kBytes}, "upper(encode(a, 'hex'))")(call);
  }
  const ExprPtr bits =
      op("cast", {call[0]},
         {{"dtype", call.type().width() > 8 ? UInt128 : UInt64}, {"wrap_numerical", true}});
  return sql_call("to_base", {bits, literal(is_hex ? 16 : 2)});
}

ExprPtr expand_to_base(const SqlCall& call) {
  if (!call.type().is_integer()) call.refuse();
  const ExprPtr digits = op("str.to_uppercase", {op("to_base", {call[0], call[1]})});
  return call.size() == 2 ? digits
                          : formula("lpad(a, greatest(length(a), b), '0')", {digits, call[2]});
}

Options encoding_of(const SqlCall& call) {
  const std::string name = ascii_lower(call.constant_text(1));
  if (name != "hex" && name != "base64")
    fail<SQLSyntaxError>("{} takes the encoding 'hex' or 'base64', not '{}'", call.name(), name);
  return {{"encoding", name}};
}

ExprPtr expand_encode(const SqlCall& call) {
  if (call.size() == 1) return call[0];
  const ExprPtr general = unless_known(call, 1, String);
  return general ? general : op("bin.encode", {call[0]}, encoding_of(call));
}

ExprPtr expand_decode(const SqlCall& call) {
  if (call.size() == 1) return cast(call[0], String);
  const ExprPtr general = unless_known(call, 1, Binary);
  return general ? general : op("bin.decode", {call[0]}, encoding_of(call));
}

// A value that is neither text nor bytes is hashed as its text, and mixed into those before it.
ExprPtr expand_hash(const SqlCall& call) {
  ExprPtr result;
  for (size_t i = 0; i < call.size(); ++i) {
    const DataType& type = call.type(i);
    const ExprPtr text = type == Binary     ? call[i]
                         : type.is_nested() ? sql_call("to_json", {call[i]})
                                            : call.as(i, String);
    const ExprPtr own = op("fill_null", {op("bin.stable_hash", {cast(text, Binary)}), uint64_t{0}});
    result = result ? op("str.stable_hash", {op("concat_str", {result, ",", own})}) : own;
  }
  return result;
}

ExprPtr expand_byte_size(const SqlCall& call) {
  const bool is_decimal = call.name() == "formatreadabledecimalsize";
  const ExprPtr units = is_decimal ? list_of_texts({"kB", "MB", "GB", "TB", "PB", "EB"})
                                   : list_of_texts({"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
  const int64_t step = is_decimal ? 1'000 : 1'024;
  const ExprPtr power =
      formula("len(list_filter(range(1, 7), n -> abs(a) >= pow(b, n)))", {call[0], step});
  return formula(
      "CASE WHEN c = 0 THEN a || if(abs(a) = 1, ' byte', ' bytes') "
      "ELSE printf('%.1f %s', a::hugeint * 10 // pow(b, c) / 10, d[c]) END",
      {call[0], step, power, units});
}

const SqlFamily kFamily(
    "Formats and digests",
    {
        {"format", Arity::variadic(1), "template, a, ...",
         "The template with its `{}`, `{1}` or `{:.2f}` filled in, as in Python.",
         taking({kText, kAnything}, expand_template)},
        {"printf", Arity::variadic(1), "template, a, ...",
         "Likewise for `%s`, `%d` or `%.2f`, as in C.",
         taking({kText, kAnything}, expand_template)},
        {"format_bytes,formatreadablesize,formatreadabledecimalsize", 1, "n",
         "A number of bytes, such as `1.5 MiB`; by the last name, `1.5 MB`.",
         taking({kInteger}, expand_byte_size)},
        {"hex,to_hex", 1, "x", "An integer, text or bytes in hexadecimal digits.", expand_digits},
        {"bin,to_binary", 1, "n", "An integer in binary digits.", expand_digits},
        {"to_base",
         {2, 3},
         "n, base[, length]",
         "The digits in a base from 2 to 36.",
         taking({kNumber, kInteger}, expand_to_base)},
        {"unhex,from_hex", 1, "text", "The bytes that hexadecimal digits stand for.",
         macro({kText}, "decode(if(length(a) % 2 = 1, '0', '') || a, 'hex')")},
        {"base64,to_base64", 1, "bytes", "In Base64.", macro({kBytes}, "encode(a, 'base64')")},
        {"from_base64", 1, "text", "The bytes that Base64 stands for.",
         macro({kText}, "decode(a, 'base64')")},
        {"encode",
         {1, 2},
         "x[, encoding]",
         "Text as UTF-8 bytes; or bytes as `'hex'` or `'base64'` text.",
         taking({kBytes, kText}, expand_encode)},
        {"decode",
         {1, 2},
         "x[, encoding]",
         "The other way.",
         taking({kBytes, kText}, expand_decode)},
        {"url_encode", 1, "text", "With percent escapes.",
         taking({kText}, calling("str.url_encode"))},
        {"url_decode", 1, "text", "Without percent escapes.",
         taking({kText}, calling("str.url_decode"))},
        {"md5", 1, "text", "The MD5 digest, in hexadecimal digits.",
         taking({kBytes}, calling("bin.md5"))},
        {"sha1", 1, "text", "The SHA-1 digest.", taking({kBytes}, calling("bin.sha1"))},
        {"sha256", 1, "text", "The SHA-256 digest.", taking({kBytes}, calling("bin.sha256"))},
        {"hash", Arity::variadic(1), "a, ...",
         "A UBIGINT that is the same in every release. Of one text or blob, XXH64 with seed 0; of "
         "null, 0.",
         expand_hash},
    });

}  // namespace
}  // namespace frazil::sql_frontend

#include "frazil/io/text/encoding.h"

#include <cstdint>
#include <string_view>
#include <utility>

#include "frazil/base/ascii.h"
#include "frazil/base/check.h"

namespace frazil {
namespace {

// The names that Python's codecs have and iconv lacks, in the form that comparable_name() gives.
// They are here rather than in Python because stored plans hold them.
constexpr std::pair<std::string_view, const char*> kIconvNames[] = {{"eucjisx0213", "EUC-JISX0213"},
                                                                    {"eucjp", "EUC-JP"},
                                                                    {"euckr", "EUC-KR"},
                                                                    {"iso2022jp", "ISO-2022-JP"},
                                                                    {"iso2022jp2", "ISO-2022-JP-2"},
                                                                    {"iso2022jp3", "ISO-2022-JP-3"},
                                                                    {"iso2022kr", "ISO-2022-KR"},
                                                                    {"kz1048", "RK1048"},
                                                                    {"latin1", "ISO-8859-1"},
                                                                    {"macroman", "MACINTOSH"},
                                                                    {"ptcp154", "PT154"},
                                                                    {"utf16be", "UTF-16BE"},
                                                                    {"utf16le", "UTF-16LE"},
                                                                    {"utf32be", "UTF-32BE"},
                                                                    {"utf32le", "UTF-32LE"}};

std::string without_lossy(const std::string& encoding) {
  return encoding.ends_with("-lossy") ? encoding.substr(0, encoding.rfind('-')) : encoding;
}

// "utf16le" for "UTF_16-LE-lossy".
std::string comparable_name(const std::string& encoding) {
  std::string name;
  for (const char letter : without_lossy(encoding)) {
    if (letter != '-' && letter != '_') name += ascii_lower_letter(letter);
  }
  return name;
}

std::string iconv_name(const std::string& encoding) {
  const std::string name = comparable_name(encoding);
  for (const auto& [pythons, iconvs] : kIconvNames) {
    if (name == pythons) return iconvs;
  }
  return without_lossy(encoding);
}

}  // namespace

bool is_utf8_encoding(const std::string& encoding) {
  const std::string name = comparable_name(encoding);
  return name == "utf8" || name == "utf8sig";
}

size_t code_unit_bytes(const std::string& encoding) {
  const std::string name = comparable_name(encoding);
  if (name.starts_with("utf32")) return 4;
  return name.starts_with("utf16") ? 2 : 1;
}

iconv_t open_converter(const std::string& encoding) {
  const std::string name = iconv_name(encoding);
  // An empty name would ask iconv for the locale's encoding, and "//IGNORE" to drop bytes.
  if (!name.empty() && name.find('/') == std::string::npos) {
    iconv_t converter = iconv_open("UTF-8", name.c_str());
    if (reinterpret_cast<intptr_t>(converter) != -1) return converter;
  }
  fail<ArgumentError>("`encoding` '{}' is unknown; `iconv -l` lists those that are known",
                      encoding);
}

void check_encoding(const std::optional<std::string>& encoding) {
  if (encoding && !is_utf8_encoding(*encoding)) iconv_close(open_converter(*encoding));
}

}  // namespace frazil

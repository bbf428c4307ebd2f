// The case of ASCII letters, whatever the process's locale. Other bytes stay as they are.
#pragma once

#include <string>
#include <string_view>

namespace frazil {

constexpr char ascii_lower_letter(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = ascii_lower_letter(letter);
  return lower;
}

}  // namespace frazil

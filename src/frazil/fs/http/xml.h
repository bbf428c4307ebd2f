// The XML in which object stores answer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace frazil::http {

struct XmlElement {
  // Of the first element of that name, at any depth. Empty if there is none.
  std::string text_of(std::string_view descendant) const;
  const XmlElement* find(std::string_view descendant) const;

  std::string name;
  std::string text;
  bool is_escaped = false;  // Azure marks so a name that it has percent-encoded.
  std::vector<XmlElement> children;
};

// The document's root, which has no name if the text is not XML.
XmlElement parse_xml(std::string_view text);
std::string escape_xml(std::string_view text);

}  // namespace frazil::http

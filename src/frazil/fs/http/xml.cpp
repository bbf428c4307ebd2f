#include "frazil/fs/http/xml.h"

#include <expat.h>

#include <memory>

#include "frazil/fs/http/spelling.h"

namespace frazil::http {
namespace {

constexpr size_t kDeepestElement = 32;

struct XmlTree {
  XML_Parser parser;
  std::vector<XmlElement> open{1};  // The document, and the elements that have not ended.
};

void start_element(void* data, const char* name, const char** attributes) {
  XmlTree& tree = *static_cast<XmlTree*>(data);
  if (tree.open.size() > kDeepestElement) XML_StopParser(tree.parser, XML_FALSE);
  XmlElement& element = tree.open.emplace_back();
  element.name = name;
  for (; *attributes != nullptr; attributes += 2) {
    element.is_escaped |=
        std::string_view(attributes[0]) == "Encoded" && std::string_view(attributes[1]) == "true";
  }
}

void end_element(void* data, const char* /*name*/) {
  std::vector<XmlElement>& open = static_cast<XmlTree*>(data)->open;
  open[open.size() - 2].children.push_back(std::move(open.back()));
  open.pop_back();
}

void add_text(void* data, const char* text, int size) {
  static_cast<XmlTree*>(data)->open.back().text.append(text, size);
}

}  // namespace

const XmlElement* XmlElement::find(std::string_view descendant) const {
  for (const XmlElement& child : children) {
    if (child.name == descendant) return &child;
    if (const XmlElement* found = child.find(descendant)) return found;
  }
  return nullptr;
}

std::string XmlElement::text_of(std::string_view descendant) const {
  const XmlElement* found = find(descendant);
  return found != nullptr ? found->text : "";
}

XmlElement parse_xml(std::string_view text) {
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr),
                                                                       XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  XmlTree tree{parser.get()};
  XML_SetUserData(parser.get(), &tree);
  XML_SetElementHandler(parser.get(), start_element, end_element);
  XML_SetCharacterDataHandler(parser.get(), add_text);
  text = without_blanks(text);  // S3 sends blanks to keep a slow answer's connection open.
  if (XML_Parse(parser.get(), text.data(), static_cast<int>(text.size()), XML_TRUE) !=
      XML_STATUS_OK) {
    return {};
  }
  return std::move(tree.open[0].children.at(0));
}

std::string escape_xml(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : std::string(1, letter);
  }
  return escaped;
}

}  // namespace frazil::http

#include "frazil/fs/stores/aws_profiles.h"

#include <fstream>

#include "frazil/base/ascii.h"
#include "frazil/fs/http/spelling.h"
#include "frazil/fs/paths.h"

namespace frazil {
namespace {

// Adds the settings of one section, but not those nested in another setting.
void read_section(const std::string& path, const std::string& section,
                  std::map<std::string, std::string>& settings) {
  std::ifstream file(resolve_path(path));
  bool is_wanted = false;
  bool is_nested = false;
  for (std::string line; std::getline(file, line);) {
    const std::string_view text = http::without_blanks(line);
    const size_t mark = text.find('=');
    if (text.starts_with('[')) {
      is_wanted = http::without_blanks(text.substr(1, text.find(']') - 1)) == section;
      is_nested = false;
    } else if (is_wanted && mark != std::string::npos &&
               !(is_nested && text.data() != line.data())) {
      const std::string value(http::without_blanks(text.substr(mark + 1)));
      is_nested = value.empty();
      settings[ascii_lower(http::without_blanks(text.substr(0, mark)))] = value;
    }
  }
}

}  // namespace

std::map<std::string, std::string> read_aws_profile(const std::string& name) {
  std::map<std::string, std::string> settings;
  const std::string config = http::variable("AWS_CONFIG_FILE", "~/.aws/config");
  if (name == "default") read_section(config, name, settings);
  read_section(config, "profile " + name, settings);
  read_section(http::variable("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"), name, settings);
  if (settings.contains("sso_session")) {
    read_section(config, "sso-session " + settings["sso_session"], settings);
  }
  return settings;
}

}  // namespace frazil

// AWS's files of settings and keys, ~/.aws/config and ~/.aws/credentials.
#pragma once

#include <map>
#include <string>

namespace frazil {

// Empty if there is no such profile. It includes the settings of the profile's `sso_session`.
std::map<std::string, std::string> read_aws_profile(const std::string& name);

}  // namespace frazil

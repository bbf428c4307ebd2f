#include "frazil/fs/s3_settings.h"

#include <algorithm>
#include <charconv>
#include <fstream>

#include "frazil/base/check.h"
#include "frazil/fs/paths.h"

namespace frazil {
namespace {

// Lists of names, with a space on both sides of each.
constexpr std::string_view kSecretOptions =
    " access_key_id secret_access_key session_token sse_customer_key_base64 ";
constexpr std::string_view kPublicOptions =
    " region default_region endpoint endpoint_url_s3 profile skip_signature"
    " virtual_hosted_style_request role_arn role_session_name allow_http"
    " allow_invalid_certificates proxy_url timeout read_timeout connect_timeout max_retries"
    " retry_init_backoff_ms retry_max_backoff_ms retry_base_multiplier retry_timeout_ms"
    " default_content_type server_side_encryption request_payer s3_express ";
// These tune Polars' client, or repeat the URL, and change no result.
constexpr std::string_view kIgnoredOptions =
    " bucket bucket_name checksum_algorithm conditional_put copy_if_not_exists disable_tagging"
    " disable_bulk_delete file_cache_ttl http1_only http2_only http2_keep_alive_interval"
    " http2_keep_alive_timeout http2_keep_alive_while_idle http2_max_frame_size imdsv1_fallback"
    " pool_idle_timeout pool_max_idle_per_host randomize_addresses unsigned_payload user_agent ";

bool is_among(std::string_view names, const std::string& name) {
  return name.find(' ') == std::string::npos && names.find(" " + name + " ") != std::string::npos;
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

std::string_view without_blanks(std::string_view text) {
  const size_t start = text.find_first_not_of(" \t\r");
  if (start == std::string_view::npos) return {};
  return text.substr(start, text.find_last_not_of(" \t\r") + 1 - start);
}

std::string variable(const char* name, const char* fallback = "") {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set it
  return value != nullptr && *value != 0 ? value : fallback;
}

// Adds the settings of one section of an AWS configuration file, but not those nested in another.
void read_section(const std::string& path, const std::string& section, StorageOptions& settings) {
  std::ifstream file(resolve_path(path));
  bool is_wanted = false;
  bool is_nested = false;
  for (std::string line; std::getline(file, line);) {
    const std::string_view text = without_blanks(line);
    const size_t mark = text.find('=');
    if (text.starts_with('[')) {
      is_wanted = without_blanks(text.substr(1, text.find(']') - 1)) == section;
      is_nested = false;
    } else if (is_wanted && mark != std::string::npos &&
               !(is_nested && text.data() != line.data())) {
      const std::string value(without_blanks(text.substr(mark + 1)));
      is_nested = value.empty();
      settings[canonical_option(std::string(without_blanks(text.substr(0, mark))))] = value;
    }
  }
}

StorageOptions read_profile(const std::string& name) {
  StorageOptions settings;
  const std::string config = variable("AWS_CONFIG_FILE", "~/.aws/config");
  if (name == "default") read_section(config, name, settings);
  read_section(config, "profile " + name, settings);
  read_section(variable("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"), name, settings);
  return settings;
}

}  // namespace

std::string canonical_option(std::string name) {
  name = lower_case(std::move(name));
  if (name.starts_with("aws_")) name.erase(0, 4);
  return name == "token" ? "session_token" : name == "endpoint_url" ? "endpoint" : name;
}

S3Settings::S3Settings(const StorageOptions& options) {
  for (const auto& [given, value] : options) {
    const std::string name = canonical_option(given);
    if (is_among(kSecretOptions, name) || is_among(kPublicOptions, name)) {
      values[name] = value;
    } else if (!is_among(kIgnoredOptions, name)) {
      fail<NotImplementedError>("`storage_options` does not support '{}' for S3", given);
    }
  }
  const std::string encryption = text("server_side_encryption");
  for (const auto& [name, is_asked] :
       {std::pair("request_payer", flag("request_payer")),
        std::pair("s3_express", flag("s3_express")),
        // S3 encrypts every object with AES256 by default.
        std::pair("server_side_encryption",
                  !encryption.empty() && encryption != "AES256" && encryption != "sse-c")}) {
    if (is_asked) fail<NotImplementedError>("`storage_options` does not support 'aws_{}'", name);
  }

  const std::string given_profile = text("profile");
  StorageOptions profile =
      read_profile(given_profile.empty() ? variable("AWS_PROFILE", "default") : given_profile);
  // AWS's client finds the credentials of the environment's profile by itself.
  if (!given_profile.empty() && !values.contains("access_key_id")) {
    if (!profile.contains("access_key_id")) {
      fail<NotImplementedError>(
          "the AWS profile '{}' is missing or holds no keys; for one that signs in another way, "
          "set AWS_PROFILE instead",
          given_profile);
    }
    for (const char* name : {"access_key_id", "secret_access_key", "session_token"}) {
      values[name] = profile[name];
    }
  }
  const auto take_first = [&](const char* name, std::initializer_list<std::string> choices) {
    const auto* found = std::ranges::find_if_not(choices, &std::string::empty);
    if (found != choices.end()) values[name] = *found;
  };
  take_first("region", {text("region"), text("default_region"), variable("AWS_REGION"),
                        variable("AWS_DEFAULT_REGION")});
  take_first("profile_region", {profile["region"]});
  take_first("endpoint",
             {text("endpoint_url_s3"), text("endpoint"), variable("AWS_ENDPOINT_URL_S3"),
              variable("AWS_ENDPOINT_URL"), variable("AWS_ENDPOINT"), profile["endpoint"]});
  take_first("skip_signature", {text("skip_signature"), variable("AWS_SKIP_SIGNATURE")});
  take_first("virtual_hosted_style_request",
             {text("virtual_hosted_style_request"), variable("AWS_VIRTUAL_HOSTED_STYLE_REQUEST")});
}

std::string S3Settings::text(const std::string& name) const {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

bool S3Settings::flag(const std::string& name, bool fallback) const {
  const std::string value = lower_case(text(name));
  if (value.empty()) return fallback;
  if (is_among(" true 1 on yes y requester ", value)) return true;
  if (is_among(" false 0 off no n ", value)) return false;
  fail<ArgumentError>("the storage option '{}' must be true or false", name);
}

double S3Settings::number(const std::string& name, double fallback) const {
  const std::string value = text(name);
  const char* end = value.data() + value.size();
  if (std::from_chars(value.data(), end, fallback).ptr != end || !(fallback >= 0)) {
    fail<ArgumentError>("the storage option '{}' must be a number, not below zero", name);
  }
  return fallback;
}

double S3Settings::seconds(const std::string& name) const {
  constexpr std::pair<std::string_view, double> kUnits[] = {{" ns nsec ", 1e-9},
                                                            {" us usec ", 1e-6},
                                                            {" ms msec millis ", 1e-3},
                                                            {" s sec secs second seconds ", 1},
                                                            {" m min mins minute minutes ", 60},
                                                            {" h hr hrs hour hours ", 3600},
                                                            {" d day days ", 86400}};
  std::string value = text(name);
  std::erase(value, ' ');
  if (value.empty()) return -1;
  double total = 0;
  for (const char *next = value.data(), *end = next + value.size(); next != end;) {
    double count = -1;
    const char* unit = std::from_chars(next, end, count, std::chars_format::fixed).ptr;
    next = std::find_if_not(unit, end, [](unsigned char c) { return std::isalpha(c) != 0; });
    const auto* found = std::ranges::find_if(
        kUnits, [&](const auto& each) { return is_among(each.first, std::string(unit, next)); });
    if (count < 0 || found == std::end(kUnits)) {
      fail<ArgumentError>("the storage option '{}' must be a time such as '30s'", name);
    }
    total += count * found->second;
  }
  return total;
}

bool is_public_s3_option(const std::string& name) {
  return is_among(kPublicOptions, name) || is_among(kIgnoredOptions, name);
}

}  // namespace frazil

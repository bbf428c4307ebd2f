#include "frazil/fs/stores/store_options.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "frazil/base/ascii.h"
#include "frazil/base/check.h"
#include "frazil/fs/attachments.h"
#include "frazil/fs/http/spelling.h"
#include "frazil/fs/paths.h"

namespace frazil {
namespace {

// Lists of names have a space on both sides of each.
struct Vocabulary {
  const char* title;
  std::string_view prefix;
  std::string_view plain;
  std::string_view secret;
  std::string_view aliases;  // As "alias=name".
};

constexpr std::string_view kConnectionOptions =
    " allow_http allow_invalid_certificates proxy_url timeout read_timeout connect_timeout"
    " max_retries retry_init_backoff_ms retry_max_backoff_ms retry_base_multiplier"
    " retry_timeout_ms default_content_type ";
// These tune Polars' client, or repeat the URL, and change no result.
constexpr std::string_view kIgnoredOptions =
    " bucket bucket_name container_name checksum_algorithm conditional_put copy_if_not_exists"
    " disable_tagging disable_bulk_delete file_cache_ttl http1_only http2_only"
    " http2_keep_alive_interval http2_keep_alive_timeout http2_keep_alive_while_idle"
    " http2_max_frame_size imdsv1_fallback pool_idle_timeout pool_max_idle_per_host"
    " randomize_addresses unsigned_payload user_agent ";

// By Store. Those of Google and Azure include the common options of gcsfs and adlfs.
constexpr std::array<Vocabulary, 4> kVocabularies = {{
    {"S3", "aws_",
     " region default_region endpoint endpoint_url_s3 profile skip_signature role_arn"
     " role_session_name virtual_hosted_style_request server_side_encryption request_payer"
     " s3_express ",
     " access_key_id secret_access_key session_token sse_customer_key_base64 ",
     " token=session_token endpoint_url=endpoint "},
    {"Google Cloud Storage", "google_", " endpoint skip_signature project ",
     " bearer_token token service_account service_account_key application_credentials ",
     " endpoint_url=endpoint base_url=endpoint service_account_path=service_account "},
    {"Azure", "azure_",
     " account_name account_host endpoint skip_signature use_emulator tenant_id client_id"
     " authority_host use_azure_cli ",
     " account_key sas_token bearer_token client_secret connection_string ",
     " access_key=account_key master_key=account_key sas_key=sas_token token=bearer_token"
     " anon=skip_signature authority_id=tenant_id object_store_use_emulator=use_emulator "},
    {"the web", "http_", "", "", ""},
}};

const Vocabulary& vocabulary_of(Store store) { return kVocabularies[static_cast<size_t>(store)]; }

bool is_among(std::string_view names, const std::string& name) {
  return name.find(' ') == std::string::npos && names.find(" " + name + " ") != std::string::npos;
}

bool is_plain_in(Store store, const std::string& name) {
  return is_among(vocabulary_of(store).plain, name) || is_among(kConnectionOptions, name) ||
         is_among(kIgnoredOptions, name);
}

}  // namespace

std::string canonical_option(Store store, const std::string& name) {
  const Vocabulary& words = vocabulary_of(store);
  std::string bare = ascii_lower(name);
  if (bare.starts_with(words.prefix)) bare.erase(0, words.prefix.size());
  if (store == Store::Azure && bare.starts_with("storage_")) bare.erase(0, bare.find('_') + 1);
  const size_t alias = words.aliases.find(" " + bare + "=");
  if (alias == std::string_view::npos) return bare;
  const std::string_view rest = words.aliases.substr(alias + bare.size() + 2);
  return std::string(rest.substr(0, rest.find(' ')));
}

bool is_known_option(Store store, const std::string& name) {
  const std::string own = canonical_option(store, name);
  // A stored plan's scans of all stores get the same options.
  const auto is_theirs = [&](const Vocabulary& other) { return own.starts_with(other.prefix); };
  return is_plain_in(store, own) || is_among(vocabulary_of(store).secret, own) ||
         name == kAttachmentOption || std::ranges::any_of(kVocabularies, is_theirs);
}

bool is_public_option(const std::string& name) {
  return std::ranges::any_of(std::array{Store::S3, Store::Google, Store::Azure}, [&](Store store) {
    return is_plain_in(store, canonical_option(store, name));
  });
}

StoreOptions::StoreOptions(Store store, const StorageOptions& options) {
  for (const auto& [name, value] : options) {
    if (!is_known_option(store, name)) {
      fail<NotImplementedError>("`storage_options` does not support '{}' for {}", name,
                                vocabulary_of(store).title);
    }
    values_[canonical_option(store, name)] = value;
  }
}

std::string StoreOptions::text(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? "" : found->second;
}

void StoreOptions::fill(const std::string& name, std::initializer_list<std::string> choices) {
  const auto* found = std::ranges::find_if_not(choices, &std::string::empty);
  if (text(name).empty() && found != choices.end()) values_[name] = *found;
}

bool StoreOptions::flag(const std::string& name, bool fallback) const {
  const std::string value = ascii_lower(text(name));
  if (value.empty()) return fallback;
  if (is_among(" true 1 on yes y requester ", value)) return true;
  if (is_among(" false 0 off no n ", value)) return false;
  fail<ArgumentError>("the storage option '{}' must be true or false", name);
}

double StoreOptions::number(const std::string& name, double fallback) const {
  const std::string value = text(name);
  const char* end = value.data() + value.size();
  if (std::from_chars(value.data(), end, fallback).ptr != end || !(fallback >= 0)) {
    fail<ArgumentError>("the storage option '{}' must be a number, not below zero", name);
  }
  return fallback;
}

double StoreOptions::seconds(const std::string& name, double fallback) const {
  constexpr std::pair<std::string_view, double> kUnits[] = {{" ns nsec ", 1e-9},
                                                            {" us usec ", 1e-6},
                                                            {" ms msec millis ", 1e-3},
                                                            {" s sec secs second seconds ", 1},
                                                            {" m min mins minute minutes ", 60},
                                                            {" h hr hrs hour hours ", 3600},
                                                            {" d day days ", 86400}};
  std::string value = text(name);
  std::erase(value, ' ');
  if (value.empty()) return fallback;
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
  return total > 0 ? total : fallback;
}

http::Client StoreOptions::client() const {
  constexpr double kMostRetries = 1e6;
  const auto milliseconds = [&](const char* name, double fallback) {
    return number(name, fallback * 1000) / 1000;
  };
  http::Client client;
  client.connect_timeout = seconds("connect_timeout", client.connect_timeout);
  client.stall_timeout = seconds("read_timeout", seconds("timeout", client.stall_timeout));
  client.max_retries = static_cast<size_t>(
      std::min(number("max_retries", static_cast<double>(client.max_retries)), kMostRetries));
  client.first_pause = milliseconds("retry_init_backoff_ms", client.first_pause);
  client.longest_pause = milliseconds("retry_max_backoff_ms", client.longest_pause);
  client.pause_growth = number("retry_base_multiplier", client.pause_growth);
  client.retry_timeout = milliseconds("retry_timeout_ms", client.retry_timeout);
  client.verifies_certificates = !flag("allow_invalid_certificates");
  client.proxy_url = text("proxy_url");
  return client;
}

std::string StoreOptions::endpoint(const std::string& fallback, const std::string& name) const {
  std::string url = without_last_slash(text(name).empty() ? fallback : text(name));
  if (url.empty()) return url;
  if (url.find("://") == std::string::npos) url = "https://" + url;
  if (!http::is_web_url(url)) fail<ArgumentError>("the endpoint must be an HTTP or HTTPS URL");
  if (http::origin_of(url).starts_with("http:") && !flag("allow_http", true)) {
    fail<ArgumentError>("the endpoint is plain HTTP, which `allow_http` forbids");
  }
  return url;
}

}  // namespace frazil

#include "frazil/fs/stores/aws_credentials.h"

#include <sha1.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <sstream>

#include "frazil/base/ascii.h"
#include "frazil/base/check.h"
#include "frazil/fs/http/xml.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/stores/aws_profiles.h"
#include "frazil/fs/stores/aws_signature.h"
#include "frazil/fs/stores/sign_in.h"
#include "frazil/text/byte_coding.h"

namespace frazil {
namespace {

using http::variable;
using Fields = std::map<std::string, std::string>;
using KeySource = std::shared_ptr<CredentialSource>;

constexpr size_t kLongestChainOfRoles = 8;
// Off EC2 nothing answers, so the look for an instance's credentials is short, and rarely repeated.
constexpr double kInstanceTimeout = 1;
constexpr double kSecondsWithoutInstance = 600;

Fields as_keys(std::string id, std::string secret, std::string token) {
  return {{"aws_access_key_id", std::move(id)},
          {"aws_secret_access_key", std::move(secret)},
          {"aws_session_token", std::move(token)}};
}

// From the fields that most of AWS's services answer with.
Credentials granted(Fields fields, const std::string& service) {
  if (fields["AccessKeyId"].empty() || fields["SecretAccessKey"].empty()) {
    throw IoError(fmt::format("'{}' gave no AWS keys", service), EACCES);
  }
  return {as_keys(fields["AccessKeyId"], fields["SecretAccessKey"],
                  fields[fields.contains("Token") ? "Token" : "SessionToken"]),
          http::parse_instant(fields["Expiration"])};
}

std::string read_token(const std::string& path) {
  const std::ifstream file(resolve_path(path));
  if (!file) fail_system_call(fmt::format("read the AWS token in '{}'", path));
  std::ostringstream text;
  text << file.rdbuf();
  return std::string(http::without_blanks(text.str()));
}

std::string service_url(const char* own_variable, const std::string& host) {
  const std::string given = variable(own_variable, variable("AWS_ENDPOINT_URL").c_str());
  return given.empty() ? "https://" + host : without_last_slash(given);
}

struct Role {
  std::string arn;
  std::string session;
  std::string external_id = {};
  std::string token_file = {};  // For a web identity; otherwise `base` signs the request.
  KeySource base = {};
};

class Chain {
 public:
  explicit Chain(const StoreOptions& options)
      : client_(options.client()), region_(options.text("region")) {
    if (region_.empty()) region_ = "us-east-1";
  }

  KeySource from_environment() const {
    if (KeySource keys = from_variables()) return keys;
    if (KeySource profile = from_profile(variable("AWS_PROFILE", "default"))) return profile;
    const std::string token_file = variable("AWS_WEB_IDENTITY_TOKEN_FILE");
    if (token_file.empty() || variable("AWS_ROLE_ARN").empty()) return from_machine();
    return assume({variable("AWS_ROLE_ARN"), variable("AWS_ROLE_SESSION_NAME"), "", token_file});
  }

  // Null if it is missing, or names no way to sign in.
  KeySource from_profile(const std::string& name, size_t depth = 0) const {
    if (depth > kLongestChainOfRoles) {
      fail<ArgumentError>("the AWS profile '{}' is its own `source_profile`", name);
    }
    Fields profile = read_aws_profile(name);
    KeySource keys;
    if (!profile["aws_access_key_id"].empty()) {
      keys = fixed(as_keys(profile["aws_access_key_id"], profile["aws_secret_access_key"],
                           profile["aws_session_token"]));
    }
    if (!profile["role_arn"].empty()) {
      Role role{profile["role_arn"], profile["role_session_name"], profile["external_id"],
                profile["web_identity_token_file"]};
      const std::string& source = profile["source_profile"];
      if (!role.token_file.empty()) return assume(role);
      role.base = source == name                                  ? keys
                  : !source.empty()                               ? from_profile(source, depth + 1)
                  : profile["credential_source"] == "Environment" ? from_variables()
                                                                  : from_machine();
      if (role.base) return assume(role);
      fail<ArgumentError>("the AWS profile '{}' has no keys to assume its role with", name);
    }
    if (keys) return keys;
    if (!profile["credential_process"].empty()) return from_process(profile["credential_process"]);
    return profile["sso_role_name"].empty() ? nullptr : from_single_sign_on(profile);
  }

  KeySource assume(const Role& role) const {
    const std::string url = service_url(
        "AWS_ENDPOINT_URL_STS",
        fmt::format("sts.{}.amazonaws.com{}", region_, region_.starts_with("cn-") ? ".cn" : ""));
    const std::string name =
        fmt::format("role\n{}\n{}\n{}\n{}\n{}\n{}", url, role.arn, role.session, role.external_id,
                    role.token_file, static_cast<const void*>(role.base.get()));
    return CredentialSource::shared(name, [*this, role, url] { return ask_for_role(role, url); });
  }

  // Shared, so that the roles that are assumed with them are too.
  static KeySource fixed(const Fields& keys) {
    std::string name = "keys";
    for (const auto& [field, value] : keys) name += "\n" + value;
    return CredentialSource::shared(name, [keys] { return Credentials{keys}; });
  }

 private:
  static KeySource from_variables() {
    if (variable("AWS_ACCESS_KEY_ID").empty()) return nullptr;
    return fixed(as_keys(variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
                         variable("AWS_SESSION_TOKEN")));
  }

  Credentials ask_for_role(const Role& role, const std::string& url) const {
    http::Query form = {{"Action", role.base ? "AssumeRole" : "AssumeRoleWithWebIdentity"},
                        {"Version", "2011-06-15"},
                        {"RoleArn", role.arn},
                        {"RoleSessionName", role.session.empty() ? "frazil" : role.session}};
    if (!role.external_id.empty()) form["ExternalId"] = role.external_id;
    if (!role.base) form["WebIdentityToken"] = read_token(role.token_file);
    http::Request request = form_request(url + "/", form, client_);
    if (role.base) {
      sign_for_aws(request, http::to_hex(http::sha256(http::encode_query(form))), {region_, "sts"},
                   *role.base->current());
    }
    const http::XmlElement answer = http::parse_xml(ask_service(std::move(request), role.arn));
    Fields fields;
    for (const char* name : {"AccessKeyId", "SecretAccessKey", "SessionToken", "Expiration"}) {
      fields[name] = answer.text_of(name);
    }
    return granted(fields, role.arn);
  }

  static KeySource from_process(const std::string& command) {
    return CredentialSource::shared("process\n" + command, [command] {
      return granted(json_fields(output_of_command(command)), "credential_process");
    });
  }

  // With the token that `aws sso login` left.
  KeySource from_single_sign_on(Fields profile) const {
    const std::string& login =
        profile[profile.contains("sso_session") ? "sso_session" : "sso_start_url"];
    std::array<char, SHA1_DIGEST_STRING_LENGTH> hash = {};
    SHA1Data(reinterpret_cast<const uint8_t*>(login.data()), login.size(), hash.data());
    const std::string path = resolve_path(fmt::format("~/.aws/sso/cache/{}.json", hash.data()));
    const std::string url = service_url("AWS_ENDPOINT_URL_SSO",
                                        "portal.sso." + profile["sso_region"] + ".amazonaws.com") +
                            "/federation/credentials?" +
                            http::encode_query({{"account_id", profile["sso_account_id"]},
                                                {"role_name", profile["sso_role_name"]}});
    return CredentialSource::shared("sso\n" + path + url, [path, url, client = client_] {
      const std::string token = json_fields(read_token(path))["accessToken"];
      Fields answer = json_fields(ask_service(
          {.url = url, .headers = {{"x-amz-sso_bearer_token", token}}, .client = client},
          "aws sso login"));
      return Credentials{
          as_keys(answer["accessKeyId"], answer["secretAccessKey"], answer["sessionToken"]),
          static_cast<double>(http::parse_count(answer["expiration"]).value_or(0)) / 1000};
    });
  }

  static KeySource from_machine() {
    const std::string relative = variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    const std::string container = relative.empty() ? variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")
                                                   : "http://169.254.170.2" + relative;
    if (!container.empty()) {
      return CredentialSource::shared("container\n" + container,
                                      [container] { return ask_container(container); });
    }
    if (ascii_lower(variable("AWS_EC2_METADATA_DISABLED")) == "true") return fixed({});
    const std::string url =
        without_last_slash(variable("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://169.254.169.254"));
    return CredentialSource::shared("instance\n" + url, [url, has_answered = false]() mutable {
      try {
        Credentials credentials = ask_instance(url);
        has_answered = true;
        return credentials;
      } catch (const IoError&) {
        if (has_answered) throw;
        return Credentials{{}, static_cast<double>(std::time(nullptr)) + kSecondsWithoutInstance};
      }
    });
  }

  static Credentials ask_container(const std::string& url) {
    const std::string origin = http::origin_of(url);
    if (!origin.starts_with("https:") && !http::is_loopback(url) &&
        origin != "http://169.254.170.2" && origin != "http://169.254.170.23" &&
        origin != "http://[fd00:ec2::23]") {
      fail<ArgumentError>("AWS_CONTAINER_CREDENTIALS_FULL_URI must be HTTPS, or on this machine");
    }
    const std::string file = variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    const std::string token =
        file.empty() ? variable("AWS_CONTAINER_AUTHORIZATION_TOKEN") : read_token(file);
    http::Request request{.url = url, .client = {.uses_proxy = false}};
    if (!token.empty()) request.headers["authorization"] = token;
    return granted(json_fields(ask_service(std::move(request), origin)), origin);
  }

  static Credentials ask_instance(const std::string& url) {
    http::Request request{.client = {.connect_timeout = kInstanceTimeout,
                                     .stall_timeout = kInstanceTimeout,
                                     .retry_timeout = kInstanceTimeout,
                                     .uses_proxy = false}};
    const http::Transfer session({.method = "PUT",
                                  .url = url + "/latest/api/token",
                                  .headers = {{"x-aws-ec2-metadata-token-ttl-seconds", "60"}},
                                  .client = request.client});
    // The service's first version has no sessions.
    if (const http::Response& answer = session.wait(); answer.is_success()) {
      request.headers["x-aws-ec2-metadata-token"] = http::without_blanks(answer.text);
    }
    request.url = url + "/latest/meta-data/iam/security-credentials/";
    request.url += percent_encode(http::without_blanks(ask_service(request, url)));
    return granted(json_fields(ask_service(request, url)), url);
  }

  http::Client client_;
  std::string region_;
};

}  // namespace

std::shared_ptr<CredentialSource> aws_credentials(const StoreOptions& options) {
  const std::string id = options.text("access_key_id");
  const std::string secret = options.text("secret_access_key");
  const std::string token = options.text("session_token");
  const std::string profile = options.text("profile");
  if (id.empty() != secret.empty() || (id.empty() && !token.empty())) {
    fail<ArgumentError>("`storage_options` needs both aws_access_key_id and aws_secret_access_key");
  }
  const Chain chain(options);
  KeySource source = !id.empty()        ? Chain::fixed(as_keys(id, secret, token))
                     : !profile.empty() ? chain.from_profile(profile)
                                        : chain.from_environment();
  if (!source) fail<ArgumentError>("the AWS profile '{}' is missing, or cannot sign in", profile);
  const std::string role = options.text("role_arn");
  if (role.empty()) return source;
  return chain.assume({.arn = role, .session = options.text("role_session_name"), .base = source});
}

}  // namespace frazil

#include "frazil/fs/stores/aws_signature.h"

#include <fmt/chrono.h>

#include "frazil/fs/http/spelling.h"

namespace frazil {

void sign_for_aws(http::Request& request, const std::string& body_hash, const SignatureScope& scope,
                  const Credentials& credentials) {
  const std::string instant = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
  const std::string origin = http::origin_of(request.url);
  http::Headers& headers = request.headers;
  headers["host"] = origin.substr(origin.find("://") + 3);
  headers["x-amz-date"] = instant;
  headers["x-amz-content-sha256"] = body_hash;
  if (const std::string token = credentials["aws_session_token"]; !token.empty()) {
    headers["x-amz-security-token"] = token;
  }

  std::string lines;
  std::string names;
  for (const auto& [name, value] : headers) {
    // Proxies may change the others.
    if (name != "host" && !name.starts_with("x-amz-")) continue;
    lines += fmt::format("{}:{}\n", name, http::without_blanks(value));
    names += (names.empty() ? "" : ";") + name;
  }
  const size_t mark = request.url.find('?');
  const std::string canonical = fmt::format(
      "{}\n{}\n{}\n{}\n{}\n{}", request.method, http::path_of(request.url),
      mark == std::string::npos ? "" : request.url.substr(mark + 1), lines, names, body_hash);

  std::string key = "AWS4" + credentials["aws_secret_access_key"];
  std::string path;
  for (const std::string& part :
       {instant.substr(0, instant.find('T')), scope.region, scope.service, {"aws4_request"}}) {
    key = http::hmac_sha256(key, part);
    path += (path.empty() ? "" : "/") + part;
  }
  const std::string text = fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", instant, path,
                                       http::to_hex(http::sha256(canonical)));
  headers["authorization"] = fmt::format(
      "AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
      credentials["aws_access_key_id"], path, names, http::to_hex(http::hmac_sha256(key, text)));
}

}  // namespace frazil

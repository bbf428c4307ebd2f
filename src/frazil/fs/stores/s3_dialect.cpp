#include "frazil/fs/stores/s3_dialect.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/text/byte_coding.h"

namespace frazil {

http::Operation S3Dialect::listing(const std::string& prefix, bool is_shallow,
                                   const std::string& page) const {
  // XML cannot hold every character that a key can.
  http::Operation operation{.query = {{"list-type", "2"}, {"encoding-type", "url"}}};
  operation.query["prefix"] = prefix;
  if (is_shallow) operation.query["delimiter"] = "/";
  if (!page.empty()) operation.query["continuation-token"] = page;
  return operation;
}

std::optional<ListingPage> S3Dialect::parse_listing(const http::XmlElement& answer) const {
  if (!answer.name.starts_with("ListBucket")) return std::nullopt;
  const auto key = [is_escaped = answer.text_of("EncodingType") == "url"](std::string text) {
    if (!is_escaped) return text;
    std::ranges::replace(text, '+', ' ');
    return percent_decode(text);
  };
  ListingPage page;
  for (const http::XmlElement& entry : answer.children) {
    if (entry.name == "CommonPrefixes") page.folders.push_back(key(entry.text_of("Prefix")));
    if (entry.name != "Contents") continue;
    const std::optional<size_t> size = http::parse_count(entry.text_of("Size"));
    if (!size) return std::nullopt;
    page.objects.push_back({key(entry.text_of("Key")), *size, bare_tag(entry.text_of("ETag"))});
  }
  page.next = answer.text_of("NextContinuationToken");
  if (page.next.empty() && answer.text_of("IsTruncated") == "true") return std::nullopt;
  return page;
}

http::Operation S3Dialect::put_whole(const std::string& key) const {
  const std::string type = content_type_.empty() ? "application/octet-stream" : content_type_;
  return {.key = key, .request = {.method = "PUT", .headers = {{"content-type", type}}}};
}

http::Operation S3Dialect::put_part(const UploadName& upload, size_t number) const {
  return {upload.key,
          {{"partNumber", std::to_string(number)}, {"uploadId", upload.id}},
          {.method = "PUT"}};
}

std::optional<http::Operation> S3Dialect::begin_upload(const std::string& key) const {
  http::Operation operation = put_whole(key);
  operation.request.method = "POST";
  operation.query["uploads"] = "";
  return operation;
}

http::Operation S3Dialect::complete_upload(const UploadName& upload,
                                           std::span<const std::string> tags) const {
  std::string body = "<CompleteMultipartUpload>";
  for (size_t part = 0; part < tags.size(); ++part) {
    body += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", part + 1,
                        http::escape_xml(tags[part]));
  }
  return {upload.key,
          {{"uploadId", upload.id}},
          {.method = "POST",
           .headers = {{"content-type", "application/xml"}},
           .body = http::Spool::of(body + "</CompleteMultipartUpload>")}};
}

std::string url_within(const std::string& base, const http::Operation& operation) {
  std::string url = base;
  if (!operation.key.empty() || http::path_of(base) == "/") {
    url += "/" + http::encode_path(operation.key);
  }
  return operation.query.empty() ? url : url + "?" + http::encode_query(operation.query);
}

}  // namespace frazil

#include "frazil/fs/stores/http_object.h"

#include <cerrno>

#include "frazil/base/check.h"
#include "frazil/fs/known_footers.h"
#include "frazil/fs/opening.h"
#include "frazil/fs/remote_file.h"
#include "frazil/fs/stores/bucket.h"

namespace frazil {
namespace {

// For each path in a list, which may be long.
constexpr size_t kListedProbeBytes = 64 << 10;

// What an answer says of the whole object.
struct ObjectFacts {
  ObjectFacts() = default;
  ObjectFacts(const http::Response& response, bool is_web)
      : tag(bare_tag(response.header("etag"))) {
    if (is_web) modified = response.header("last-modified");
    const std::string encoding = response.header("content-encoding");
    is_encoded = is_web && !encoding.empty() && encoding != "identity";
    if (response.status != 206) {
      size = http::parse_count(response.header("content-length"));
      first = 0;
      return;
    }
    // "bytes 5-9/100"
    const std::string range = response.header("content-range");
    const size_t start = range.find(' ') + 1;
    first = http::parse_count(range.substr(start, range.find('-') - start));
    size = http::parse_count(range.substr(range.find('/') + 1));
  }

  std::string version() const { return modified.empty() ? tag : tag + " " + modified; }
  bool is_comparable_with(const ObjectFacts& other) const {
    return (!tag.empty() && !other.tag.empty()) || (!modified.empty() && !other.modified.empty());
  }
  bool contradicts(const ObjectFacts& other) const {
    const auto differ = [](const std::string& left, const std::string& right) {
      return !left.empty() && !right.empty() && left != right;
    };
    return differ(tag, other.tag) || differ(modified, other.modified) ||
           (size && other.size && !is_encoded && !other.is_encoded && size != other.size);
  }

  std::string tag;
  std::string modified;
  std::optional<size_t> size;
  std::optional<size_t> first;  // Where the answer's bytes start.
  bool is_encoded = false;      // Its sizes and ranges are then not those of the file.
};

// Web URLs that differ only in their secrets are shown alike, and so have the whole URL as a key.
std::string footer_name(const ObjectPlace& place) { return place.url + "\n" + place.key; }

http::Operation head_of(const ObjectPlace& place) {
  return {.key = place.key, .request = {.method = "HEAD"}};
}

http::Operation range_of(const ObjectPlace& place, const std::string& range, size_t bytes) {
  return {.key = place.key,
          .request = {.headers = {{"range", "bytes=" + range}}, .into = Buffer::allocate(bytes)}};
}

// Data Lake Storage has real folders, which answer as empty blobs.
bool is_missing(const http::Response& response) {
  return response.status == 404 || response.header("x-ms-meta-hdi_isfolder") == "true";
}

class HttpObject : public std::enable_shared_from_this<HttpObject> {
 public:
  HttpObject(ObjectPlace place, ObjectFacts facts)
      : place_(std::move(place)), facts_(std::move(facts)) {}

  std::shared_ptr<RemoteFile> as_file(size_t size, std::shared_ptr<KnownFooters> footers) {
    const auto request = [self = shared_from_this()](ByteRange range) {
      return self->start(range);
    };
    return std::make_shared<RemoteFile>(
        RemoteObject{footer_name(place_), size, facts_.tag.empty() ? "" : facts_.version(),
                     request},
        std::move(footers));
  }

  const http::Spool& whole() {
    const std::scoped_lock lock(whole_mutex_);
    if (whole_) return *whole_;
    const auto spool = std::make_shared<http::Spool>(http::Spool::Place::Disk);
    http::Call call(place_.service, {.key = place_.key, .request = {.into_disk = spool}});
    ObjectFacts facts(call.succeed("read", place_.url), true);
    facts.size = spool->size();
    facts.is_encoded = false;
    check_same(facts);
    whole_ = spool;
    has_whole_ = true;
    return *whole_;
  }

 private:
  PendingBytes start(ByteRange range) {
    if (has_whole_) return [self = shared_from_this(), range] { return self->from_whole(range); };
    http::Operation operation =
        range_of(place_, fmt::format("{}-{}", range.offset, range.end() - 1), range.size);
    // A web server may give weak tags, which never match.
    if (const std::string tag = facts().tag; !tag.empty() && !place_.service->is_web()) {
      operation.request.headers["if-match"] = '"' + tag + '"';
    }
    return [self = shared_from_this(), range,
            call = std::make_shared<http::Call>(place_.service, std::move(operation))] {
      return self->finish(*call, range);
    };
  }

  Buffer finish(http::Call& call, ByteRange range) {
    const http::Response& response = call.wait();
    const bool is_web = place_.service->is_web();
    if (response.status == 412 || response.status == 416) fail_changed();
    if (response.status == 404 && !facts().version().empty()) fail_changed(ENOENT);
    call.succeed("read", place_.url);
    const ObjectFacts seen(response, is_web);
    check_same(seen);
    if (response.received != range.size || response.is_too_long || seen.is_encoded ||
        seen.first.value_or(range.offset) != range.offset) {
      if (is_web) return from_whole(range);
      throw IoError(fmt::format("cannot read '{}': the store sent another range", place_.url));
    }
    if (is_web && !seen.is_comparable_with(facts())) {
      http::Call again(place_.service, head_of(place_));
      check_same({again.succeed("read", place_.url), is_web});
    }
    return call.buffer();
  }

  Buffer from_whole(ByteRange range) {
    Buffer bytes = Buffer::allocate(range.size);
    whole().read(range.offset, range.size, bytes.data());
    return bytes;
  }

  ObjectFacts facts() {
    const std::scoped_lock lock(mutex_);
    return facts_;
  }

  void check_same(const ObjectFacts& seen) {
    const std::scoped_lock lock(mutex_);
    if (facts_.contradicts(seen)) fail_changed();
    if (facts_.version().empty()) facts_.tag = seen.tag;
  }

  [[noreturn]] void fail_changed(int code = 0) const {
    throw IoError(fmt::format("cannot read '{}': it changed while the query ran", place_.url),
                  code);
  }

  ObjectPlace place_;
  std::mutex mutex_;
  ObjectFacts facts_;
  InterruptibleMutex whole_mutex_;
  std::shared_ptr<const http::Spool> whole_;
  std::atomic<bool> has_whole_ = false;
};

}  // namespace

ScanFile listed_object(ObjectPlace place, size_t size, std::string tag,
                       const SearchOptions& options) {
  ObjectFacts facts;
  facts.tag = std::move(tag);
  facts.size = size;
  std::string url = place.url;
  const auto object = std::make_shared<HttpObject>(std::move(place), std::move(facts));
  return as_scan_file(std::move(url), object->as_file(size, options.footers));
}

std::optional<FileInfo> stat_object(const ObjectPlace& place) {
  http::Call call(place.service, head_of(place));
  if (is_missing(call.wait())) return std::nullopt;
  const ObjectFacts facts(call.succeed("open", place.url), false);
  return FileInfo{place.url, facts.size.value_or(0), facts.tag};
}

Probe::Probe(ObjectPlace place, const SearchOptions& options)
    : place_(std::move(place)), footers_(options.footers) {
  const bool is_text = options.first_read == FirstRead::Start;
  wanted_bytes_ = options.is_one_of_many ? kListedProbeBytes
                  : is_text              ? first_text_bytes(1)
                                         : kSmallFileBytes;
  if ((footers_ && footers_->has(footer_name(place_))) || !RemoteFile::can_keep(wanted_bytes_)) {
    ask(Question::Size);
  } else {
    ask(is_text || !place_.service->has_suffix_ranges() ? Question::Start : Question::End);
  }
}

void Probe::ask(Question question) {
  question_ = question;
  has_asked_size_ |= question == Question::Size;
  http::Operation operation = head_of(place_);
  if (question == Question::Start) {
    operation = range_of(place_, fmt::format("0-{}", wanted_bytes_ - 1), wanted_bytes_);
  } else if (question == Question::End) {
    operation = range_of(place_, fmt::format("-{}", wanted_bytes_), wanted_bytes_);
  }
  // Some web servers fail on a range from the end or of a missing file, however often it is sent.
  operation.may_retry = !place_.service->is_web() || has_asked_size_;
  has_asked_range_ |= question != Question::Size;
  call_.emplace(place_.service, std::move(operation));
}

bool Probe::ask_otherwise(const http::Response& response) {
  const bool is_web = place_.service->is_web();
  const int status = response.status;
  if (question_ == Question::Size) {
    // A signed URL mostly allows GET alone.
    const bool is_refused = is_web && ((status >= 400 && status < 500) || status == 501);
    if (is_refused && !(status == 404 && has_asked_range_)) ask(Question::Start);
    return question_ != Question::Size;
  }
  const bool is_denied = status == 401 || status == 403 || status == 404;
  // An empty object has no range at all.
  const bool is_useless = status == 416 || (status == 206 && !ObjectFacts(response, is_web).size) ||
                          (is_web && !response.is_success() && !is_denied);
  if (is_useless && !has_asked_size_) ask(Question::Size);
  return question_ == Question::Size;
}

std::optional<ScanFile> Probe::finish() {
  while (ask_otherwise(call_->wait())) continue;
  const http::Response& response = call_->wait();
  if (is_missing(response)) return std::nullopt;
  if (response.status == 416) return listed_object(place_, 0, "", {});
  if (!response.is_success()) fail();

  const bool is_web = place_.service->is_web();
  ObjectFacts facts(response, is_web);
  const bool has_bytes = question_ != Question::Size && !response.is_too_long && facts.first;
  if (has_bytes && response.status == 200) facts.size = response.received;
  const bool is_whole = has_bytes && facts.size == response.received;
  const bool lacks_ranges = question_ == Question::Start && response.is_too_long;
  if (is_web && (facts.is_encoded || !facts.size ||
                 (!is_whole && (facts.version().empty() || lacks_ranges)))) {
    const auto object = std::make_shared<HttpObject>(place_, ObjectFacts());
    return as_scan_file(place_.url, object->as_file(object->whole().size(), nullptr));
  }
  if (!facts.size) throw IoError(fmt::format("cannot open '{}': it has no size", place_.url));
  const auto file = std::make_shared<HttpObject>(place_, facts)->as_file(*facts.size, footers_);
  if (has_bytes && response.received > 0) {
    file->keep(*facts.first, Buffer::copy_of(call_->buffer().data(), response.received));
  }
  return as_scan_file(place_.url, file);
}

void Probe::fail() { http::fail_request("open", place_.url, call_->wait()); }

}  // namespace frazil

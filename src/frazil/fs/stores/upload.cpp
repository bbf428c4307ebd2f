#include "frazil/fs/stores/upload.h"

#include <atomic>
#include <cerrno>
#include <deque>

#include "frazil/base/check.h"
#include "frazil/context/settings.h"
#include "frazil/fs/clean_up.h"
#include "frazil/fs/local_output.h"
#include "frazil/fs/stores/http_object.h"

namespace frazil {
namespace {

constexpr size_t kFirstPartBytes = size_t{10} << 20;
constexpr size_t kEvenParts = 5500;
constexpr size_t kPartsPerDoubling = 500;
constexpr size_t kMostPartsInFlight = 16;
// The parts of all uploads take at most one part in this many of the memory limit. Others wait in
// the spill directory.
constexpr size_t kUploadsPart = 5;

std::atomic<size_t> upload_bytes_in_memory = 0;

std::shared_ptr<http::Spool> new_part(size_t bytes) {
  if (upload_bytes_in_memory + bytes > settings().memory_limit / kUploadsPart) {
    return std::make_shared<http::Spool>(http::Spool::Place::Disk);
  }
  upload_bytes_in_memory += bytes;
  return {new http::Spool(http::Spool::Place::Memory), [bytes](const http::Spool* spool) {
            upload_bytes_in_memory -= bytes;
            delete spool;
          }};
}

class Upload final : public OutputFile {
 public:
  Upload(std::shared_ptr<const Bucket> bucket, std::string url, std::string key)
      : bucket_(std::move(bucket)), url_(std::move(url)), name_{std::move(key)} {}

  ~Upload() override {
    sending_.clear();
    last_call_.reset();
    if (!beginning_) return;
    clean_up([bucket = bucket_, key = name_.key, beginning = beginning_] {
      const std::string id = http::parse_xml(beginning->wait().text).text_of("UploadId");
      if (!id.empty()) http::Call(bucket, {key, {{"uploadId", id}}, {.method = "DELETE"}}).wait();
    });
  }

  void settle() override {
    if (last_call_) last_call_->wait();
  }

  void start_publishing() override {
    if (std::exchange(is_ending_, true)) return;
    if (parts_ > 0) return send_part();
    http::Operation operation = bucket_->put_whole(name_.key);
    operation.request.body = std::move(filling_);
    last_call_.emplace(bucket_, std::move(operation));
  }

  void publish() override {
    start_publishing();
    if (parts_ == 0) return static_cast<void>(await(last_call_.value()));
    while (!full_.empty() || !sending_.empty()) advance(/*waits=*/true);
    complete();
    beginning_ = nullptr;
  }

 private:
  void append(std::string_view bytes) override {
    while (!bytes.empty()) {
      if (filling_ && filling_->size() == upload_part_bytes(parts_ + 1)) send_part();
      if (parts_ == kMostUploadParts) {
        throw IoError(fmt::format("cannot write '{}': an object holds at most 5 TB; write several "
                                  "files with PartitionBy",
                                  url_),
                      EFBIG);
      }
      const size_t size = upload_part_bytes(parts_ + 1);
      if (!filling_) filling_ = new_part(size);
      const std::string_view piece = bytes.substr(0, size - filling_->size());
      filling_->append(piece);
      bytes.remove_prefix(piece.size());
    }
    if (parts_ > 0) advance(/*waits=*/false);
  }

  void send_part() {
    if (parts_++ == 0) {
      if (auto operation = bucket_->begin_upload(name_.key)) {
        beginning_ = std::make_shared<http::Call>(bucket_, std::move(*operation));
      } else {
        name_.id = random_token();
      }
    }
    full_.push_back(std::move(filling_));
    advance(/*waits=*/false);
    // Room is left for the next part, but one is always on its way while that fills.
    const size_t affordable = settings().memory_limit / kUploadsPart / upload_part_bytes(parts_);
    const size_t most = std::clamp<size_t>(affordable, 2, kMostPartsInFlight) - 1;
    while (!is_ending_ && full_.size() + sending_.size() > most) advance(/*waits=*/true);
  }

  // Sends what can be sent, and notes what has arrived. If it waits, that is for one part.
  void advance(bool waits) {
    if (name_.id.empty()) {
      if (!waits && !beginning_->is_answered()) return;
      name_.id = http::parse_xml(await(*beginning_).text).text_of("UploadId");
      if (name_.id.empty()) throw IoError(fmt::format("cannot write '{}': no upload began", url_));
    }
    for (; !full_.empty(); full_.pop_front()) {
      http::Operation operation = bucket_->put_part(name_, tags_.size() + sending_.size() + 1);
      operation.request.body = full_.front();
      sending_.emplace_back(bucket_, std::move(operation));
    }
    while (!sending_.empty() && (std::exchange(waits, false) || sending_.front().is_answered())) {
      tags_.push_back(await(sending_.front()).header("etag"));
      sending_.pop_front();
    }
  }

  void complete() {
    // S3 may say that this failed only after it has answered with success.
    constexpr int kLateFailures = 3;
    for (int attempt = 1;; ++attempt) {
      http::Call& call = last_call_.emplace(bucket_, bucket_->complete_upload(name_, tags_));
      if (const http::Response& answer = call.wait();
          answer.status == 404 && answer.attempts > 1 && has_appeared()) {
        return;
      }
      const http::Response& response = await(call);
      if (http::parse_xml(response.text).name != "Error") return;
      if (attempt == kLateFailures) http::fail_request("write", url_, response);
    }
  }

  // After an attempt whose answer was lost.
  bool has_appeared() const {
    const std::optional<FileInfo> object = stat_object({bucket_, url_, name_.key});
    return object && object->size == size() &&
           object->version.ends_with(fmt::format("-{}", parts_));
  }

  const http::Response& await(http::Call& call) const { return call.succeed("write", url_); }

  std::shared_ptr<const Bucket> bucket_;
  std::string url_;
  UploadName name_;
  std::shared_ptr<http::Call> beginning_;  // Set while there is an upload to abort.
  // The parts, from the newest to the oldest.
  std::shared_ptr<http::Spool> filling_;
  std::deque<std::shared_ptr<http::Spool>> full_;
  std::deque<http::Call> sending_;
  std::vector<std::string> tags_;
  size_t parts_ = 0;  // That are full.
  std::optional<http::Call> last_call_;
  bool is_ending_ = false;
};

}  // namespace

size_t upload_part_bytes(size_t number) {
  if (number <= kEvenParts) return kFirstPartBytes;
  return kFirstPartBytes << ((number - kEvenParts - 1) / kPartsPerDoubling + 1);
}

std::unique_ptr<OutputFile> start_upload(std::shared_ptr<const Bucket> bucket, std::string url,
                                         std::string key) {
  return std::make_unique<Upload>(std::move(bucket), std::move(url), std::move(key));
}

}  // namespace frazil

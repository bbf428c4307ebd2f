#include "frazil/fs/s3_file_system.h"

#include <arrow/filesystem/filesystem.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <cerrno>
#include <mutex>

#include "frazil/fs/s3_client.h"
#include "frazil/io/arrow_adapters.h"

namespace frazil {
namespace {

size_t scheme_size(std::string_view url) { return url.find("://") + 3; }

std::string key_of(const std::string& url) { return url.substr(scheme_size(url)); }

void check_s3(const arrow::Status& status, std::string_view action, const std::string& url) {
  if (status.IsOutOfMemory()) check_arrow(status);
  if (!status.ok()) throw IoError(fmt::format("cannot {} '{}': {}", action, url, status.message()));
}

template <typename T>
T unwrap_s3(arrow::Result<T> result, std::string_view action, const std::string& url) {
  check_s3(result.status(), action, url);
  return std::move(result).ValueUnsafe();
}

S3Bucket::Object object_of(std::string url, const arrow::fs::FileInfo& info) {
  return {std::move(url), static_cast<size_t>(info.size()),
          info.mtime().time_since_epoch().count()};
}

// The object's entity tag and size.
std::pair<std::string, size_t> head(arrow::fs::FileSystem& system, const std::string& url) {
  const auto file = unwrap_s3(system.OpenInputFile(key_of(url)), "open", url);
  const auto metadata = unwrap_s3(file->ReadMetadata(), "open", url);
  return {metadata->Get("ETag").ValueOr(""), unwrap_s3(file->GetSize(), "open", url)};
}

// Arrow cannot make a read depend on a version, so the version is asked for around each one.
class ObjectInput final : public InputFile {
 public:
  ObjectInput(std::shared_ptr<arrow::fs::FileSystem> system, const S3Bucket::Object& object)
      : InputFile(object.size), system_(std::move(system)), url_(object.url) {}

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    const std::pair expected(first_tag(), size());
    // With the size given, opening makes no request.
    arrow::fs::FileInfo info(key_of(url_), arrow::fs::FileType::File);
    info.set_size(static_cast<int64_t>(size()));
    const auto wanted = static_cast<int64_t>(bytes);
    auto count = unwrap_s3(system_->OpenInputFile(info), "open", url_)
                     ->ReadAt(static_cast<int64_t>(offset), wanted, out);
    if (head(*system_, url_) != expected) {
      throw IoError(fmt::format("cannot read '{}': it changed while the query ran", url_));
    }
    if (unwrap_s3(std::move(count), "read", url_) < wanted) {
      throw IoError(fmt::format("'{}' was cut short while it was read", url_));
    }
  }

  std::string first_tag() const {
    const std::scoped_lock lock(mutex_);
    if (!first_tag_) first_tag_ = head(*system_, url_).first;
    return *first_tag_;
  }

  std::shared_ptr<arrow::fs::FileSystem> system_;
  std::string url_;
  mutable std::mutex mutex_;
  mutable std::optional<std::string> first_tag_;
};

class ObjectOutput final : public OutputFile {
 public:
  ObjectOutput(std::shared_ptr<arrow::io::OutputStream> stream, std::string url)
      : stream_(std::move(stream)), url_(std::move(url)) {}
  // Left alone, Arrow's stream would complete the upload.
  ~ObjectOutput() override { static_cast<void>(stream_->Abort()); }

  void publish() override { check_s3(stream_->Close(), "write", url_); }

 private:
  // Parts are uploaded in the background, and would pile up behind a slow connection.
  static constexpr size_t kUnsentBytes = size_t{32} << 20;

  // An upload has at most 10,000 parts, and Arrow's are all of 10 MiB.
  static constexpr size_t kMostBytes = 10'000 * (size_t{10} << 20);

  void append(std::string_view bytes) override {
    if (size() + bytes.size() > kMostBytes) {
      throw IoError(fmt::format("cannot write '{}': an upload holds at most {} GB; write several "
                                "files with PartitionBy",
                                url_, kMostBytes / 1'000'000'000),
                    EFBIG);
    }
    check_s3(stream_->Write(bytes), "write", url_);
    if ((size() + bytes.size()) / kUnsentBytes > size() / kUnsentBytes) {
      check_s3(stream_->Flush(), "write", url_);
    }
  }

  std::shared_ptr<arrow::io::OutputStream> stream_;
  std::string url_;
};

}  // namespace

bool is_s3_url(std::string_view path) {
  if (path.starts_with("s3://") || path.starts_with("s3a://")) {
    const std::string_view key = path.substr(scheme_size(path));
    // No bucket has these in its name. A secret key may have a slash before the "@".
    if (key.find_first_of(":@") < key.find('/')) {
      fail<ArgumentError>("an S3 URL cannot hold keys; pass them in `storage_options`");
    }
    return true;
  }
  const size_t end = path.find_first_not_of("abcdefghijklmnopqrstuvwxyz3");
  if (end > 0 && end < path.size() && path.substr(end).starts_with("://") &&
      !path.starts_with("file://")) {
    fail<NotImplementedError>("{}:// URLs are not supported here; s3:// and file:// are",
                              path.substr(0, end));
  }
  return false;
}

S3Bucket::S3Bucket(const std::string& url, const StorageOptions& options) {
  const std::string key = key_of(url);
  system_ = connect_to_s3(key.substr(0, key.find('/')), S3Settings(options));
}

std::optional<S3Bucket::Object> S3Bucket::find(const std::string& url) const {
  const arrow::fs::FileInfo info = unwrap_s3(system_->GetFileInfo(key_of(url)), "open", url);
  if (!info.IsFile()) return std::nullopt;
  return object_of(url, info);
}

std::vector<S3Bucket::Object> S3Bucket::list(const std::string& folder) const {
  arrow::fs::FileSelector selector;
  selector.base_dir = key_of(folder);
  selector.recursive = true;
  selector.allow_not_found = true;
  std::vector<Object> objects;
  for (const auto& info : unwrap_s3(system_->GetFileInfo(selector), "list", folder)) {
    if (!info.IsFile()) continue;
    objects.push_back(object_of(folder.substr(0, scheme_size(folder)) + info.path(), info));
  }
  std::ranges::sort(objects, {}, &Object::url);
  return objects;
}

std::vector<std::string> S3Bucket::names_in(const std::string& folder) const {
  arrow::fs::FileSelector selector;
  selector.base_dir = key_of(folder);
  std::vector<std::string> names;
  for (const auto& info : system_->GetFileInfo(selector).ValueOr(arrow::fs::FileInfoVector())) {
    names.push_back(info.base_name());
  }
  return names;
}

std::string S3Bucket::entity_tag(const std::string& url) const { return head(*system_, url).first; }

ScanFile S3Bucket::file(const Object& object) const {
  return {.path = object.url,
          .open = [input = std::make_shared<ObjectInput>(system_, object)] { return input; },
          .is_remote = true};
}

std::unique_ptr<OutputFile> S3Bucket::create(const std::string& url) const {
  return std::make_unique<ObjectOutput>(
      unwrap_s3(system_->OpenOutputStream(key_of(url)), "write", url), url);
}

void S3Bucket::remove(const std::string& url) const {
  check_s3(system_->DeleteFile(key_of(url)), "delete", url);
}

}  // namespace frazil

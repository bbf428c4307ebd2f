#include "frazil/fs/s3_file_system.h"

#include <arrow/filesystem/filesystem.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <cerrno>
#include <mutex>

#include "frazil/arrow/arrow_library.h"
#include "frazil/fs/object_store.h"
#include "frazil/fs/s3_client.h"

namespace frazil {
namespace {

std::string key_of(const std::string& url) { return url.substr(url.find("://") + 3); }

void check_s3(const arrow::Status& status, std::string_view action, const std::string& url) {
  if (status.IsOutOfMemory()) check_arrow(status);
  if (!status.ok()) throw IoError(fmt::format("cannot {} '{}': {}", action, url, status.message()));
}

template <typename T>
T unwrap_s3(arrow::Result<T> result, std::string_view action, const std::string& url) {
  check_s3(result.status(), action, url);
  return std::move(result).ValueUnsafe();
}

FileInfo info_of(std::string name, const arrow::fs::FileInfo& info) {
  return {std::move(name), static_cast<size_t>(info.size()),
          fmt::format("{} {}", info.size(), info.mtime().time_since_epoch().count())};
}

// The object's ETag and size, from a HEAD request.
std::pair<std::string, size_t> head(arrow::fs::FileSystem& system, const std::string& url) {
  const auto file = unwrap_s3(system.OpenInputFile(key_of(url)), "open", url);
  const auto metadata = unwrap_s3(file->ReadMetadata(), "open", url);
  return {metadata->Get("ETag").ValueOr(""), unwrap_s3(file->GetSize(), "open", url)};
}

// Arrow cannot send If-Match, so the ETag is fetched before the first read and after every read.
class ObjectInput final : public InputFile {
 public:
  ObjectInput(std::shared_ptr<arrow::fs::FileSystem> system, std::string url, size_t size)
      : InputFile(size), system_(std::move(system)), url_(std::move(url)) {}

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

class S3Bucket final : public ObjectStore {
 public:
  explicit S3Bucket(std::shared_ptr<arrow::fs::FileSystem> client) : client_(std::move(client)) {}

  std::optional<FileInfo> stat(const std::string& url) const override {
    const arrow::fs::FileInfo info = unwrap_s3(client_->GetFileInfo(key_of(url)), "open", url);
    if (!info.IsFile()) return std::nullopt;
    return info_of(url, info);
  }

  std::vector<FileInfo> list(const std::string& folder) const override {
    arrow::fs::FileSelector selector;
    selector.base_dir = key_of(folder);
    selector.recursive = true;
    selector.allow_not_found = true;
    std::vector<FileInfo> objects;
    for (const auto& info : unwrap_s3(client_->GetFileInfo(selector), "list", folder)) {
      if (!info.IsFile()) continue;
      objects.push_back(info_of(info.path().substr(selector.base_dir.size() + 1), info));
    }
    std::ranges::sort(objects, {}, &FileInfo::name);
    return objects;
  }

  std::unique_ptr<OutputFile> create(const std::string& url, bool /*make_folders*/) const override {
    return std::make_unique<ObjectOutput>(
        unwrap_s3(client_->OpenOutputStream(key_of(url)), "write", url), url);
  }

  void remove(const std::string& url) const override {
    check_s3(client_->DeleteFile(key_of(url)), "delete", url);
  }

  // S3 gives modification times in whole seconds, so only the ETag shows a quick rewrite.
  std::string current_version(const std::string& url) const override {
    return stat(url) ? head(*client_, url).first : "";
  }

 private:
  std::shared_ptr<const InputFile> open_object(const std::string& url, size_t size) const override {
    return std::make_shared<ObjectInput>(client_, url, size);
  }

  std::vector<std::string> names_in(const std::string& folder) const override {
    arrow::fs::FileSelector selector;
    selector.base_dir = key_of(folder);
    std::vector<std::string> names;
    for (const auto& info : client_->GetFileInfo(selector).ValueOr(arrow::fs::FileInfoVector())) {
      names.push_back(info.base_name());
    }
    return names;
  }

  std::shared_ptr<arrow::fs::FileSystem> client_;
};

}  // namespace

void check_s3_url(const std::string& url) {
  const std::string key = key_of(url);
  // No bucket has these in its name. A secret key may have a slash before the "@".
  if (key.find_first_of(":@") < key.find('/')) {
    fail<ArgumentError>("an S3 URL cannot hold keys; pass them in `storage_options`");
  }
}

std::shared_ptr<const FileSystem> s3_file_system(const std::string& url,
                                                 const StorageOptions& options) {
  const std::string key = key_of(url);
  return std::make_shared<S3Bucket>(
      connect_to_s3(key.substr(0, key.find('/')), S3Settings(options)));
}

}  // namespace frazil

#include "frazil/io/file/s3.h"

#include <arrow/filesystem/filesystem.h>
#include <arrow/io/interfaces.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "frazil/io/arrow_library.h"
#include "frazil/io/file/paths.h"

namespace frazil {
namespace {

constexpr std::string_view kScheme = "s3://";

std::string key_of(const std::string& url) { return url.substr(kScheme.size()); }

void check_s3(const arrow::Status& status, std::string_view action, const std::string& url) {
  if (status.IsOutOfMemory()) check_arrow(status);
  if (!status.ok()) throw IoError(fmt::format("cannot {} '{}': {}", action, url, status.message()));
}

template <typename T>
T unwrap_s3(arrow::Result<T> result, std::string_view action, const std::string& url) {
  check_s3(result.status(), action, url);
  return std::move(result).ValueUnsafe();
}

// It lies beside Arrow's main library, unless it is part of that.
void load_library() {
  static const pid_t loaded_in = [] {
    Dl_info library = {};
    if (dladdr(reinterpret_cast<void*>(&arrow::fs::LoadFileSystemFactories), &library) != 0) {
      std::string path = library.dli_fname;
      if (const size_t name = path.rfind("libarrow"); name != std::string::npos) {
        path.insert(name + std::string_view("libarrow").size(), "_s3");
        if (access(path.c_str(), F_OK) == 0) {
          check_arrow(arrow::fs::LoadFileSystemFactories(path.c_str()));
        }
      }
    }
    return getpid();
  }();
  if (loaded_in != getpid()) {
    throw IoError("S3 cannot be used in a child forked after its first use; spawn the child");
  }
}

// The client must be shut down before the static objects that its first use made.
void finalize_at_exit() {
  static const pid_t process = getpid();
  [[maybe_unused]] static const int registered = std::atexit([] {
    if (process == getpid()) arrow::fs::EnsureFinalized();
  });
}

struct Settings {
  std::map<std::string, std::string> query = {{"allow_delayed_open", "false"}};
  arrow::fs::FileSystemFactoryOptions secrets;

  void set_endpoint(std::string_view endpoint) {
    if (const size_t mark = endpoint.find("://"); mark != std::string_view::npos) {
      query["scheme"] = endpoint.substr(0, mark);
      endpoint.remove_prefix(mark + 3);
    }
    query["endpoint_override"] = endpoint.substr(0, endpoint.find_last_not_of('/') + 1);
    // Without a region, Arrow would ask Amazon for the bucket's.
    query.try_emplace("region", "us-east-1");
  }

  void set(std::string name, const std::string& value) {
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    const std::string key = name.substr(name.starts_with("aws_") ? 4 : 0);
    if (key == "access_key_id") {
      secrets.emplace_back("access_key", value);
    } else if (key == "secret_access_key") {
      secrets.emplace_back("secret_key", value);
    } else if (key == "session_token" || key == "token") {
      secrets.emplace_back("session_token", value);
    } else if (key == "region" || key == "default_region") {
      query["region"] = value;
    } else if (key == "endpoint_url" || key == "endpoint") {
      set_endpoint(value);
    } else if (key != "allow_http") {  // The endpoint's own scheme says so already.
      fail<NotImplementedError>(
          "`storage_options` does not support '{}'; it takes aws_access_key_id, "
          "aws_secret_access_key, aws_session_token, aws_region and aws_endpoint_url",
          name);
    }
  }

  void set_from_environment(const char* name, const char* key) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): we never set it
    if (const char* value = std::getenv(name); value != nullptr && *value != 0) set(key, value);
  }
};

class ObjectInput final : public InputFile {
 public:
  ObjectInput(std::shared_ptr<arrow::io::RandomAccessFile> file, const S3Bucket::Object& object)
      : InputFile(object.size), file_(std::move(file)), url_(object.url) {}

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    const auto wanted = static_cast<int64_t>(bytes);
    if (unwrap_s3(file_->ReadAt(static_cast<int64_t>(offset), wanted, out), "read", url_) <
        wanted) {
      throw IoError(fmt::format("'{}' was cut short while it was read", url_));
    }
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::string url_;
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

  void append(std::string_view bytes) override {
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
  if (path.starts_with(kScheme)) return true;
  const size_t end = path.find_first_not_of("abcdefghijklmnopqrstuvwxyz3");
  if (end > 0 && end < path.size() && path.substr(end).starts_with("://") &&
      !path.starts_with("file://")) {
    fail<NotImplementedError>("{}:// URLs are not supported here; s3:// and file:// are",
                              path.substr(0, end));
  }
  return false;
}

S3Bucket::S3Bucket(const std::string& url, const StorageOptions& options) {
  Settings settings;
  settings.set_from_environment("AWS_ENDPOINT_URL", "endpoint");
  settings.set_from_environment("AWS_ENDPOINT_URL_S3", "endpoint");
  settings.set_from_environment("AWS_DEFAULT_REGION", "region");
  settings.set_from_environment("AWS_REGION", "region");
  for (const auto& [name, value] : options) settings.set(name, value);
  const std::string key = key_of(url);
  std::string uri = std::string(kScheme) + percent_encode(key.substr(0, key.find('/'))) + "/?";
  for (const auto& [name, value] : settings.query) uri += name + "=" + percent_encode(value) + "&";
  uri.pop_back();
  load_library();
  auto system = arrow::fs::FileSystemFromUriAndOptions(uri, settings.secrets,
                                                       arrow::io::IOContext(arrow_pool()));
  finalize_at_exit();
  system_ = unwrap_s3(std::move(system), "connect to", url);
}

std::optional<S3Bucket::Object> S3Bucket::find(const std::string& url) const {
  const arrow::fs::FileInfo info = unwrap_s3(system_->GetFileInfo(key_of(url)), "open", url);
  if (!info.IsFile()) return std::nullopt;
  return Object{url, static_cast<size_t>(info.size())};
}

std::vector<S3Bucket::Object> S3Bucket::list(const std::string& folder) const {
  arrow::fs::FileSelector selector;
  selector.base_dir = key_of(folder);
  selector.recursive = true;
  selector.allow_not_found = true;
  std::vector<Object> objects;
  for (const auto& info : unwrap_s3(system_->GetFileInfo(selector), "list", folder)) {
    if (!info.IsFile()) continue;
    objects.push_back({std::string(kScheme) + info.path(), static_cast<size_t>(info.size())});
  }
  std::ranges::sort(objects, {}, &Object::url);
  return objects;
}

ScanFile S3Bucket::file(const Object& object) const {
  const auto open = [system = system_, object] {
    // With the size given, opening makes no request.
    arrow::fs::FileInfo info(key_of(object.url), arrow::fs::FileType::File);
    info.set_size(static_cast<int64_t>(object.size));
    return std::make_shared<ObjectInput>(unwrap_s3(system->OpenInputFile(info), "open", object.url),
                                         object);
  };
  return {.path = object.url, .open = open, .is_remote = true};
}

std::unique_ptr<OutputFile> S3Bucket::create(const std::string& url) const {
  return std::make_unique<ObjectOutput>(
      unwrap_s3(system_->OpenOutputStream(key_of(url)), "write", url), url);
}

void S3Bucket::remove(const std::string& url) const {
  check_s3(system_->DeleteFile(key_of(url)), "delete", url);
}

}  // namespace frazil

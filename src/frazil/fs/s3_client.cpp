#include "frazil/fs/s3_client.h"

#include <arrow/filesystem/s3fs.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "frazil/arrow/arrow_library.h"

namespace frazil {
namespace {

using arrow::fs::S3FileSystem;
using arrow::fs::S3Options;
using arrow::fs::S3ProxyOptions;

// The parts of Arrow's S3 library that have no virtual function. Linking to it would load it into
// every program, and a URI can say only a few of the options, so they are found by their symbols.
struct S3Library {
  S3Library() {
    // It lies beside Arrow's main library, unless it is part of that.
    Dl_info arrow = {};
    dladdr(reinterpret_cast<void*>(&arrow::fs::LoadFileSystemFactories), &arrow);
    const std::string main = arrow.dli_fname;
    std::string own = main;
    own.insert(own.rfind("libarrow") + std::string_view("libarrow").size(), "_s3");
    handle = dlopen((access(own.c_str(), F_OK) == 0 ? own : main).c_str(), RTLD_NOW | RTLD_LOCAL);

    const std::string text = "RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";
    find(initialize, "19EnsureS3InitializedEv");
    find(finalize, "17EnsureS3FinalizedEv");
    find(bucket_region, "21ResolveS3BucketRegionE" + text);
    find(defaults, "9S3Options8DefaultsEv");
    find(anonymous, "9S3Options9AnonymousEv");
    find(from_keys, "9S3Options13FromAccessKeyE" + text + "S9_S9_");
    find(from_role,
         "9S3Options14FromAssumeRoleE" + text + "S9_S9_iRKSt10shared_ptrIN3Aws3STS9STSClientEE");
    find(proxy, "14S3ProxyOptions7FromUriE" + text);
    find(make, "12S3FileSystem4MakeERKNS0_9S3OptionsERKNS_2io9IOContextE");
    check_arrow(initialize());
  }

  template <typename Function>
  void find(Function*& function, const std::string& name) const {
    void* symbol = handle != nullptr ? dlsym(handle, ("_ZN5arrow2fs" + name).c_str()) : nullptr;
    if (symbol == nullptr) fail<NotImplementedError>("this build of Arrow has no support for S3");
    function = reinterpret_cast<Function*>(symbol);
  }

  pid_t process = getpid();
  void* handle = nullptr;
  decltype(&arrow::fs::EnsureS3Initialized) initialize = nullptr;
  decltype(&arrow::fs::EnsureS3Finalized) finalize = nullptr;
  decltype(&arrow::fs::ResolveS3BucketRegion) bucket_region = nullptr;
  decltype(&S3Options::Defaults) defaults = nullptr;
  decltype(&S3Options::Anonymous) anonymous = nullptr;
  decltype(&S3Options::FromAccessKey) from_keys = nullptr;
  decltype(&S3Options::FromAssumeRole) from_role = nullptr;
  arrow::Result<S3ProxyOptions> (*proxy)(const std::string&) = nullptr;
  decltype(&S3FileSystem::Make) make = nullptr;
};

const S3Library& s3_library() {
  static const S3Library library;
  if (library.process != getpid()) {
    throw IoError("S3 cannot be used in a child forked after its first use; spawn the child");
  }
  return library;
}

// The client must be shut down before the static objects that its first use made.
void finalize_at_exit() {
  static const pid_t process = getpid();
  [[maybe_unused]] static const int registered = std::atexit([] {
    if (process == getpid()) static_cast<void>(s3_library().finalize());
  });
}

class Backoff final : public arrow::fs::S3RetryStrategy {
 public:
  explicit Backoff(const S3Settings& settings)
      : most_retries_(settings.number("max_retries", 2)),
        first_delay_(settings.number("retry_init_backoff_ms", 100)),
        longest_delay_(settings.number("retry_max_backoff_ms", 15'000)),
        growth_(settings.number("retry_base_multiplier", 2)),
        total_delay_(settings.number("retry_timeout_ms", 180'000)) {}

  bool ShouldRetry(const AWSErrorDetail& error, int64_t retries) override {
    double waited = 0;
    for (int64_t retry = 0; retry <= retries; ++retry) waited += delay(retry);
    return error.should_retry && static_cast<double>(retries) < most_retries_ &&
           waited <= total_delay_;
  }
  int64_t CalculateDelayBeforeNextRetry(const AWSErrorDetail& /*error*/, int64_t retries) override {
    return std::llround(delay(retries));
  }

 private:
  double delay(int64_t retries) const {
    return std::min(first_delay_ * std::pow(growth_, retries), longest_delay_);
  }

  double most_retries_;
  double first_delay_;  // In milliseconds, as are the other delays.
  double longest_delay_;
  double growth_;
  double total_delay_;
};

S3Options with_credentials(const S3Library& library, const S3Settings& settings) {
  if (settings.flag("skip_signature")) return library.anonymous();
  const std::string id = settings.text("access_key_id");
  const std::string secret = settings.text("secret_access_key");
  const std::string token = settings.text("session_token");
  const std::string role = settings.text("role_arn");
  if (id.empty() != secret.empty() || (id.empty() && !token.empty())) {
    fail<ArgumentError>("`storage_options` needs both aws_access_key_id and aws_secret_access_key");
  }
  if (!id.empty()) return library.from_keys(id, secret, token);
  if (role.empty()) return library.defaults();
  constexpr int kRefreshSeconds = 900;
  return library.from_role(role, settings.text("role_session_name"), "", kRefreshSeconds, nullptr);
}

void set_endpoint(S3Options& options, const std::string& bucket, const S3Settings& settings) {
  std::string endpoint = settings.text("endpoint");
  if (const size_t mark = endpoint.find("://"); mark != std::string::npos) {
    options.scheme = endpoint.substr(0, mark);
    endpoint.erase(0, mark + 3);
  }
  if (options.scheme == "http" && !settings.flag("allow_http", true)) {
    fail<ArgumentError>("the endpoint for S3 is plain HTTP, which `allow_http` forbids");
  }
  options.force_virtual_addressing = settings.flag("virtual_hosted_style_request");
  // Polars takes such an endpoint with the bucket in it, where Arrow puts the bucket in front.
  if (options.force_virtual_addressing && endpoint.starts_with(bucket + ".")) {
    endpoint.erase(0, bucket.size() + 1);
  }
  options.endpoint_override = endpoint.substr(0, endpoint.find_last_not_of('/') + 1);
}

std::string region_of(const S3Library& library, const std::string& bucket,
                      const S3Settings& settings) {
  if (const std::string given = settings.text("region"); !given.empty()) return given;
  // Amazon knows where a bucket is, which need not be the profile's region.
  if (settings.text("endpoint").empty()) {
    if (const auto found = library.bucket_region(bucket); found.ok()) return *found;
  }
  const std::string configured = settings.text("profile_region");
  return configured.empty() ? "us-east-1" : configured;
}

// The library's own messages would show the value.
template <typename T>
T valid_option(arrow::Result<T> result, const char* name) {
  if (!result.ok()) fail<ArgumentError>("the storage option '{}' is not valid", name);
  return std::move(result).ValueUnsafe();
}

}  // namespace

std::shared_ptr<arrow::fs::FileSystem> connect_to_s3(const std::string& bucket,
                                                     const S3Settings& settings) {
  const S3Library& library = s3_library();
  // Also after a failure, which may have been the first use.
  const std::shared_ptr<void> at_return(nullptr, [](void* /*nothing*/) { finalize_at_exit(); });
  S3Options options = with_credentials(library, settings);
  set_endpoint(options, bucket, settings);
  options.connect_timeout = settings.seconds("connect_timeout");
  options.request_timeout = std::max(settings.seconds("timeout"), settings.seconds("read_timeout"));
  options.tls_verify_certificates = !settings.flag("allow_invalid_certificates");
  if (std::ranges::any_of(settings.values, [](const auto& option) {
        return option.first == "max_retries" || option.first.starts_with("retry_");
      })) {
    options.retry_strategy = std::make_shared<Backoff>(settings);
  }
  if (const std::string url = settings.text("proxy_url"); !url.empty()) {
    options.proxy_options = valid_option(library.proxy(url), "proxy_url");
  }
  if (const std::string key = settings.text("sse_customer_key_base64"); !key.empty()) {
    options.sse_customer_key =
        valid_option(arrow::util::base64_decode(key), "sse_customer_key_base64");
  } else if (settings.text("server_side_encryption") == "sse-c") {
    fail<ArgumentError>("the encryption 'sse-c' needs aws_sse_customer_key_base64");
  }
  if (const std::string type = settings.text("default_content_type"); !type.empty()) {
    options.default_metadata = arrow::key_value_metadata({"Content-Type"}, {type});
  }
  options.region = region_of(library, bucket, settings);
  auto system = library.make(options, arrow::io::IOContext(arrow_pool()));
  if (!system.ok()) {
    throw IoError(
        fmt::format("cannot connect to 's3://{}': {}", bucket, system.status().message()));
  }
  return *system;
}

}  // namespace frazil

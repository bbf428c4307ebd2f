#include "frazil/function/plugin/plugin.h"

#include <dlfcn.h>

#include <map>
#include <mutex>

#include "frazil/arrow/arrow_export.h"
#include "frazil/base/check.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

// The major version is in the upper 16 bits.
constexpr uint32_t kPluginInterfaceVersion = 1;

}  // namespace

struct Plugin::TrueTypes {
  std::mutex mutex;
  std::map<std::string, DataType> by_signature;
};

Plugin::Plugin(std::string library, std::string name, std::string keywords)
    : library_(std::move(library)),
      name_(std::move(name)),
      keywords_(std::move(keywords)),
      handle_(dlopen(library_.c_str(), RTLD_LAZY | RTLD_LOCAL)),
      true_types_(std::make_shared<TrueTypes>()) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own message
  if (handle_ == nullptr) fail<ComputeError>("cannot load a plugin: {}", dlerror());
  const auto get_version = reinterpret_cast<uint32_t (*)()>(find("get_version"));
  if (get_version == nullptr) fail_for_lack_of("get_version");
  if (const uint32_t version = get_version(); version != kPluginInterfaceVersion) {
    fail<ComputeError>("the plugin '{}' is built for version {}.{} of the interface, not 0.1",
                       library_, version >> 16, version & UINT16_MAX);
  }
  field_ = reinterpret_cast<decltype(field_)>(find("field_" + name_));
  call_ = reinterpret_cast<decltype(call_)>(find(name_));
  last_error_ = reinterpret_cast<decltype(last_error_)>(find("get_last_error_message"));
  if (last_error_ == nullptr) fail_for_lack_of("get_last_error_message");
  // A plugin asks Python for an allocator when it first allocates. So that happens here, and never
  // on a worker.
  last_error_();
}

DataType Plugin::result_type(std::span<const Field> arguments) const {
  if (field_ == nullptr) fail_for_lack_of("field_" + name_);
  static_assert(sizeof(Released<ArrowSchema>) == sizeof(ArrowSchema));
  std::vector<Released<ArrowSchema>> inputs(arguments.size());
  for (size_t i = 0; i < inputs.size(); ++i) export_field(arguments[i], &inputs[i]);
  Released<ArrowSchema> result;
  field_(inputs.data(), inputs.size(), &result, keywords_.c_str(), keywords_.size());
  if (result.release == nullptr) fail_with_its_message();
  return import_field(result).type;
}

Column Plugin::run(std::span<const Column> arguments, std::span<const Field> fields) const {
  if (call_ == nullptr) fail_for_lack_of(name_);
  std::vector<OutgoingColumn> exported;
  exported.reserve(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) exported.emplace_back(fields[i].name, arguments[i]);
  std::vector<PluginColumn> inputs(arguments.size());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = std::move(exported[i]).hand_over();

  PluginColumn result{};
  const uint64_t context = 0;
  call_(inputs.data(), inputs.size(), keywords_.c_str(), keywords_.size(), &result, &context);
  if (result.private_data == nullptr) fail_with_its_message();
  return import_plugin_column(result).column.contiguous();
}

Column Plugin::call(std::span<const Column> arguments) const {
  return run(arguments, std::vector<Field>(arguments.size()));
}

std::optional<DataType> Plugin::true_type(const std::string& signature) const {
  const std::scoped_lock lock(true_types_->mutex);
  const auto found = true_types_->by_signature.find(signature);
  return found != true_types_->by_signature.end() ? std::optional(found->second) : std::nullopt;
}

void Plugin::note_true_type(const std::string& signature, const DataType& type) const {
  const std::scoped_lock lock(true_types_->mutex);
  true_types_->by_signature[signature] = type;
}

void* Plugin::find(const std::string& suffix) const {
  return dlsym(handle_, ("_polars_plugin_" + suffix).c_str());
}

void Plugin::fail_for_lack_of(const std::string& suffix) const {
  fail<ComputeError>("the plugin '{}' has no symbol `_polars_plugin_{}`", library_, suffix);
}

void Plugin::fail_with_its_message() const {
  const char* text = last_error_();
  const std::string message = replace_invalid_utf8(text != nullptr ? text : "");
  if (message == "PANIC") {
    fail<ComputeError>("the plugin panicked in `{}`; with POLARS_VERBOSE=1 it prints why", name_);
  }
  fail<ComputeError>("the plugin failed with message: {}", message);
}

}  // namespace frazil

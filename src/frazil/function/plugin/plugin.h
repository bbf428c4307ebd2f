// A function of a compiled Polars plugin, called through version 0.1 of their C interface.
// The registry's "plugin" and "plugin_for_each" take one as their option `function`.
#pragma once

#include <optional>

#include "frazil/arrow/plugin_column.h"
#include "frazil/syntax/options.h"

namespace frazil {

// Any thread may call it, and several at once.
class FRAZIL_EXPORT Plugin final : public Callback {
 public:
  // Loads the library for good, since columns that it made may outlive any query. Throws
  // ComputeError for a file that is no plugin of this version. `keywords` is a pickled dict, or
  // empty; it may hold a key, so it is no option, which `explain` would print.
  Plugin(std::string library, std::string name, std::string keywords);

  const std::string& library() const { return library_; }
  const std::string& name() const { return name_; }
  const std::string& keywords() const { return keywords_; }

  // These throw ComputeError if the library lacks the function, or if that fails or panics.
  DataType result_type(std::span<const Field> arguments) const;
  Column run(std::span<const Column> arguments, std::span<const Field> fields) const;
  Column call(std::span<const Column> arguments) const override;

  // The type that it gave for the arguments that `signature` describes; see wrong_type.h.
  std::optional<DataType> true_type(const std::string& signature) const;
  void note_true_type(const std::string& signature, const DataType& type) const;

 private:
  void* find(const std::string& suffix) const;
  [[noreturn]] void fail_for_lack_of(const std::string& suffix) const;
  [[noreturn]] void fail_with_its_message() const;

  std::string library_;
  std::string name_;
  std::string keywords_;
  void* handle_;
  struct TrueTypes;
  std::shared_ptr<TrueTypes> true_types_;  // Copies share them.
  void (*field_)(ArrowSchema* inputs, size_t count, ArrowSchema* out, const char* keywords,
                 size_t size) = nullptr;
  void (*call_)(PluginColumn* inputs, size_t count, const char* keywords, size_t size,
                PluginColumn* out, const uint64_t* context) = nullptr;
  const char* (*last_error_)() = nullptr;
};

}  // namespace frazil

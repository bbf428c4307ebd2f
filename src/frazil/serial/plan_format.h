// Queries and expressions as bytes, to store or to send. They hold the steps as the user wrote
// them, so whoever loads one resolves and optimizes it anew.
//
// Version 1, in the terms of bytes.h:
//   header   "FRAZILPL"; uint32 version; uint32 content (0 a query, 1 an expression); the uint64
//            size and checksum of what follows
//   records  each after those that it refers to, by their number among their kind; the root is last
//     0 expression  name, arguments, options
//     1 step        name, inputs, options, the user's file and line. A scan's options are its
//                   source's recipe, without secrets; "withheld" may number those, for the host
//     2 function    the text that the host made of it
//   options  their count; then for each its name, its index in Option::Value, and its value
#pragma once

#include <map>

#include "frazil/base/export.h"
#include "frazil/frontend/frame/step.h"

namespace frazil {

inline constexpr uint32_t kPlanFormatVersion = 1;

// A language binding's part. The defaults refuse users' functions, and open tables and files.
class FRAZIL_EXPORT Host {
 public:
  using StorageOptions = std::map<std::string, std::string>;

  // `storage_options` go to every scan that is loaded, since stored plans hold no secrets.
  explicit Host(StorageOptions storage_options) : storage_options_(std::move(storage_options)) {}
  Host() = default;
  virtual ~Host() = default;

  virtual std::string save(const Callback& function) const;
  virtual std::shared_ptr<const Callback> load(const std::string& saved) const;
  virtual std::shared_ptr<const Source> source(const Options& recipe) const;

  // A host that sends a scan's options apart from the plan keeps them here, under a number.
  virtual std::optional<int64_t> withhold(const StorageOptions& /*options*/) const { return {}; }
  // The options to add to a scan that is loaded.
  virtual StorageOptions supply(std::optional<int64_t> /*withheld*/) const {
    return storage_options_;
  }

 private:
  StorageOptions storage_options_;
};

// These throw InvalidOperationError for what cannot leave the process.
FRAZIL_EXPORT Buffer serialize_query(const StepPtr& query, const Host& host = {});
FRAZIL_EXPORT Buffer serialize_expression(const ExprPtr& expression, const Host& host = {});

// These throw ComputeError for bytes that are damaged or of a later version. The result may share
// them.
FRAZIL_EXPORT StepPtr deserialize_query(const Buffer& bytes, const Host& host = {});
FRAZIL_EXPORT ExprPtr deserialize_expression(const Buffer& bytes, const Host& host = {});

// Fills in the size and checksum of a header, from what follows it.
FRAZIL_EXPORT void seal_plan(const Buffer& bytes);

}  // namespace frazil

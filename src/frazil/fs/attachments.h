// Objects of the host program that go along with `storage_options`, which hold only text.
//
// The options get one more entry: a random name, under which the process finds the attachment for
// as long as anyone holds it. Like a secret, the name is left out of stored plans. Thread-safe.
#pragma once

#include <memory>

#include "frazil/base/export.h"
#include "frazil/fs/storage_options.h"

namespace frazil {

class CredentialSource;
class FileSystem;

inline constexpr const char* kAttachmentOption = "frazil_attachment";

struct Attachment {
  std::shared_ptr<CredentialSource> provider = {};
  // For the URLs that needs_host(), where a call has no `host` of its own.
  std::shared_ptr<const FileSystem> host = {};
  std::string name = {};
};

// The result has its name. Whatever keeps the options for later should also keep attachment_of().
FRAZIL_EXPORT std::shared_ptr<const Attachment> attach(Attachment attachment);
// Null if the options name none. Throws InvalidOperationError if it no longer exists.
FRAZIL_EXPORT std::shared_ptr<const Attachment> attachment_of(const StorageOptions& options);

}  // namespace frazil

#include "frazil/fs/attachments.h"

#include "frazil/base/error.h"
#include "frazil/fs/local_output.h"
#include "frazil/platform/fork_safe_mutex.h"

namespace frazil {
namespace {

struct Attachments {
  ForkSafeMutex mutex;
  std::map<std::string, std::weak_ptr<const Attachment>> by_name;
};

Attachments& attachments() {
  static auto& all = *new Attachments;
  return all;
}

void detach(const Attachment* attachment) {
  std::unique_lock<std::mutex> lock(attachments().mutex);
  attachments().by_name.erase(attachment->name);
  lock.unlock();
  delete attachment;
}

}  // namespace

std::shared_ptr<const Attachment> attach(Attachment attachment) {
  attachment.name = random_token();
  std::shared_ptr<const Attachment> held(new Attachment(std::move(attachment)), detach);
  const std::scoped_lock lock(attachments().mutex);
  attachments().by_name[held->name] = held;
  return held;
}

std::shared_ptr<const Attachment> attachment_of(const StorageOptions& options) {
  const auto name = options.find(kAttachmentOption);
  if (name == options.end()) return nullptr;
  const std::scoped_lock lock(attachments().mutex);
  const auto found = attachments().by_name.find(name->second);
  if (found != attachments().by_name.end()) {
    if (auto attachment = found->second.lock()) return attachment;
  }
  throw InvalidOperationError("the credential provider of these options is not in this process");
}

}  // namespace frazil

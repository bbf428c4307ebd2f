// Python's credential providers, as the engine's sources of credentials.
#include <nanobind/stl/pair.h>

#include "binding/host_file_system.h"
#include "binding/io_keywords.h"
#include "frazil/fs/attachments.h"
#include "frazil/fs/credentials.h"

namespace frazil::binding {
namespace {

// `provider` is None, or a `frazil.storage.providers.Checked`.
std::shared_ptr<CredentialSource> to_credential_source(nb::handle provider) {
  if (provider.is_none()) return nullptr;
  return std::make_shared<CredentialSource>([provider = share(nb::borrow(provider))] {
    const HeldGil gil;
    auto [keys, expiry] =
        nb::cast<std::pair<StorageOptions, std::optional<double>>>(call_python(*provider));
    return Credentials{std::move(keys), expiry};
  });
}

std::shared_ptr<CredentialSource> find_in_python(const std::string& kind,
                                                 const StorageOptions& options) {
  const HeldGil gil;
  static Imported find("frazil.storage.providers", "find");
  return to_credential_source(call_python(*find, kind, options));
}

struct HeldAttachment {
  std::shared_ptr<const Attachment> attachment;
};

}  // namespace

void bind_credentials(nb::module_& module) {
  set_host_credentials(find_in_python);
  module.attr("ATTACHMENT_OPTION") = kAttachmentOption;
  nb::class_<HeldAttachment>(module, "Attachment").def_prop_ro("name", [](HeldAttachment& self) {
    return self.attachment->name;
  });
  module.def(
      "attach",
      [](nb::handle provider, nb::handle host) {
        return HeldAttachment{attach(
            {to_credential_source(provider), host.is_none() ? nullptr : to_location(host).host})};
      },
      nb::arg("provider").none(), nb::arg("host").none());
  module.def("attachment_of",
             [](const StorageOptions& options) { return HeldAttachment{attachment_of(options)}; });
}

}  // namespace frazil::binding

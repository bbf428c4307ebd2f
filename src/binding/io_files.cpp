// The file systems, for the formats that other libraries read and write.

#include "binding/host_file_system.h"
#include "binding/io_sinks.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/pipes.h"
#include "frazil/fs/read_ahead.h"
#include "frazil/fs/stores/stores.h"
#include "frazil/fs/table_formats.h"

namespace frazil::binding {
namespace {

struct PendingFile {
  std::unique_ptr<OutputFile> file;
};

void open_pending(PendingFile* self, nb::handle given, const StorageOptions& options) {
  const auto [path, host] = to_location(given);
  const ReleasedGil released;
  new (self) PendingFile{file_system_for(path, options, host)->create(path, false)};
}

void download(nb::handle given, const StorageOptions& options, nb::handle write) {
  const auto [path, host] = to_location(given);
  const ReleasedGil released;
  const ScanFile file = file_system_for(path, options, host)->open(path);
  read_in_parts(*in_order(file).open(), [&](std::string_view part) {
    const HeldGil gil;
    call_python(write, nb::bytes(part.data(), part.size()));
  });
}

}  // namespace

void bind_files(nb::module_& module) {
  bind_credentials(module);
  nb::class_<PendingFile>(module, "PendingFile")
      .def("__init__", open_pending)
      .def("write",
           [](PendingFile& self, const nb::bytes& bytes) {
             const std::string_view part(bytes.c_str(), bytes.size());
             const ReleasedGil released;
             self.file->write(part);
           })
      .def(
          "publish", [](PendingFile& self) { self.file->publish(); }, WithoutGil())
      .def("close", [](PendingFile& self) { self.file = nullptr; }, WithoutGil());
  module.def("download", download);
  module.def("write_to_pipe", [](int descriptor, const nb::bytes& bytes) {
    const std::string_view part(bytes.c_str(), bytes.size());
    const ReleasedGil released;
    write_to_pipe(descriptor, part);
  });
  module.def("resolve_path",
             [](nb::handle path) { return from_path(resolve_path(to_path(path))); });
  module.def("is_local_path", [](nb::handle path) { return is_local_path(to_path(path)); });
  module.def("needs_host", [](nb::handle path) { return needs_host(to_path(path)); });
  module.def("takes_options", [](nb::handle url, const StorageOptions& options) {
    return takes_options(to_path(url), options);
  });
  module.def("public_options", public_options);
  module.def("merge_options", merge_options);
  module.def("refuse_files_of_tables", [](const std::vector<std::string>& urls, nb::handle list) {
    refuse_files_of_tables(urls, [&](const std::string& folder) {
      return nb::cast<std::vector<std::string>>(list(folder));
    });
  });
}

}  // namespace frazil::binding

// The engine's files and S3 objects, for the formats that other libraries read and write.

#include "binding/io_sinks.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/s3_file_system.h"
#include "frazil/fs/s3_settings.h"
#include "frazil/fs/table_formats.h"

namespace frazil::binding {
namespace {

struct PendingFile {
  std::unique_ptr<OutputFile> file;
};

void open_pending(PendingFile* self, nb::handle given, const StorageOptions& options) {
  const std::string path = to_path(given);
  const nb::gil_scoped_release released;
  new (self) PendingFile{is_s3_url(path) ? S3Bucket(path, options).create(path)
                                         : local_output(path, false)};
}

void download(const std::string& url, const StorageOptions& options, nb::handle write) {
  const nb::gil_scoped_release released;
  const S3Bucket bucket(url, options);
  const auto object = bucket.find(url);
  if (!object) throw IoError("cannot open '" + url + "': there is no such object", ENOENT);
  read_in_parts(*bucket.file(*object).open(), [&](std::string_view part) {
    const nb::gil_scoped_acquire gil;
    write(nb::bytes(part.data(), part.size()));
  });
}

}  // namespace

void bind_files(nb::module_& module) {
  nb::class_<PendingFile>(module, "PendingFile")
      .def("__init__", open_pending)
      .def("write",
           [](PendingFile& self, const nb::bytes& bytes) {
             const std::string_view part(bytes.c_str(), bytes.size());
             const nb::gil_scoped_release released;
             self.file->write(part);
           })
      .def(
          "publish", [](PendingFile& self) { self.file->publish(); }, WithoutGil())
      .def("close", [](PendingFile& self) { self.file = nullptr; }, WithoutGil());
  module.def("download", download);
  module.def("resolve_path",
             [](nb::handle path) { return from_path(resolve_path(to_path(path))); });
  module.def("public_options", public_options);
  module.def("merge_options", merge_options);
  module.def("refuse_files_of_tables", [](const std::vector<std::string>& urls, nb::handle list) {
    refuse_files_of_tables(urls, [&](const std::string& folder) {
      return nb::cast<std::vector<std::string>>(list(folder));
    });
  });
}

}  // namespace frazil::binding

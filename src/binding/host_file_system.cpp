#include "binding/host_file_system.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "binding/io_keywords.h"
#include "frazil/base/check.h"
#include "frazil/fs/local_output.h"
#include "frazil/fs/stores/stores.h"

namespace frazil::binding {
namespace {

class HostInput final : public InputFile {
 public:
  HostInput(std::string path, nb::handle file)
      : InputFile(nb::cast<size_t>(file.attr("size"))),
        path_(std::move(path)),
        file_(share(nb::borrow(file))) {}

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    const HeldGil gil;
    try {
      const nb::bytes content(call_python(file_->attr("read"), offset, bytes));
      if (content.size() != bytes) {
        throw IoError(fmt::format("'{}' changed its size while it was read", path_));
      }
      std::memcpy(out, content.c_str(), bytes);
    } catch (const nb::python_error& error) {
      // The readers of all formats pass an IoError on as it is.
      if (!error.matches(PyExc_Exception)) throw;
      throw IoError(fmt::format("cannot read '{}': {}", path_, nb::repr(error.value()).c_str()));
    }
  }

  std::string path_;
  std::shared_ptr<const nb::object> file_;
};

ScanFile to_scan_file(nb::handle file) {
  const std::string path = to_path(file.attr("path"));
  return remote_file(path, std::make_shared<HostInput>(path, file));
}

// Not all of fsspec's file systems can abort a write, so the bytes go to a local file first.
class HostOutput final : public OutputFile {
 public:
  HostOutput(const std::string& url, nb::handle upload)
      : upload_(share(nb::borrow(upload))),
        local_(private_output(to_path(upload.attr("local_path")), url)) {}

  void publish() override {
    local_->publish();
    const HeldGil gil;
    call_python(upload_->attr("send"));
  }

 private:
  void append(std::string_view bytes) override { local_->write(bytes); }

  std::shared_ptr<const nb::object> upload_;  // Dropping it deletes the local file.
  std::unique_ptr<OutputFile> local_;
};

FileInfo to_file_info(nb::handle entry) {
  return {to_path(entry[0]), nb::cast<size_t>(entry[1]), nb::cast<std::string>(entry[2])};
}

// Each serves one URL, or for a partitioned write all that lies below one. Python keeps that URL,
// since the engine's spelling of it lacks the secrets.
class HostFileSystem final : public FileSystem {
 public:
  explicit HostFileSystem(nb::object files) : files_(share(std::move(files))) {}

  ScanFile open(const std::string& url) const override {
    if (const auto web = own_client()) return web->open(url);
    const HeldGil gil;
    return to_scan_file(call(url, "open"));
  }

  Finding start_finding(const std::string& url, const SearchOptions& options) const override {
    const auto web = own_client();
    return web ? web->start_finding(url, options) : FileSystem::start_finding(url, options);
  }

  std::vector<ScanFile> find(const std::string& url, const SearchOptions& options) const override {
    if (const auto web = own_client()) return web->find(url, options);
    const HeldGil gil;
    std::vector<ScanFile> found;
    const nb::object files = call(url, "find", options.glob, options.is_one_of_many);
    for (const nb::handle file : files) found.push_back(to_scan_file(file));
    return found;
  }

  std::unique_ptr<OutputFile> create(const std::string& url, bool make_folders) const override {
    const HeldGil gil;
    return std::make_unique<HostOutput>(url, call(url, "create", make_folders));
  }

  std::string name_with_extension(const std::string& url) const override {
    const HeldGil gil;
    return to_path(call(url, "file_name"));
  }

  std::optional<FileInfo> stat(const std::string& url) const override {
    const HeldGil gil;
    const nb::object entry = call(url, "stat");
    return entry.is_none() ? std::nullopt : std::optional(to_file_info(entry));
  }

  std::vector<FileInfo> list(const std::string& url) const override {
    const HeldGil gil;
    std::vector<FileInfo> files;
    const nb::object entries = call(url, "entries");
    for (const nb::handle entry : entries) files.push_back(to_file_info(entry));
    std::ranges::sort(files, {}, &FileInfo::name);
    return files;
  }

  void remove(const std::string& url) const override {
    const HeldGil gil;
    call(url, "remove");
  }

 private:
  template <typename... Arguments>
  nb::object call(const std::string& url, const char* method, Arguments... arguments) const {
    const nb::object files = call_python(files_->attr("at"), from_path(url));
    return call_python(files.attr(method), arguments...);
  }

  // Null unless the URL is a web server's, and needs none of the options that only fsspec has.
  std::shared_ptr<const FileSystem> own_client() const {
    const HeldGil gil;
    const nb::object request = call_python(files_->attr("web_request"));
    if (request.is_none()) return nullptr;
    return web_file_system(nb::cast<StorageOptions>(request[2]),
                           WebAddress{to_path(request[0]), nb::cast<StorageOptions>(request[1])});
  }

  std::shared_ptr<const nb::object> files_;
};

}  // namespace

Location to_location(nb::handle given) {
  if (!nb::isinstance<nb::tuple>(given)) return {to_path(given)};
  return {to_path(given[0]), std::make_shared<HostFileSystem>(given[1])};
}

}  // namespace frazil::binding

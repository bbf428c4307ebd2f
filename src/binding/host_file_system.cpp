#include "binding/host_file_system.h"

#include <cstring>
#include <utility>
#include <vector>

#include "binding/io_keywords.h"
#include "frazil/base/check.h"
#include "frazil/fs/local_output.h"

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

// Each serves one URL. Python keeps that, since the engine's spelling of it lacks the secrets.
class HostFileSystem final : public FileSystem {
 public:
  explicit HostFileSystem(nb::object files) : files_(share(std::move(files))) {}

  ScanFile open(const std::string& /*url*/) const override {
    const HeldGil gil;
    return to_scan_file(call_python(files_->attr("open")));
  }

  std::vector<ScanFile> find(const std::string& /*url*/,
                             const SearchOptions& options) const override {
    const HeldGil gil;
    std::vector<ScanFile> found;
    const nb::object files =
        call_python(files_->attr("find"), options.glob, options.is_one_of_many);
    for (const nb::handle file : files) found.push_back(to_scan_file(file));
    return found;
  }

  std::unique_ptr<OutputFile> create(const std::string& url, bool /*make_folders*/) const override {
    const HeldGil gil;
    return std::make_unique<HostOutput>(url, call_python(files_->attr("create")));
  }

  std::string name_with_extension(const std::string& /*url*/) const override {
    const HeldGil gil;
    return to_path(call_python(files_->attr("file_name")));
  }

  // Only partitioned writes need these, and they do not take fsspec's URLs.
  std::optional<FileInfo> stat(const std::string& url) const override { refuse("inspect", url); }
  std::vector<FileInfo> list(const std::string& url) const override { refuse("list", url); }
  void remove(const std::string& url) const override { refuse("delete", url); }

 private:
  [[noreturn]] static void refuse(const char* action, const std::string& url) {
    fail<NotImplementedError>("cannot {} '{}' through fsspec", action, url);
  }

  std::shared_ptr<const nb::object> files_;
};

}  // namespace

Location to_location(nb::handle given) {
  if (!nb::isinstance<nb::tuple>(given)) return {to_path(given)};
  return {to_path(given[0]), std::make_shared<HostFileSystem>(given[1])};
}

}  // namespace frazil::binding

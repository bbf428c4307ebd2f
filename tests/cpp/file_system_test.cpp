#include "frazil/fs/file_system.h"

#include <fcntl.h>
#include <frazil/frazil.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "frazil/fs/object_store.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/staging.h"
#include "frazil/fs/stores/upload.h"
#include "frazil/platform/files.h"

namespace frazil {
namespace {

using Names = std::vector<std::string>;

// The least that a new object store must implement. Not thread-safe for writes.
class MapStore final : public ObjectStore {
 public:
  std::optional<FileInfo> stat(const std::string& url) const override {
    const auto found = objects_.find(url);
    if (found == objects_.end()) return std::nullopt;
    return FileInfo{url, found->second.size(), found->second};
  }

  std::vector<FileInfo> list(const std::string& folder) const override {
    std::vector<FileInfo> files;
    for (const auto& [url, bytes] : objects_) {
      if (url.starts_with(folder + "/"))
        files.push_back({url.substr(folder.size() + 1), bytes.size(), bytes});
    }
    return files;
  }

  std::unique_ptr<OutputFile> create(const std::string& url, bool /*make_folders*/) const override {
    return std::make_unique<Upload>(*this, url);
  }

  void remove(const std::string& url) const override { objects_.erase(url); }

 private:
  class Upload final : public OutputFile {
   public:
    Upload(const MapStore& store, std::string url) : store_(store), url_(std::move(url)) {}
    void publish() override { store_.objects_[url_] = bytes_; }

   private:
    void append(std::string_view bytes) override { bytes_ += bytes; }

    const MapStore& store_;
    std::string url_;
    std::string bytes_;
  };

  std::shared_ptr<const InputFile> open_object(const std::string& url, size_t size) const override {
    return memory_file(url, Buffer::copy_of(objects_.at(url).data(), size)).open();
  }

  Names names_in(const std::string& folder) const override {
    Names names;
    for (const FileInfo& file : list(folder))
      names.push_back(file.name.substr(0, file.name.find('/')));
    return names;
  }

  mutable std::map<std::string, std::string> objects_;
};

class TemporaryFolder : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(local_); }
  void TearDown() override { std::filesystem::remove_all(local_); }

  std::string local_ =
      canonical_folder(testing::TempDir() + "frazil_fs_" + std::to_string(getpid()));
};

// Runs on the local file system, and on an object store.
class AnyFileSystem : public TemporaryFolder, public testing::WithParamInterface<bool> {
 protected:
  std::string at(const std::string& name) const { return root_ + "/" + name; }

  void put(const std::string& name, std::string_view bytes) const {
    const auto file = system_->create(at(name), true);
    file->write(bytes);
    file->publish();
  }

  std::string get(const std::string& name) const {
    std::string bytes;
    read_in_parts(*system_->open(at(name)).open(), [&](std::string_view part) { bytes += part; });
    return bytes;
  }

  Names listed() const {
    Names names;
    for (const FileInfo& file : system_->list(root_)) names.push_back(file.name);
    return names;
  }

  Names found(const std::string& pattern, const SearchOptions& options = {}) const {
    Names names;
    for (const ScanFile& file : system_->find(at(pattern), options)) {
      names.push_back(file.path.substr(root_.size() + 1));
    }
    return names;
  }

  std::string root_ = GetParam() ? local_ + "/top" : "map://bucket/top";
  std::shared_ptr<const FileSystem> system_ =
      file_system_for(root_, {}, GetParam() ? nullptr : std::make_shared<MapStore>());
};

INSTANTIATE_TEST_SUITE_P(, AnyFileSystem, testing::Bool(),
                         [](const auto& test) { return test.param ? "Local" : "ObjectStore"; });

TEST_P(AnyFileSystem, ReadsRanges) {
  put("a", "0123456789");
  const auto file = system_->open(at("a")).open();
  EXPECT_EQ(file->size(), 10);
  EXPECT_EQ(std::string_view(file->read(3, 4).as<char>(), 4), "3456");
  EXPECT_THROW(file->read(8, 3), ComputeError);
  EXPECT_THROW(system_->open(at("missing")), IoError);
}

TEST_P(AnyFileSystem, AnUnpublishedFileLeavesNothing) {
  put("a", "old");
  system_->create(at("a"), false)->write("new");
  system_->create(at("b"), false)->write("new");
  EXPECT_EQ(listed(), Names{"a"});
  EXPECT_EQ(get("a"), "old");
}

TEST_P(AnyFileSystem, StatFollowsWritesAndRemoval) {
  EXPECT_EQ(listed(), Names{});
  put("folder/a", "one");
  const std::string version = system_->current_version(at("folder/a"));
  EXPECT_FALSE(system_->stat(at("folder")));
  put("folder/a", "three");
  EXPECT_EQ(system_->stat(at("folder/a"))->size, 5);
  EXPECT_NE(system_->current_version(at("folder/a")), version);
  system_->remove(at("folder/a"));
  EXPECT_FALSE(system_->stat(at("folder/a")));
  EXPECT_EQ(system_->current_version(at("folder/a")), "");
}

TEST_P(AnyFileSystem, RenamesWhereItCan) {
  put("a", "bytes");
  EXPECT_EQ(system_->rename(at("a"), at("b")), GetParam());
  EXPECT_EQ(listed(), Names{GetParam() ? "b" : "a"});
}

TEST_P(AnyFileSystem, FindsFoldersAndGlobs) {
  for (const char* name : {"k=2/b.csv", "k=1/a.csv", "c[1].csv", "_SUCCESS", ".tmp/d.csv"})
    put(name, "x");
  put("empty.csv", "");
  const Names data = {"c[1].csv", "k=1/a.csv", "k=2/b.csv"};
  EXPECT_EQ(found(""), data);
  EXPECT_EQ(found("**/*.csv"), data);
  EXPECT_EQ(found("k=?/a.*"), Names{"k=1/a.csv"});
  EXPECT_EQ(found("c[1].csv"), Names{"c[1].csv"});
  EXPECT_EQ(found("*.tsv", {.is_one_of_many = true}), Names{});
  EXPECT_THROW(found("c[2].csv", {.is_one_of_many = true}), IoError);
  EXPECT_THROW(found("*.csv", {.glob = false}), IoError);
  EXPECT_EQ(listed().size(), 6);
}

TEST_P(AnyFileSystem, StagedFilesAppearOnlyWhenPublished) {
  put("k=1/old", "old");
  put("k=2/other", "other");
  const std::unique_ptr<Staging> staging = system_->stage(root_);
  const Names added = {"k=1/new"};
  staging->make_folder("k=1/");
  const auto file = staging->create(added[0], at(added[0]));
  file->write("new");
  file->publish();
  const auto lock = staging->begin_publishing(added, root_);
  EXPECT_EQ(listed(), (Names{"k=1/old", "k=2/other"}));

  const std::vector<FileInfo> replaced = {system_->list(root_)[0]};
  staging->publish(
      {.added = added,
       .replaced = replaced,
       .scope = FolderChange::Scope::WrittenFolders,
       .predecessors = [](const std::string& /*name*/) { return std::span<const size_t>(); }});
  EXPECT_EQ(listed(), (Names{"k=1/new", "k=2/other"}));
  EXPECT_EQ(get("k=1/new"), "new");
}

TEST_P(AnyFileSystem, ScansAndSinksNeedOnlyTheInterface) {
  const DataFrame frame = {Series("n", {1, 2, 3})};
  frame.write_parquet(Target(at("a.parquet"), {.mkdir = true, .host = system_}));
  frame.write_csv(Target(at("a.csv"), {.host = system_}));
  EXPECT_TRUE(read_parquet(Input{.path = at("*.parquet"), .host = system_}).equals(frame));
  EXPECT_EQ(get("a.csv"), "n\n1\n2\n3\n");
}

TEST_F(TemporaryFolder, ALocalFileIsReadInOneVersion) {
  const std::string path = local_ + "/a";
  const auto system = file_system_for("file://" + path, {});
  system->create(path, false)->publish();
  const ScanFile file = system->open("file://" + path);
  std::filesystem::resize_file(path, 3);
  EXPECT_THROW(file.open(), IoError);
}

TEST_F(TemporaryFolder, BytesAreCopiedOverAShorterFile) {
  const std::string bytes = std::string(300'000, 'a') + "end";
  const int from = open((local_ + "/from").c_str(), O_CREAT | O_RDWR, 0600);
  const int to = open((local_ + "/to").c_str(), O_CREAT | O_RDWR, 0600);
  ASSERT_EQ(write(from, bytes.data(), bytes.size()), std::ssize(bytes));
  ASSERT_EQ(pwrite(to, "old", 3, 0), 3);
  EXPECT_TRUE(reserve_file_space(to, bytes.size()) && copy_file_bytes(from, bytes.size(), to));
  std::string copied(bytes.size() + 1, '\0');
  copied.resize(pread(to, copied.data(), copied.size(), 0));
  EXPECT_TRUE(copied == bytes);
  close(from);
  close(to);
}

TEST(Uploads, HoldTheLargestObjectInPartsThatStoresTake) {
  size_t bytes = 0;
  for (size_t part = 1; part <= kMostUploadParts; ++part) bytes += upload_part_bytes(part);
  EXPECT_GT(bytes, size_t{5'000'000'000'000});
  EXPECT_GE(upload_part_bytes(1), size_t{5} << 20);
  EXPECT_LE(upload_part_bytes(kMostUploadParts), size_t{5} << 30);
}

TEST(FileSystems, ArePickedByScheme) {
  for (const char* path :
       {"a.csv", "/a/b://c", "file:///a", "s3://bucket/a", "s3a://bucket/a", "gs://bucket/a",
        "abfss://box@shop.dfs.core.windows.net/a", "https://host/a"}) {
    EXPECT_FALSE(needs_host(path)) << path;
  }
  for (const char* url : {"https://host/a?token=1", "https://ann@host/a", "zip::s3://bucket/a"}) {
    EXPECT_TRUE(needs_host(url)) << url;
    EXPECT_THROW(file_system_for(url, {}), NotImplementedError) << url;
  }
  EXPECT_THROW(check_path_is_supported("s3://id:secret@bucket/a"), ArgumentError);
  EXPECT_EQ(canonical_path("s3a://bucket/a"), "s3://bucket/a");
  EXPECT_EQ(url_root("s3://bucket/a/b"), "s3://bucket");
}

}  // namespace
}  // namespace frazil

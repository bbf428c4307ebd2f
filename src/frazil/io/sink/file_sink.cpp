#include "frazil/io/sink/file_sink.h"

#include <ostream>

#include "frazil/base/error.h"
#include "frazil/fs/attachments.h"
#include "frazil/fs/file_system.h"
#include "frazil/io/sink/partitioned_writer.h"
#include "frazil/plan/rewriting.h"

namespace frazil {
namespace {

class FileWriter final : public SinkWriter {
 public:
  FileWriter(const Target& target, const OutputFormat& format, const Schema& schema,
             TargetState expected)
      : options_(target.options), expected_(std::move(expected)) {
    if (const auto* path = std::get_if<std::string>(&target.place)) {
      path_ = *path;
      system_ = file_system_for(path_, options_.storage_options, options_.host);
      format.check_path(system_->name_with_extension(path_));
      file_ = system_->create(path_, options_.mkdir);
    } else {
      file_ = stream_output(std::get<Target::Write>(target.place));
    }
    writer_ = format.open(*file_, schema);
  }

  Job accept(Batch batch) override {
    rows_ += batch.rows;
    return writer_->accept(std::move(batch));
  }

  void finish() override {
    writer_->finish();
    if (expected_ && expected_->at("") != system_->current_version(path_)) {
      fail_conflict(path_);
    }
    file_->publish();
    if (options_.on_published) options_.on_published({{path_, rows_, file_->size()}});
  }

 private:
  TargetOptions options_;
  TargetState expected_;
  std::string path_;
  size_t rows_ = 0;
  std::shared_ptr<const FileSystem> system_;  // Null for a stream.
  std::unique_ptr<OutputFile> file_;
  std::unique_ptr<SinkWriter> writer_;
};

class FileSink : public Sink {
 public:
  FileSink(Target target, std::shared_ptr<const OutputFormat> format, TargetState expected)
      : target_(std::move(target)), format_(std::move(format)), expected_(std::move(expected)) {}

  std::unique_ptr<SinkWriter> open(const Schema& schema) const override {
    if (const auto* partitions = std::get_if<PartitionBy>(&target_.place)) {
      return partitioned_writer(*partitions, target_.options, format_, schema, expected_);
    }
    return std::make_unique<FileWriter>(target_, *format_, schema, expected_);
  }

 protected:
  Target target_;
  std::shared_ptr<const OutputFormat> format_;
  TargetState expected_;
  // The options only name it, so it must be kept for as long as they are.
  std::shared_ptr<const Attachment> attachment_ = attachment_of(target_.options.storage_options);
};

class RewritingFileSink final : public FileSink, public RewritingSink {
 public:
  using FileSink::FileSink;

  std::shared_ptr<const Sink> starting_now() const override {
    return file_sink(target_, format_, current_state(target_));
  }
};

}  // namespace

Target::Target(std::ostream& stream)
    : Target(Write([&stream](std::string_view bytes) {
        if (!(stream << bytes)) throw IoError("cannot write to the stream");
      })) {}

std::shared_ptr<const Sink> file_sink(Target target, std::shared_ptr<const OutputFormat> format,
                                      TargetState expected) {
  return std::make_shared<FileSink>(std::move(target), std::move(format), std::move(expected));
}

std::shared_ptr<const Sink> rewriting_file_sink(Target target,
                                                std::shared_ptr<const OutputFormat> format) {
  return std::make_shared<RewritingFileSink>(std::move(target), std::move(format), TargetState());
}

size_t own_bytes(const Column& column) {
  size_t bytes = column.buffer().size() + column.size() / 8;
  if (column.heaps()) {
    for (const View& view : std::span(column.views(), column.size())) bytes += view.size;
  }
  if (column.elements()) {
    const size_t first = column.element_offset(0);
    bytes +=
        own_bytes(column.elements().slice(first, column.element_offset(column.size()) - first));
  }
  for (const Column& field : column.fields()) bytes += own_bytes(field);
  return bytes;
}

}  // namespace frazil

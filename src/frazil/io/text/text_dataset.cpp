#include "frazil/io/text/text_dataset.h"

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/fs/pipe_input.h"
#include "frazil/fs/read_ahead.h"
#include "frazil/fs/remote_file.h"
#include "frazil/parallel/thread_pool.h"
#include "frazil/parallel/waiting.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

// Tied to the batch size, so that tests with tiny batches also get many blocks.
constexpr size_t kBlockBytesPerBatchRow = 128;
constexpr size_t kMaxBlockBytes = size_t{16} << 20;
constexpr size_t kBlocksPerThreadInBudget = 32;
// A reader holds its block, and the positions of the fields in it.
constexpr size_t kHeldBlocks = 3;
// Assumed compression ratios of text: a typical one, and one that few files exceed.
constexpr size_t kUsualGrowth = 4;
constexpr size_t kAmpleGrowth = 16;
// Each morsel past the end of a pipe still costs a reader.
constexpr size_t kMostBlocksOfPipe = 4096;

size_t block_bytes() {
  const size_t wanted = settings().batch_rows * kBlockBytesPerBatchRow;
  const size_t share = settings().memory_limit / kBlocksPerThreadInBudget / settings().threads;
  return std::max(std::min({wanted, share, kMaxBlockBytes}), kBlockBytesPerBatchRow);
}

class Blocks {
 public:
  Blocks(TextBody body, WholeRecords whole_records)
      : body_(std::move(body)),
        whole_records_(std::move(whole_records)),
        block_bytes_(block_bytes()) {}
  virtual ~Blocks() = default;

  const TextBody& body() const { return body_; }
  // A guess for a stream, which may have more blocks or fewer.
  virtual size_t expected_count() const = 0;
  // None beyond the last. Thread-safe.
  virtual std::optional<TextBlock> read(size_t index) = 0;
  // What is worth fetching before that.
  virtual ByteRange range_of(size_t index) const = 0;

 protected:
  const TextBody body_;
  const WholeRecords whole_records_;
  const size_t block_bytes_;
};

// A block holds the records that end within its range of the file. Threads read their ranges side
// by side, and take turns only to cut them.
class RangeBlocks final : public Blocks {
 public:
  using Blocks::Blocks;

  size_t expected_count() const override {
    return divide_up(body_.file_size - body_.offset, block_bytes_);
  }

  // It starts early enough for most records that reach into the block.
  ByteRange range_of(size_t index) const override {
    const size_t first = range_end(index - 1) - (index == 0 ? 0 : block_bytes_ / 64);
    return {first, range_end(index) - first};
  }

  std::optional<TextBlock> read(size_t index) override {
    if (index >= expected_count()) return std::nullopt;
    const Claim claim(*this, index);
    const auto file = body_.source.file.open();
    const ByteRange own = range_of(index);
    Range range{own.offset, file->read(own.offset, own.size)};

    std::unique_lock lock(mutex_);
    while (starts_.size() <= index + 1) {
      const size_t next = starts_.size() - 1;
      if (next == index) {
        cut(*file, range, lock);
      } else if (claimed_.contains(next)) {
        wait_interruptibly(changed_, lock,
                           [&] { return starts_.size() > next + 1 || !claimed_.contains(next); });
      } else {
        lock.unlock();
        cut_passed(*file, next);
        lock.lock();
      }
    }
    const Start start = starts_[index];
    const size_t end = starts_[index + 1].offset;
    lock.unlock();
    return TextBlock{range.get(*file, start.offset, end), start.line,
                     end == body_.file_size && start.offset < end};
  }

 private:
  struct Start {
    size_t offset;
    size_t line;
  };

  struct Range {
    size_t first = 0;
    Buffer bytes;

    Buffer get(const InputFile& file, size_t from, size_t end) {
      if (!bytes || from < first || end > first + bytes.size()) {
        *this = {from, file.read(from, end - from)};
      }
      return bytes.slice(from - first, end - from);
    }
  };

  // Tells the readers of later blocks that this one is about to be cut.
  class Claim {
   public:
    Claim(RangeBlocks& blocks, size_t index) : blocks_(blocks) {
      const std::scoped_lock lock(blocks_.mutex_);
      entry_ = blocks_.claimed_.insert(index);
    }
    ~Claim() {
      const std::scoped_lock lock(blocks_.mutex_);
      blocks_.claimed_.erase(entry_);
      blocks_.changed_.notify_all();
    }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

   private:
    RangeBlocks& blocks_;
    std::multiset<size_t>::iterator entry_;
  };

  // For the block before the first, the start of the body.
  size_t range_end(size_t index) const {
    return std::min(body_.offset + (index + 1) * block_bytes_, body_.file_size);
  }

  // Cuts the next block, without the lock, since it may have to wait for more of the file. A record
  // that is longer than the range extends its block, and leaves later ones empty.
  void cut(const InputFile& file, Range& range, std::unique_lock<std::mutex>& lock) {
    const size_t index = starts_.size() - 1;
    Start start = starts_.back();
    lock.unlock();
    check_stop();
    for (size_t end = range_end(index); end > start.offset;) {
      const Buffer bytes = range.get(file, start.offset, end);
      const std::string_view text(bytes.as<char>(), bytes.size());
      if (const size_t size = end == body_.file_size ? text.size() : whole_records_(text)) {
        start = {start.offset + size, start.line + body_.source.count_lines(text.substr(0, size))};
        break;
      }
      if (text.size() > kMaxRecordBytes) body_.source.fail_long_record(start.line);
      end = std::min({end + std::max(text.size(), block_bytes_), start.offset + kMaxRecordBytes + 1,
                      body_.file_size});
    }
    lock.lock();
    if (starts_.size() == index + 1) starts_.push_back(start);
    changed_.notify_all();
  }

  // For a block that no reader has come for.
  void cut_passed(const InputFile& file, size_t index) {
    const Claim claim(*this, index);
    std::unique_lock lock(mutex_);
    Range passed;
    if (starts_.size() == index + 1) cut(file, passed, lock);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Start> starts_{{body_.offset, body_.first_line}};
  std::multiset<size_t> claimed_;
};

// For pipes and for compressed or transcoded text, which can only be read from the start. The
// thread that needs a later block also decodes the earlier ones, and caches them for their readers.
class StreamBlocks final : public Blocks {
 public:
  using Blocks::Blocks;

  size_t expected_count() const override {
    const size_t count = divide_up(body_.file_size * kAmpleGrowth, block_bytes_);
    return body_.source.file.pipe ? std::min(count, kMostBlocksOfPipe) : count;
  }

  // The stream fetches the rest by itself.
  ByteRange range_of(size_t index) const override { return {0, index == 0 ? block_bytes_ : 0}; }

  std::optional<TextBlock> read(size_t index) override {
    for (;; check_stop()) {
      const std::scoped_lock lock(mutex_);
      if (index >= count_) return std::nullopt;
      if (auto left = passed_over_.extract(index)) return std::move(left.mapped());
      const size_t number = stream_ && next_ <= index ? next_ : 0;
      TextBlock block = decode(number);
      if (number == index) return block;
      passed_over_[number] = std::move(block);
      if (passed_over_.size() > 2 * settings().threads) passed_over_.erase(passed_over_.begin());
    }
  }

 private:
  // The size of the next block. When a pipe pauses, the records so far go on, even if there are
  // none: the worker can then see that the query has all the rows that it needs.
  size_t cut(TextStream& stream) const {
    constexpr auto kReturn = TextStream::AtPause::Return;
    for (stream.fill(block_bytes_, kReturn); !stream.reaches_end();) {
      if (const size_t size = whole_records_(stream.text())) return size;
      const size_t held = stream.text().size();
      stream.grow(kReturn);
      if (stream.text().size() == held && !stream.reaches_end()) return 0;
    }
    return stream.text().size();
  }

  TextBlock decode(size_t number) {
    // Polling for Ctrl-C may wait for Python, which would hold up the other readers. A wait for a
    // remote file or a pipe is far longer, though, and must notice a stop.
    std::optional<QueryContext> unpolled;
    std::optional<QueryContext::Scope> scope;
    if (!body_.source.file.is_remote && !body_.source.file.pipe) {
      scope.emplace(unpolled.emplace(QueryContext::Request{.settings = &settings()}));
    }
    // Held here meanwhile, so that a stream that has failed is not used again.
    std::unique_ptr<TextStream> stream = std::move(stream_);
    if (number == 0) {
      stream = std::make_unique<TextStream>(body_.source);
      while (stream->offset() < body_.offset) {
        stream->fill(std::min(block_bytes_, body_.offset - stream->offset()));
        stream->consume(std::min(stream->text().size(), body_.offset - stream->offset()));
      }
    }
    if (number < cuts_.size()) {
      stream->fill(cuts_[number]);
    } else {
      cuts_.push_back(cut(*stream));
      if (stream->reaches_end()) count_ = cuts_.size();
    }
    TextBlock block{.is_last = number + 1 == count_};
    block.first_line = stream->offset() == body_.offset ? body_.first_line : stream->line();
    block.bytes = stream->consume(cuts_[number]);
    next_ = number + 1;
    if (!block.is_last) {
      stream->move_text();
      stream_ = std::move(stream);
    }
    return block;
  }

  InterruptibleMutex mutex_;
  std::unique_ptr<TextStream> stream_;
  size_t next_ = 0;
  size_t count_ = SIZE_MAX;
  std::vector<size_t> cuts_;  // The size of each block, so that a second pass cuts as the first.
  std::map<size_t, TextBlock> passed_over_;
};

std::unique_ptr<Blocks> make_blocks(TextBody body, WholeRecords whole_records) {
  if (body.is_plain)
    return std::make_unique<RangeBlocks>(std::move(body), std::move(whole_records));
  return std::make_unique<StreamBlocks>(std::move(body), std::move(whole_records));
}

std::optional<TextBlock> read_repaired(Blocks& blocks, size_t index) {
  std::optional<TextBlock> block = blocks.read(index);
  if (block && blocks.body().source.is_lossy() && !is_valid_utf8(block->text())) {
    const std::string text = replace_invalid_utf8(block->text());
    block->bytes = Buffer::copy_of(text.data(), text.size());
  }
  return block;
}

// Each morsel is a block, and the last also has any more than were expected.
class TextDataset final : public FileDataset {
 public:
  TextDataset(std::shared_ptr<const Schema> schema, std::unique_ptr<Blocks> blocks,
              OpenTextReader open_reader)
      : schema_(std::move(schema)), blocks_(std::move(blocks)), open_(std::move(open_reader)) {}

  const Schema& schema() const override { return *schema_; }
  size_t morsel_count() const override { return blocks_->expected_count(); }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return blocks_->body().estimated_rows; }

  size_t held_bytes(std::span<const size_t> /*columns*/) const override {
    return kHeldBlocks * block_bytes();
  }

  bool is_remote() const override { return blocks_->body().source.file.is_remote; }

  FileRanges ranges_of(size_t morsel, std::span<const size_t> /*columns*/,
                       const ReadRequest& /*request*/) const override {
    return {as_remote(blocks_->body().source.file), {blocks_->range_of(morsel)}};
  }

  // Windows end with their blocks, whose size follows the memory limit.
  std::unique_ptr<MorselReader> open_within(size_t morsel, std::span<const size_t> columns,
                                            const ReadRequest& /*request*/) const override {
    const size_t end = morsel + 1 == morsel_count() ? SIZE_MAX : morsel + 1;
    return open_(
        [this, index = morsel, end]() mutable {
          return index < end ? read_repaired(*blocks_, index++) : std::nullopt;
        },
        columns);
  }

 private:
  std::shared_ptr<const Schema> schema_;
  std::unique_ptr<Blocks> blocks_;
  OpenTextReader open_;
};

}  // namespace

TextBody::TextBody(const TextStream& stream)
    : source(stream.source()),
      offset(stream.offset()),
      first_line(stream.line()),
      is_plain(stream.is_plain()),
      file_size(stream.file_size()),
      estimated_rows(source.count_lines(stream.text()) + 1) {
  if (stream.reaches_end()) return;
  const size_t bytes = is_plain ? file_size - offset : file_size * kUsualGrowth;
  estimated_rows = bytes / (stream.text().size() / estimated_rows + 1);
}

std::shared_ptr<const FileDataset> text_dataset(std::shared_ptr<const Schema> schema, TextBody body,
                                                WholeRecords whole_records,
                                                OpenTextReader open_reader) {
  return std::make_shared<TextDataset>(std::move(schema),
                                       make_blocks(std::move(body), std::move(whole_records)),
                                       std::move(open_reader));
}

void for_each_block(const TextBody& body, WholeRecords whole_records,
                    const std::function<void(size_t, const TextBlock&)>& visit) {
  if (body.source.file.pipe) body.source.file.pipe->keep_all();
  TextBody streamed = body;
  streamed.source.file = in_order(body.source.file);
  const std::unique_ptr<Blocks> blocks = make_blocks(std::move(streamed), std::move(whole_records));
  std::atomic<size_t> next = 0;
  parallel_for(std::min(blocks->expected_count(), settings().threads), [&](size_t) {
    for (;; check_stop()) {
      const size_t index = next++;
      const std::optional<TextBlock> block = read_repaired(*blocks, index);
      if (!block) return;
      visit(index, *block);
    }
  });
}

size_t LineFinder::line_at(size_t position) {
  const size_t first = std::min(position, position_);
  const size_t lines =
      source_->count_lines(text_.substr(first, std::max(position, position_) - first));
  line_ = position > position_ ? line_ + lines : line_ - lines;
  position_ = position;
  return line_;
}

}  // namespace frazil

#include "frazil/io/ipc/batch_reader.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>

#include <algorithm>
#include <unordered_map>

#include "frazil/arrow/arrow_library.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/fs/read_ahead.h"
#include "frazil/fs/remote_file.h"

namespace frazil::ipc {
namespace {

// Pieces start small, for queries that want few rows, and grow, since each converts dictionaries
// anew.
constexpr size_t kFirstPieceBytes = size_t{1} << 20;
constexpr size_t kPieceGrowth = 4;
// Up to this size, decompressing a batch in one go is quicker than in parts.
constexpr size_t kLargestWholeBatch = size_t{16} << 20;
// Reading buffers together costs a copy, which is worth it if they are small.
constexpr size_t kLocalFetchBytes = 128 << 10;
constexpr size_t kLocalGapBytes = 4 << 10;

// The dictionaries that the messages so far have given. Each is loaded when a column needs it.
class Dictionaries {
 public:
  Dictionaries(const InputFile& file, bool is_swapped) : file_(file), is_swapped_(is_swapped) {}

  void add(const Message& message, size_t offset) {
    Parts& parts = by_id_[message.dictionary_id];
    if (!message.is_delta) parts = {};
    parts.offsets.push_back(offset);
  }

  ArrayPtr values_of(const ArrayShape& shape) {
    Parts& parts = by_id_[shape.dictionary_id.value()];
    if (parts.offsets.empty()) fail<ComputeError>("a dictionary is missing");
    Loaded& loaded = parts.loaded[&shape];
    if (loaded.parts == parts.offsets.size()) return loaded.values->data();
    arrow::ArrayVector arrays;
    if (loaded.values) arrays.push_back(loaded.values);
    for (; loaded.parts < parts.offsets.size(); ++loaded.parts) {
      const Message message = read_message(file_, parts.offsets[loaded.parts]).value();
      Body body(file_, message, 0);
      ArrayLoader loader{message, body, [&](const ArrayShape& inner) { return values_of(inner); }};
      arrays.push_back(validated(in_own_order(loader.load(shape.children[0], {}, {}))));
    }
    loaded.values =
        arrays.size() == 1 ? arrays[0] : unwrap(arrow::Concatenate(arrays, arrow_pool()));
    return loaded.values->data();
  }

  // This leaves an array's dictionaries as they are.
  ArrayPtr in_own_order(const ArrayPtr& data) const {
    return is_swapped_ ? unwrap(arrow::internal::SwapEndianArrayData(data, arrow_pool())) : data;
  }

 private:
  struct Loaded {
    size_t parts = 0;
    std::shared_ptr<arrow::Array> values;
  };
  struct Parts {
    std::vector<size_t> offsets;
    std::unordered_map<const ArrayShape*, Loaded> loaded;  // Columns may share a dictionary.
  };

  const InputFile& file_;
  bool is_swapped_;
  std::unordered_map<int64_t, Parts> by_id_;
};

class BatchReader final : public MorselReader {
 public:
  BatchReader(const ScanFile& file, const Contents& contents, std::span<const size_t> batches,
              std::span<const size_t> columns, const ReadRequest& request)
      : file_((contents.is_stream ? in_order(file) : file).open()),
        stored_(*contents.columns),
        is_stream_(contents.is_stream),
        batches_(batches),
        request_(request),
        remote_(contents.is_stream ? nullptr : as_remote(file)),
        whole_bytes_(
            std::min(request.held_bytes / 2, file.is_remote ? SIZE_MAX : kLargestWholeBatch)),
        dictionaries_(*file_, stored_.is_swapped) {
    for (const size_t column : columns) {
      if (!stored_.refusals.contains(column)) columns_.push_back({column});
    }
    std::ranges::sort(columns_, {}, &Wanted::column);
    for (size_t i = 0; i < contents.dictionaries.size() && !columns_.empty(); ++i) {
      dictionaries_.add(message_at(contents.dictionaries[i], Message::Kind::Dictionary),
                        contents.dictionaries[i]);
    }
  }

  size_t advance(size_t max_rows) override {
    window_.first += window_.count;
    while (window_.first == piece_.first + piece_.count) {
      for (Wanted& wanted : columns_) wanted.release();
      if (window_.first < message_.rows) {
        load_piece();
      } else if (!next_batch()) {
        return window_.count = 0;
      }
    }
    return window_.count = std::min(max_rows, piece_.first + piece_.count - window_.first);
  }

  Column read(size_t column, const Indices* rows) override {
    if (const auto refusal = stored_.refusals.find(column); refusal != stored_.refusals.end()) {
      fail<ComputeError>("in column '{}', {}; select the other columns",
                         stored_.schema[column].name, refusal->second);
    }
    Wanted& wanted = *std::ranges::lower_bound(columns_, column, {}, &Wanted::column);
    if (!wanted.values) {
      if (!wanted.data) {
        wanted.data =
            dictionaries_.in_own_order(loader().load(stored_.shapes[column], wanted.place, {}));
      }
      if (static_cast<size_t>(wanted.data->length) != piece_.count) {
        fail<ComputeError>("the columns of a batch differ in length");
      }
      wanted.values = stored_.import(column, std::exchange(wanted.data, nullptr));
    }
    const Column window = wanted.values.slice(window_.first - piece_.first, window_.count);
    return rows == nullptr ? window : take(window, *rows);
  }

 private:
  struct Wanted {
    size_t column;
    ArrayPlace place = {};
    // Of the current piece. A whole batch's column is not even loaded until it is read.
    ArrayPtr data = {};
    Column values = {};

    void release() {
      data = nullptr;
      values = {};
    }
  };

  Message message_at(size_t offset, Message::Kind kind) const {
    std::optional<Message> message = read_message(*file_, offset);
    if (!message || message->kind != kind) fail<ComputeError>("its footer misplaces a message");
    return std::move(*message);
  }

  std::optional<Message> next_message() {
    if (!is_stream_) {
      if (batches_.empty()) return std::nullopt;
      return message_at(std::exchange(batches_, batches_.subspan(1))[0], Message::Kind::Batch);
    }
    for (;; check_stop()) {
      std::optional<Message> message = read_message(*file_, next_offset_);
      if (!message) return message;
      const size_t offset = std::exchange(next_offset_, message->end());
      if (message->kind == Message::Kind::Batch) return message;
      if (message->kind == Message::Kind::Dictionary) {
        dictionaries_.add(*message, offset);
      } else if (offset > 0) {
        fail<ComputeError>("it has a second schema");
      }
    }
  }

  bool next_batch() {
    body_.reset();
    std::optional<Message> next = next_message();
    if (!next) return false;
    message_ = std::move(*next);
    piece_ = window_ = {0, 0};
    batch_bytes_ = 0;
    ArrayPlace place;
    std::vector<size_t> buffers;
    for (size_t column = 0; Wanted& wanted : columns_) {
      for (; column < wanted.column; ++column) place.pass(stored_.shapes[column], message_);
      wanted.place = place;
      place.pass(stored_.shapes[column++], message_);
      for (size_t i = wanted.place.buffer; i < place.buffer; ++i) buffers.push_back(i);
    }
    Body& body = body_.emplace(*file_, message_, request_.held_bytes / 2);
    if (remote_) fetch_remote(buffers);
    body.fetch(buffers, kLocalGapBytes, std::min(request_.held_bytes / 2, kLocalFetchBytes));
    for (const size_t buffer : buffers) batch_bytes_ += body.size_of(buffer);
    if (batch_bytes_ <= whole_bytes_ || stored_.is_swapped) piece_.count = message_.rows;
    return true;
  }

  // Asks at once for whatever the scan has not fetched of these buffers, if they fit.
  void fetch_remote(std::span<const size_t> buffers) {
    std::vector<ByteRange> ranges;
    for (const size_t buffer : buffers) {
      if (buffer >= message_.buffers.size()) break;
      const auto [offset, size] = message_.buffers[buffer];
      ranges.push_back({message_.body_offset + offset, size});
    }
    ranges = merge_ranges(std::move(ranges), kLocalGapBytes);
    if (total_size(ranges) > request_.held_bytes / 2) ranges.clear();
    fetched_ = remote_->fetch(std::move(ranges), nullptr);
  }

  ArrayLoader loader() {
    return {message_, body_.value(),
            [this](const ArrayShape& shape) { return dictionaries_.values_of(shape); }};
  }

  // It goes by the batch's average row, and tries fewer rows where they turn out larger.
  void load_piece() {
    body_.value().forget_unused();
    const size_t bytes = std::min(piece_bytes_, request_.window_bytes);
    piece_bytes_ = bytes * kPieceGrowth;
    const size_t usual_rows = bytes / divide_up(batch_bytes_, message_.rows) * 2 / 3;
    const size_t most = piece_.count == 0 ? usual_rows : piece_.count * kPieceGrowth;
    piece_ = {window_.first,
              std::clamp<size_t>(std::min(usual_rows, most), 1, message_.rows - window_.first)};
    while (!try_piece(piece_.count == 1 ? SIZE_MAX : bytes))
      piece_.count = divide_up(piece_.count, kPieceGrowth);
  }

  bool try_piece(size_t allowed_bytes) {
    ArrayLoader limited = loader();
    limited.allowed_bytes = allowed_bytes;
    try {
      for (Wanted& wanted : columns_) {
        wanted.data = limited.load(stored_.shapes[wanted.column], wanted.place, piece_);
      }
      return true;
    } catch (const TooManyBytes&) {
      for (Wanted& wanted : columns_) wanted.release();
      return false;
    }
  }

  std::shared_ptr<const InputFile> file_;
  const StoredColumns& stored_;
  bool is_stream_;
  std::span<const size_t> batches_;
  size_t next_offset_ = 0;
  ReadRequest request_;
  std::shared_ptr<const RemoteFile> remote_;  // Null for a stream.
  FetchedRanges fetched_;
  size_t whole_bytes_;
  size_t piece_bytes_ = kFirstPieceBytes;
  Dictionaries dictionaries_;
  std::vector<Wanted> columns_;

  Message message_;
  std::optional<Body> body_;
  size_t batch_bytes_ = 0;  // Of the wanted columns.
  ArrayRows piece_{0, 0};
  ArrayRows window_{0, 0};
};

}  // namespace

std::unique_ptr<MorselReader> read_batches(const ScanFile& file, const Contents& contents,
                                           std::span<const size_t> batches,
                                           std::span<const size_t> columns,
                                           const ReadRequest& request) {
  return std::make_unique<BatchReader>(file, contents, batches, columns, request);
}

}  // namespace frazil::ipc

// Members are read by their numbers in Message.fbs.
#include "frazil/io/ipc/message.h"

#include <cctype>

#include "frazil/io/flat_buffer.h"

namespace frazil::ipc {
namespace {

constexpr int16_t kVersion4 = 3;
constexpr size_t kUsualMetadataBytes = 1024;

template <typename T>
Vector<T> copy_items(const FlatTable& table, size_t member) {
  const FlatTable::Items items = table.items(member, sizeof(T));
  Vector<T> values(items.count);
  for (size_t i = 0; i < items.count; ++i) values[i] = table.read<T>(items.first + i * sizeof(T));
  return values;
}

// Before the format had compression, Feather files named theirs in a note.
Codec noted_codec(const FlatTable& message) {
  const FlatTable::Items notes = message.items(4, 4);
  for (size_t i = 0; i < notes.count; ++i) {
    const FlatTable note = message.table_at(notes, i);
    if (note.text(0) != "ARROW:experimental_compression" || note.text(1).empty()) continue;
    return std::tolower(note.text(1)[0]) == 'z' ? Codec::Zstd : Codec::Lz4Frame;
  }
  return Codec::None;
}

void parse_batch(const FlatTable& batch, Message& message) {
  message.rows = batch.number<int64_t>(0);
  message.nodes = copy_items<Message::Node>(batch, 1);
  message.buffers = copy_items<Message::Place>(batch, 2);
  message.heap_counts = copy_items<uint64_t>(batch, 4);
  if (batch.has(3)) {
    const auto codec = batch.table(3).number<uint8_t>(0);
    FlatTable::require(codec <= 1);
    message.codec = codec == 0 ? Codec::Lz4Frame : Codec::Zstd;
  }
  // A count of rows is answered from here, so hold it against the first column.
  FlatTable::require(message.rows <= INT64_MAX &&
                     (message.nodes.empty() || message.nodes[0].length == message.rows));
  for (const Message::Node& node : message.nodes) {
    FlatTable::require(node.length <= INT64_MAX && node.null_count <= node.length);
  }
  for (const auto [offset, size] : message.buffers) {
    FlatTable::require(size == 0 ||
                       (offset <= message.body_size && size <= message.body_size - offset));
  }
}

}  // namespace

std::optional<Message> read_message(const InputFile& file, size_t offset) {
  if (offset == file.size()) return std::nullopt;
  const size_t left = file.size() - std::min(offset, file.size());
  const auto require_bytes = [&](size_t count) {
    if (count > left) fail<ComputeError>("it is cut short within a message");
  };
  require_bytes(sizeof(uint32_t));
  Buffer bytes = file.read(offset, std::min(left, kUsualMetadataBytes));
  // A length comes first, and in all but old files a marker before that.
  const size_t start = load<uint32_t>(bytes.data()) == UINT32_MAX ? 8 : 4;
  require_bytes(start);
  const size_t end = start + load<uint32_t>(bytes.data() + start - 4);
  if (end == start) return std::nullopt;
  require_bytes(end);
  if (end > bytes.size()) bytes = file.read(offset, end);

  const FlatTable root({bytes.as<char>(), end}, start);
  const auto version = root.number<int16_t>(0);
  if (version < kVersion4) fail<ComputeError>("it has a version of the format from before 2018");
  Message message{root.number<Message::Kind>(1), offset + end, root.number<size_t>(3),
                  version == kVersion4};
  require_bytes(message.body_size);
  require_bytes(end + message.body_size);
  if (message.kind == Message::Kind::Schema) return message;
  if (version == kVersion4) message.codec = noted_codec(root);
  const FlatTable header = root.table(2);
  if (message.kind == Message::Kind::Dictionary) {
    message.dictionary_id = header.number<int64_t>(0);
    message.is_delta = header.number<uint8_t>(2) != 0;
    parse_batch(header.table(1), message);
  } else {
    FlatTable::require(message.kind == Message::Kind::Batch);
    parse_batch(header, message);
  }
  return message;
}

}  // namespace frazil::ipc

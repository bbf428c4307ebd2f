#include "frazil/serial/bytes.h"

#include <bit>

#include "frazil/base/check.h"
#include "frazil/column/categories.h"
#include "frazil/column/extension.h"
#include "frazil/column/gather.h"
#include "frazil/column/objects.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

constexpr size_t kBlockAlignment = EncodedColumns::kAlignment;
static_assert(std::endian::native == std::endian::little);

}  // namespace

void SerialWriter::write_number(uint64_t number) {
  for (; number >= 0x80; number >>= 7) loose_.push_back(static_cast<char>(number | 0x80));
  loose_.push_back(static_cast<char>(number));
}

void SerialWriter::write_text(std::string_view text) {
  write_number(text.size());
  loose_ += text;
}

void SerialWriter::write_block(Buffer bytes) {
  const auto add = [&](Buffer block) {
    size_ += round_up(block.size(), kBlockAlignment);
    if (block.size() > 0) blocks_.push_back(std::move(block));
  };
  if (!loose_.empty()) add(Buffer::copy_of(loose_.data(), loose_.size()));
  loose_.clear();
  add(std::move(bytes));
}

void SerialWriter::write_column(const Column& column) {
  EncodedColumns encoded{reach_};
  encoded.add(flatten(column));
  write_number(encoded.shape.size());
  for (const uint64_t number : encoded.shape) write_number(number);
  write_number(encoded.size);
  for (Buffer& piece : encoded.pieces) write_block(std::move(piece));
}

void SerialWriter::write_type(const DataType& type) {
  if (is_object(type)) fail<InvalidOperationError>("cannot serialise values of type Object");
  write_number(class_of(type));
  if (const ExtensionLabel* label = extension_label(type)) {
    write_text(label->name);
    write_number(label->metadata.has_value());
    write_text(label->metadata.value_or(""));
    return write_type(storage_type(type));
  }
  switch (type.id()) {
    case TypeId::Decimal: write_number(type.precision()); return write_number(type.scale());
    case TypeId::Datetime: write_text(type.time_zone()); [[fallthrough]];
    case TypeId::Duration: return write_number(static_cast<uint64_t>(type.time_unit()));
    case TypeId::Categorical:
      write_text(type.categories()->name());
      write_text(type.categories()->name_space());
      return write_number(static_cast<uint64_t>(type.categories()->physical()));
    case TypeId::Enum: {
      const Column labels = type.categories()->labels();
      write_number(labels.size());
      for (size_t i = 0; i < labels.size(); ++i) write_text(labels.string_at(i));
      return;
    }
    case TypeId::Array: write_number(type.array_size()); [[fallthrough]];
    case TypeId::List: return write_type(type.inner());
    case TypeId::Map:
      for (const Field& part : type.inner().fields()) write_type(part.type);
      return;
    case TypeId::Struct:
      write_number(type.fields().size());
      for (const Field& field : type.fields()) {
        write_text(field.name);
        write_type(field.type);
      }
      return;
    default: return;
  }
}

Buffer SerialWriter::finish(size_t header) {
  Buffer all = Buffer::allocate(header + size());
  uint8_t* out = all.data() + header;
  for (const Buffer& block : std::exchange(blocks_, {})) {
    const size_t padded = round_up(block.size(), kBlockAlignment);
    std::memset(out + padded - kBlockAlignment, 0, kBlockAlignment);
    std::memcpy(out, block.data(), block.size());
    out += padded;
  }
  std::ranges::copy(std::exchange(loose_, {}), out);
  size_ = 0;
  return all;
}

SerialReader::SerialReader(Buffer bytes, Reach reach) : bytes_(std::move(bytes)), reach_(reach) {
  if (std::bit_cast<uintptr_t>(bytes_.data()) % kBlockAlignment != 0)
    bytes_ = Buffer::copy_of(bytes_.data(), bytes_.size());
}

uint64_t SerialReader::read_number() {
  uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    require_intact(shift < 64 && !is_at_end());
    const uint8_t byte = bytes_.data()[position_++];
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
}

uint64_t SerialReader::read_number_below(uint64_t limit) {
  const uint64_t number = read_number();
  require_intact(number < limit);
  return number;
}

std::string SerialReader::read_text() {
  const uint64_t size = read_number();
  require_intact(size <= bytes_.size() - position_);
  return {bytes_.as<char>() + std::exchange(position_, position_ + size), size};
}

Buffer SerialReader::read_block(size_t size) {
  const size_t start = round_up(position_, kBlockAlignment);
  require_intact(start <= bytes_.size() && size <= bytes_.size() - start);
  position_ = std::min(bytes_.size(), start + round_up(size, kBlockAlignment));
  return bytes_.slice(start, size);
}

SerialReader::StoredColumn SerialReader::read_column() {
  StoredColumn column{reach_, std::vector<uint64_t>(read_count())};
  for (uint64_t& number : column.shape) number = read_number();
  column.bytes = read_block(read_number());
  return column;
}

DataType SerialReader::read_type(int depth) {
  require_intact(depth <= kMaxTypeDepth);
  const auto name = [&] {
    std::string text = read_text();
    require_intact(is_valid_utf8(text));
    return text;
  };
  const auto small = [&] { return static_cast<int>(read_number_below(UINT8_MAX)); };
  const auto unit = [&] { return static_cast<TimeUnit>(read_number_below(3)); };
  const int kind = small();
  if (kind == kExtensionClass) {
    ExtensionLabel label{name()};
    const bool has_metadata = read_number() != 0;
    if (std::string text = read_text(); has_metadata) label.metadata = std::move(text);
    DataType type = Extension(label.name, read_type(depth + 1), label.metadata);
    require_intact(!is_object(type));
    return type;
  }
  require_intact(kind < kObjectClass);
  switch (const auto id = static_cast<TypeId>(kind)) {
    case TypeId::Decimal: {
      const int precision = small();
      return Decimal(precision, small());
    }
    case TypeId::Datetime: {
      std::string zone = name();
      return Datetime(unit(), std::move(zone));
    }
    case TypeId::Duration: return Duration(unit());
    case TypeId::Categorical: {
      const std::array names{name(), name()};
      return Categorical(Categories::named(names[0], names[1], static_cast<TypeId>(small())));
    }
    case TypeId::Enum: {
      std::vector<std::string> labels(read_count());
      for (std::string& label : labels) label = name();
      return Enum(labels);
    }
    case TypeId::List: return List(read_type(depth + 1));
    case TypeId::Array: {
      const size_t size = read_number_below(kMaxColumnRows);
      return Array(read_type(depth + 1), size);
    }
    case TypeId::Map: {
      DataType key = read_type(depth + 1);
      return Map(std::move(key), read_type(depth + 1));
    }
    case TypeId::Struct: {
      std::vector<Field> fields;
      for (size_t left = read_count(); left > 0; --left)
        fields.push_back({name(), read_type(depth + 1)});
      return Struct(std::move(fields));
    }
    default: return DataType(id);
  }
}

}  // namespace frazil

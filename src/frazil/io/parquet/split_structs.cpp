#include "frazil/io/parquet/split_structs.h"

#include <algorithm>

#include "frazil/column/gather.h"

namespace frazil::parquet_io {
namespace {

// The struct's head brings its first field.
void add_later_fields(const FileLayout& layout, const StoredField& field,
                      std::vector<size_t>& parts) {
  if (!field.head) return;
  add_later_fields(layout, layout.fields[field.children[0]], parts);
  for (const size_t child : std::span(field.children).subspan(1)) {
    add_split_fields(layout, child, parts);
  }
}

class StructJoiner final : public MorselReader {
 public:
  StructJoiner(const FileLayout& layout, std::vector<size_t> structs,
               std::unique_ptr<MorselReader> parts)
      : layout_(layout), structs_(std::move(structs)), parts_(std::move(parts)) {}

  size_t advance(size_t max_rows) override { return parts_->advance(max_rows); }

  Column read(size_t field, const Indices* rows) override {
    return std::ranges::count(structs_, field) > 0 ? read_parts(field, rows)
                                                   : parts_->read(field, rows);
  }

 private:
  Column read_parts(size_t position, const Indices* rows) {
    const StoredField& field = layout_.fields[position];
    return join(field, parts_->read(field.head.value_or(position), rows), rows);
  }

  Column join(const StoredField& field, const Column& head, const Indices* rows) {
    if (!field.head) return head;
    const Column flat = flatten(head);
    std::vector<Column> children{join(layout_.fields[field.children[0]], flat.fields()[0], rows)};
    for (const size_t child : std::span(field.children).subspan(1)) {
      children.push_back(read_parts(child, rows));
    }
    return Column::of_structs(field.type, flat.size(), std::move(children), flat.validity());
  }

  const FileLayout& layout_;
  std::vector<size_t> structs_;
  std::unique_ptr<MorselReader> parts_;
};

}  // namespace

void add_split_fields(const FileLayout& layout, size_t field, std::vector<size_t>& parts) {
  parts.push_back(layout.fields[field].head.value_or(field));
  add_later_fields(layout, layout.fields[field], parts);
}

std::unique_ptr<MorselReader> joining_structs(const FileLayout& layout, std::vector<size_t> structs,
                                              std::unique_ptr<MorselReader> parts) {
  return std::make_unique<StructJoiner>(layout, std::move(structs), std::move(parts));
}

}  // namespace frazil::parquet_io

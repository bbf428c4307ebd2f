#include "frazil/io/parquet/nested_reader.h"

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/io/parquet/leaf_reader.h"
#include "frazil/io/parquet/level_bits.h"

namespace frazil::parquet_io {
namespace {

// The lists above a field. It has a row at each level that starts an element of the innermost.
struct ListsAbove {
  uint8_t repetition = 0;
  uint8_t definition = 0;
};

void require_agreement(bool agrees) {
  if (!agrees) fail<ComputeError>("its levels disagree on how many values it has");
}

// A null array is stored without elements, but has them in memory.
Column lists_as_arrays(const DataType& type, const Vector<int64_t>& offsets, const Column& elements,
                       const Bitmap& validity) {
  const size_t rows = offsets.size() - 1;
  const size_t size = type.array_size();
  for (size_t row = 0; row < rows; ++row) {
    const auto found = static_cast<size_t>(offsets[row + 1] - offsets[row]);
    if (found != size && (!validity || validity[row])) {
      fail<ComputeError>("an array of size {} has {} elements", size, found);
    }
  }
  if (!validity || size == 0) {
    return Column::of_arrays(type, rows, elements.slice(offsets[0], rows * size), validity);
  }
  Vector<uint32_t> picked(rows * size);
  BitmapBuilder present;
  for (size_t row = 0; row < rows; ++row) {
    present.append_repeated(validity[row], size);
    for (size_t i = 0; i < size; ++i) picked[row * size + i] = validity[row] ? offsets[row] + i : 0;
  }
  return Column::of_arrays(type, rows, gather(elements, std::move(picked), present.finish()),
                           validity);
}

// Builds a column from one window's leaves. A list or struct goes by the levels of its first leaf.
class Assembler {
 public:
  Assembler(const FileLayout& layout, size_t first_leaf, std::span<const LeafRows> leaves)
      : layout_(layout), first_leaf_(first_leaf), leaves_(leaves) {}

  Column build(const StoredField& field, ListsAbove above) const {
    return build(field, above, slots_of(leaf_of(field), above));
  }

 private:
  const LeafRows& leaf_of(const StoredField& field) const {
    return leaves_[field.first_leaf - first_leaf_];
  }

  Bitmap slots_of(const LeafRows& leaf, ListsAbove above) const {
    const FlatColumn& column = layout_.leaves[first_leaf_ + (&leaf - leaves_.data())].column;
    return intersect(
        above.definition > 0 ? levels_from(leaf.definitions, above.definition) : Bitmap(),
        above.repetition < column.max_repetition ? levels_up_to(leaf.repetitions, above.repetition)
                                                 : Bitmap(),
        leaf.level_count);
  }

  Column build(const StoredField& field, ListsAbove above, const Bitmap& slots) const {
    const LeafRows& leaf = leaf_of(field);
    const size_t levels = leaf.level_count;
    const size_t rows = slots ? slots.count_set(levels) : levels;
    const DataType& type = field.decoded_type;
    if (type.is_null() || rows == 0) return Column::nulls(type, rows);
    if (field.children.empty() && leaf.values.size() == rows) return leaf.values;
    const Bitmap validity =
        field.definition > above.definition
            ? validity_at(levels_from(leaf.definitions, field.definition), slots, levels)
            : Bitmap();
    if (field.children.empty()) {
      require_agreement(validity && validity.count_set(rows) == leaf.values.size());
      return spread(leaf.values, rows, validity);
    }
    const StoredField& first_child = layout_.fields[field.children[0]];
    if (type.id() == TypeId::Struct) {
      std::vector<Column> fields;
      for (const size_t child : field.children) {
        fields.push_back(fields.empty() ? build(first_child, above, slots)
                                        : build(layout_.fields[child], above));
        require_agreement(fields.back().size() == rows);
      }
      return Column::of_structs(type, rows, std::move(fields), validity);
    }
    const ListsAbove within{static_cast<uint8_t>(above.repetition + 1),
                            static_cast<uint8_t>(field.definition + 1)};
    const Bitmap element_slots = slots_of(leaf, within);
    Vector<int64_t> offsets = offsets_at(element_slots, slots, levels);
    const Column elements = flatten(build(first_child, within, element_slots));
    if (type.id() == TypeId::Array) return lists_as_arrays(type, offsets, elements, validity);
    return Column::of_lists(type, offsets.release(), elements, validity);
  }

  const FileLayout& layout_;
  size_t first_leaf_;
  std::span<const LeafRows> leaves_;
};

class NestedColumnReader final : public ColumnReader {
 public:
  NestedColumnReader(const FileLayout& layout, const StoredField& field,
                     std::span<Chunk* const> chunks)
      : layout_(layout), field_(field) {
    leaves_.reserve(chunks.size());
    for (Chunk* const chunk : chunks) leaves_.emplace_back(*chunk);
  }

  size_t fit(RowRange window, std::span<const size_t> leaf_bytes) override {
    for (size_t i = 0; i < leaves_.size(); ++i) {
      if (leaf_bytes[i] != SIZE_MAX) window.end = leaves_[i].fit(window, leaf_bytes[i]);
    }
    return window.end;
  }

  Column read(RowRange window, const Indices* rows) override {
    const uint32_t skipped = rows != nullptr ? (*rows)[0] : 0;
    if (rows != nullptr) window = {window.first + skipped, window.first + rows->end()[-1] + 1};
    std::vector<LeafRows> leaves;
    leaves.reserve(leaves_.size());
    for (LeafReader& leaf : leaves_) leaves.push_back(leaf.read(window));
    const Column all = Assembler(layout_, field_.first_leaf, leaves).build(field_, {});
    require_agreement(all.size() == window.end - window.first);
    if (rows == nullptr || rows->size() == all.size()) return all;
    Vector<uint32_t> picked(rows->size());
    for (size_t i = 0; i < picked.size(); ++i) picked[i] = (*rows)[i] - skipped;
    return take(all, std::move(picked));
  }

  void hand_over() override {
    for (LeafReader& leaf : leaves_) leaf.hand_over();
  }

 private:
  const FileLayout& layout_;
  const StoredField& field_;
  std::vector<LeafReader> leaves_;
};

}  // namespace

std::unique_ptr<ColumnReader> nested_column_reader(const FileLayout& layout,
                                                   const StoredField& field,
                                                   std::span<Chunk* const> chunks) {
  return std::make_unique<NestedColumnReader>(layout, field, chunks);
}

}  // namespace frazil::parquet_io

#include "frazil/arrow/plugin_column.h"

#include "frazil/arrow/arrow_export.h"

namespace frazil {

OutgoingColumn::OutgoingColumn(const std::string& name, const Column& values) {
  export_field({name, values.type()}, &parts_->field);
  export_column(values, &parts_->chunk);
}

PluginColumn OutgoingColumn::hand_over() && {
  Parts* parts = parts_.release();
  parts->handed_chunk = parts->chunk;
  parts->chunk.release = nullptr;
  const auto release = [](PluginColumn* self) {
    delete static_cast<Parts*>(self->private_data);
    self->release = nullptr;
  };
  return {&parts->field, &parts->chunks, 1, release, parts};
}

NamedPieces import_plugin_column(PluginColumn column) {
  const std::unique_ptr<PluginColumn, void (*)(PluginColumn*)> owned(&column, column.release);
  std::vector<Released<ArrowArray>> chunks;
  chunks.reserve(column.chunk_count);
  for (const ArrowArray* chunk : std::span(column.chunks, column.chunk_count)) {
    ArrowArray copy = *chunk;
    chunks.emplace_back(&copy);
  }
  Field field = import_field(*column.field);
  std::vector<Column> pieces;
  pieces.reserve(chunks.size());
  for (ArrowArray& chunk : chunks) pieces.push_back(import_column(*column.field, &chunk));
  return {std::move(field.name), PiecedColumn(field.type, std::move(pieces))};
}

}  // namespace frazil

#include "frazil/io/lake/mapped_file.h"

#include "frazil/base/check.h"

namespace frazil::lake {
namespace {

constexpr size_t kRecentMappings = 16;

class MappedFile final : public FileDataset {
 public:
  MappedFile(std::shared_ptr<const LakeSchema> schema, std::shared_ptr<const FieldMapping> mapping,
             const ParquetFile& file, PartitionRow partition)
      : schema_(std::move(schema)),
        mapping_(std::move(mapping)),
        path_(file.path),
        file_(file.dataset),
        partition_(std::move(partition)) {}

  const Schema& schema() const override { return schema_->columns(); }
  size_t morsel_count() const override { return file_->morsel_count(); }
  std::optional<size_t> morsel_rows(size_t morsel) const override {
    return file_->morsel_rows(morsel);
  }
  size_t estimated_rows() const override { return file_->estimated_rows(); }

  std::optional<MorselBounds> bounds(size_t column) const override {
    if (const auto stored = mapping_->stored(column)) {
      const std::optional<MorselBounds> known = file_->bounds(*stored);
      return known ? mapping_->convert(column, *known) : std::nullopt;
    }
    const Column values = Column::constant(constant_for(column), morsel_count());
    return MorselBounds{values, values, Column::nulls(UInt64, morsel_count())};
  }

  std::optional<GroupIndexes> indexes_of(size_t morsel) const override {
    std::optional<GroupIndexes> indexes = file_->indexes_of(morsel);
    if (!indexes) return std::nullopt;
    return renumbered(std::move(*indexes), [this](size_t column) {
      return mapping_->is_unchanged(column) ? mapping_->stored(column) : std::nullopt;
    });
  }

  size_t held_bytes(std::span<const size_t> columns) const override {
    return file_->held_bytes(stored_among(columns));
  }
  bool is_remote() const override { return file_->is_remote(); }
  FileRanges ranges_of(size_t morsel, std::span<const size_t> columns,
                       const ReadRequest& request) const override {
    return file_->ranges_of(morsel, stored_among(columns), request);
  }

  std::unique_ptr<MorselReader> open_within(size_t morsel, std::span<const size_t> columns,
                                            const ReadRequest& request) const override {
    return std::make_unique<Reader>(*this,
                                    file_->open_within(morsel, stored_among(columns), request));
  }

  // A field's default holds only where its struct is not null, so the struct must be read.
  bool stores_fields_apart() const override {
    return !schema_->has_nested_defaults() && mapping_->keeps_structs();
  }

  std::optional<Part> find_field(const FieldPath& path) const override {
    const std::vector<LakeField>& fields = schema_->fields();
    size_t position = path.column;
    for (const std::string& name : path.names) {
      const std::span<const Field> named = fields[position].type.fields();
      position =
          fields[position].parts.at(std::ranges::find(named, name, &Field::name) - named.begin());
    }
    return Part{position, fields[position].type};
  }

 private:
  class Reader final : public MorselReader {
   public:
    Reader(const MappedFile& file, std::unique_ptr<MorselReader> stored)
        : file_(file), stored_(std::move(stored)) {}

    size_t advance(size_t max_rows) override { return rows_ = stored_->advance(max_rows); }

    Column read(size_t column, const Indices* rows) override {
      const std::optional<size_t> position = file_.mapping_->stored(column);
      if (!position)
        return Column::constant(file_.constant_for(column), rows != nullptr ? rows->size() : rows_);
      const Column values = stored_->read(*position, rows);
      try {
        return file_.mapping_->convert(column, values);
      } catch (const SchemaError& error) {
        fail<SchemaError>("cannot read '{}': {}", file_.path_, error.what());
      } catch (const InvalidOperationError& error) {
        fail<ComputeError>("cannot read '{}' as the table's types: {}", file_.path_, error.what());
      }
    }

   private:
    const MappedFile& file_;
    std::unique_ptr<MorselReader> stored_;
    size_t rows_ = 0;
  };

  const Column& constant_for(size_t column) const {
    const LakeField& field = schema_->fields()[column];
    const auto found = field.id ? partition_.find(*field.id) : partition_.end();
    return found != partition_.end() ? found->second : field.initial_default;
  }

  std::vector<size_t> stored_among(std::span<const size_t> columns) const {
    std::vector<size_t> stored;
    for (const size_t column : columns) {
      if (const auto position = mapping_->stored(column)) stored.push_back(*position);
    }
    return stored;
  }

  std::shared_ptr<const LakeSchema> schema_;
  std::shared_ptr<const FieldMapping> mapping_;
  std::string path_;
  std::shared_ptr<const FileDataset> file_;
  PartitionRow partition_;
};

}  // namespace

std::shared_ptr<const FileDataset> FileMapper::mapped(const ParquetFile& file,
                                                      PartitionRow partition) const {
  return std::make_shared<MappedFile>(schema_, mapping_of(file), file, std::move(partition));
}

std::shared_ptr<const FieldMapping> FileMapper::mapping_of(const ParquetFile& file) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [layout, mapping] : recent_) {
    if (layout == file.layout) return mapping;
  }
  if (recent_.size() == kRecentMappings) recent_.pop_front();
  try {
    return recent_.emplace_back(file.layout, std::make_shared<FieldMapping>(*schema_, *file.layout))
        .second;
  } catch (const MemoryLimitError&) {
    throw;
  } catch (const ComputeError& error) {
    fail<ComputeError>("cannot read '{}': {}", file.path, error.what());
  }
}

}  // namespace frazil::lake

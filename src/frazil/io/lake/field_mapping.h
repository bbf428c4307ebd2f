// Finds a table's fields in a Parquet file's layout, and converts what is read there to the
// table's present types. Immutable, so files with the same layout share one.
#pragma once

#include "frazil/io/lake/lake_schema.h"
#include "frazil/io/parquet/file_layout.h"
#include "frazil/plan/source.h"

namespace frazil::lake {

// Fields are named by their positions in the schema, which must outlive this.
class FieldMapping {
 public:
  // Throws ComputeError if nothing tells which of the file's columns is which.
  FieldMapping(const LakeSchema& schema, const parquet_io::FileLayout& layout);

  // Its position among the layout's fields, or none if the file lacks it.
  std::optional<size_t> stored(size_t field) const { return matches_[field].stored; }
  bool is_unchanged(size_t field) const { return matches_[field].is_unchanged; }
  // Whether every struct of the table that the file has is a plain struct there too.
  bool keeps_structs() const { return keeps_structs_; }

  // Throws SchemaError if the table's type cannot have come from the file's.
  Column convert(size_t field, const Column& values) const;
  std::optional<MorselBounds> convert(size_t field, const MorselBounds& bounds) const;

 private:
  struct Match {
    std::optional<size_t> stored;
    size_t place = 0;  // Within the stored struct.
    bool is_unchanged = false;
  };

  void match_fields(const parquet_io::FileLayout& layout, std::span<const size_t> wanted,
                    std::span<const size_t> stored, std::span<const Field> named);
  void match(const parquet_io::FileLayout& layout, size_t field, size_t stored, size_t place,
             bool is_map_entry = false);
  Column convert_nested(size_t field, const DataType& type, const Column& flat) const;

  const LakeSchema& schema_;
  std::vector<Match> matches_;
  bool keeps_structs_ = true;
};

}  // namespace frazil::lake

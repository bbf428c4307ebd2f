#include "frazil/io/lake/position_deletes.h"

#include <array>

#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/io/lake/mapped_file.h"

namespace frazil::lake {
namespace {

constexpr size_t kPathColumn = 0;
constexpr size_t kPositionColumn = 1;
constexpr size_t kPositionsInWindow = 8192;

std::shared_ptr<const LakeSchema> position_schema() {
  // The specification reserves these ids.
  const std::vector<FieldIdentity> identities{{2147483546, {"file_path"}, {}, {}},
                                              {2147483545, {"pos"}, {}, {}}};
  return std::make_shared<LakeSchema>(Schema{{"file_path", String}, {"pos", Int64}}, identities,
                                      /*ignores_case=*/false);
}

Column read_required(MorselReader& reader, size_t column) {
  Column values = flatten(reader.read(column, nullptr));
  if (values.null_count() > 0) fail<ComputeError>("a row lacks its 'file_path' or its 'pos'");
  return values;
}

}  // namespace

PositionDeletes::Spans PositionDeletes::find_spans(const FileDataset& rows) {
  Spans spans;
  for (size_t morsel = 0; morsel < rows.morsel_count(); ++morsel) {
    const auto reader = rows.open(morsel, std::array{kPathColumn});
    std::string path;
    Span* span = nullptr;
    size_t start = 0;
    while (const size_t count = reader->advance(kPositionsInWindow)) {
      check_stop();
      const Column paths = read_required(*reader, kPathColumn);
      for (size_t row = 0; row < count; ++row) {
        if (span == nullptr || paths.string_at(row) != path) {
          path = paths.string_at(row);
          std::vector<Span>& known = spans[path];
          if (known.empty() || known.back().morsel != morsel)
            known.push_back({morsel, start + row, 0});
          span = &known.back();
        }
        span->end_row = start + row + 1;
      }
      start += count;
    }
  }
  return spans;
}

void PositionDeletes::apply(const LakeStorage& storage, const ScanFile& file,
                            const std::string& data_path, RowMask& mask) const {
  {
    const std::scoped_lock lock(mutex_);
    if (!rows_) {
      auto rows = FileMapper(position_schema()).mapped(storage.open_parquet(file));
      spans_ = find_spans(*rows);
      rows_ = std::move(rows);
    }
  }
  const auto found = spans_.find(data_path);
  if (found == spans_.end()) return;
  for (const Span& span : found->second) {
    ReadRequest request = scan_budget(0).each;
    request.first_row = span.first_row;
    request.end_row = span.end_row;
    const auto reader =
        rows_->open_within(span.morsel, std::array{kPathColumn, kPositionColumn}, request);
    while (const size_t count = reader->advance(kPositionsInWindow)) {
      check_stop();
      const Column paths = read_required(*reader, kPathColumn);
      const Column positions = read_required(*reader, kPositionColumn);
      // The specification wants the rows sorted, but nothing is lost if they are not.
      for (size_t row = 0; row < count; ++row) {
        if (paths.string_at(row) == data_path) mask.remove(positions.values<uint64_t>()[row]);
      }
    }
  }
}

}  // namespace frazil::lake

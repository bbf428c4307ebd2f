#include "frazil/io/file_kinds.h"

#include <algorithm>
#include <array>

#include "frazil/fs/input_file.h"

namespace frazil {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  std::string_view description;
  size_t offset = 0;
  std::string_view further_on = {};
};

// The first that matches counts. None can start a table of text.
constexpr auto kSignatures = std::to_array<Signature>({
    {"PK\3\4", "an Excel workbook (xlsx, a zip archive); use read_excel", 0, "xl/"},
    {"PK\3\4", "an OpenDocument spreadsheet (ods, a zip archive); use read_ods", 0,
     "opendocument.spreadsheet"},
    {"PK\3\4", "a zip archive; unpack it first"},
    {"PK\5\6", "an empty zip archive"},
    {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1",
     "an old Excel workbook (xls) or another Office file; use read_excel"},
    {"PAR1\x15", "a Parquet file; use read_parquet"},
    {"ARROW1\0\0"sv, "an Arrow IPC file; use read_ipc"},
    {"\xFF\xFF\xFF\xFF", "an Arrow IPC stream; use read_ipc_stream"},
    {"Obj\1", "an Avro file; use read_avro"},
    {"SQLite format 3\0"sv, "an SQLite database; use read_database"},
    {"%PDF-", "a PDF document, which frazil does not read"},
    {"\x80\x04\x95", "a Python pickle, which frazil does not read"},
    {"\x80\x05\x95", "a Python pickle, which frazil does not read"},
    {"1AY&SY", "compressed with bzip2; decompress it first", 4, "BZh"},
    {"\xFD\x37zXZ\0"sv, "compressed with xz; decompress it first"},
    {"\x04\x22\x4D\x18", "compressed with LZ4; decompress it first"},
    {"\x1F\x8B\x08", "compressed with gzip; decompress it first"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd; decompress it first"},
    {"7z\xBC\xAF\x27\x1C", "a 7z archive; unpack it first"},
    {"Rar!\x1A\x07", "a RAR archive; unpack it first"},
    {"ustar\0"sv, "a tar archive; unpack it first", 257},
    {"ustar  \0"sv, "a tar archive; unpack it first", 257},
});

}  // namespace

std::string describe_file_kind(std::string_view start) {
  const auto* found = std::ranges::find_if(kSignatures, [&](const Signature& signature) {
    return start.substr(std::min(signature.offset, start.size())).starts_with(signature.bytes) &&
           start.find(signature.further_on) != std::string_view::npos;
  });
  return found == kSignatures.end() ? "" : std::string(found->description);
}

std::string describe_file_kind(const InputFile& file) {
  constexpr size_t kTellingBytes = 32 << 10;
  const Buffer start = file.read(0, std::min(file.size(), kTellingBytes));
  return describe_file_kind({start.as<char>(), start.size()});
}

}  // namespace frazil

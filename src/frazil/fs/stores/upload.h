// Writes an object in parts, which are sent while the query goes on. One that fits a part is sent
// in one request. An upload that is dropped before it is published is aborted.
#pragma once

#include "frazil/fs/stores/bucket.h"

namespace frazil {

inline constexpr size_t kMostUploadParts = 10'000;

// The size of a part, by its number from 1. The later ones grow, so that all together hold the
// largest object that stores allow.
size_t upload_part_bytes(size_t number);

std::unique_ptr<OutputFile> start_upload(std::shared_ptr<const Bucket> bucket, std::string url,
                                         std::string key);

}  // namespace frazil

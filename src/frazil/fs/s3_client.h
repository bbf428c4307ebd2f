// Makes Arrow's S3 file system, whose large library is loaded on first use.
#pragma once

#include <memory>
#include <string>

#include "frazil/fs/s3_settings.h"

namespace arrow::fs {
class FileSystem;
}

namespace frazil {

std::shared_ptr<arrow::fs::FileSystem> connect_to_s3(const std::string& bucket,
                                                     const S3Settings& settings);

}  // namespace frazil

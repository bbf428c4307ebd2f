#include "frazil/fs/http/curl_library.h"

#include <dlfcn.h>

#include "frazil/base/error.h"

namespace frazil::http {
namespace {

CurlLibrary load_curl() {
  void* const handle = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  CurlLibrary library;
  bool is_whole = handle != nullptr;
#define FRAZIL_FIND(name)                                                                  \
  if (is_whole) {                                                                          \
    library.name = reinterpret_cast<decltype(library.name)>(dlsym(handle, "curl_" #name)); \
    is_whole = library.name != nullptr;                                                    \
  }
  FRAZIL_CURL_FUNCTIONS(FRAZIL_FIND)
#undef FRAZIL_FIND
  if (!is_whole || library.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
    throw IoError("URLs need libcurl 7.68 or later; on Debian or Ubuntu, install libcurl4");
  }
  return library;
}

}  // namespace

const CurlLibrary& curl() {
  static const CurlLibrary library = load_curl();
  return library;
}

}  // namespace frazil::http

// libcurl, which is loaded on first use. Linking to it would load some thirty libraries, and add
// about 6 ms, to every program that never reads a URL.
#pragma once

#include <curl/curl.h>

namespace frazil::http {

// clang-format off
#define FRAZIL_CURL_FUNCTIONS(EACH)                                                         \
  EACH(global_init) EACH(easy_init) EACH(easy_cleanup) EACH(easy_setopt) EACH(easy_getinfo) \
  EACH(easy_strerror) EACH(slist_append) EACH(slist_free_all) EACH(multi_init)              \
  EACH(multi_setopt) EACH(multi_add_handle) EACH(multi_remove_handle) EACH(multi_perform)   \
  EACH(multi_info_read) EACH(multi_poll) EACH(multi_wakeup)
// clang-format on

struct CurlLibrary {
#define FRAZIL_DECLARE(name) decltype(&curl_##name) name = nullptr;
  FRAZIL_CURL_FUNCTIONS(FRAZIL_DECLARE)
#undef FRAZIL_DECLARE
};

// Throws IoError if it is missing.
const CurlLibrary& curl();

}  // namespace frazil::http

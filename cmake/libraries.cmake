# Finds the small libraries. Where one is missing and the system has apt, Debian's package is unpacked
# into the build folder, which needs no root.

set(debian_folder ${PROJECT_BINARY_DIR}/debian)
option(FRAZIL_FETCH "Fetch the libraries that are not installed" ON)
option(FRAZIL_BUNDLE_CURL "Install libcurl beside frazil, if it is not the system's" ON)
find_program(FRAZIL_APT apt-get)

# Unpacks a -dev package, the libraries that it points to, and whatever else is not installed.
function(frazil_unpack_debian package)
  set(apt_options -o Debug::NoLocking=1 -o Dir::Cache::pkgcache=${debian_folder}/index.bin)
  file(MAKE_DIRECTORY ${debian_folder}/packages)
  foreach(attempt system_lists own_lists)
    if(attempt STREQUAL own_lists)
      # The system's lists of packages are missing or stale, and only root may renew them.
      file(MAKE_DIRECTORY ${debian_folder}/lists/partial ${debian_folder}/cache/archives/partial)
      list(APPEND apt_options
        -o Dir::State::Lists=${debian_folder}/lists -o Dir::Cache=${debian_folder}/cache)
      execute_process(COMMAND apt-get ${apt_options} update OUTPUT_QUIET ERROR_QUIET)
    endif()
    execute_process(COMMAND apt-cache ${apt_options} depends --important ${package}
      OUTPUT_VARIABLE direct ERROR_QUIET)
    execute_process(
      COMMAND apt-get ${apt_options} install --simulate --no-install-recommends ${package}
      OUTPUT_VARIABLE missing ERROR_QUIET)
    string(REGEX MATCHALL "(Depends:|Inst) lib[^ \n]+" packages "${direct}${missing}")
    list(TRANSFORM packages REPLACE "^.* " "")
    execute_process(COMMAND apt-get ${apt_options} download ${package} ${packages}
      WORKING_DIRECTORY ${debian_folder}/packages RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(NOT failed)
      break()
    endif()
  endforeach()
  file(GLOB archives ${debian_folder}/packages/*.deb)
  foreach(archive IN LISTS archives)
    execute_process(COMMAND dpkg -x ${archive} ${debian_folder})
    file(REMOVE ${archive})
  endforeach()
endfunction()

# Defines the target frazil_<name> for lib<name>, which its makers call `title` and Debian `package`.
# With HEADERS_ONLY, there is nothing to link to.
function(frazil_find_library name title header package)
  set(found FRAZIL_${name}_LIBRARY)
  if(ARGN STREQUAL HEADERS_ONLY)
    set(found FRAZIL_${name}_INCLUDE)
  endif()
  find_path(FRAZIL_${name}_INCLUDE ${header})
  find_library(FRAZIL_${name}_LIBRARY ${name})
  if((NOT FRAZIL_${name}_INCLUDE OR NOT ${found}) AND FRAZIL_FETCH AND FRAZIL_APT)
    message(NOTICE "${title} is not installed, so Debian's ${package} is fetched into the build folder")
    frazil_unpack_debian(${package})
    find_path(FRAZIL_${name}_INCLUDE ${header} PATHS ${debian_folder}/usr/include
      PATH_SUFFIXES ${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH)
    find_library(FRAZIL_${name}_LIBRARY ${name}
      PATHS ${debian_folder}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH)
  endif()
  if(NOT FRAZIL_${name}_INCLUDE OR NOT ${found})
    set(missing_libraries "${missing_libraries}\n  ${title}: <${header}>, in Debian's ${package}"
      PARENT_SCOPE)
    return()
  endif()
  add_library(frazil_${name} INTERFACE IMPORTED)
  target_include_directories(frazil_${name} INTERFACE ${FRAZIL_${name}_INCLUDE})
  if(NOT ARGN STREQUAL HEADERS_ONLY)
    target_link_libraries(frazil_${name} INTERFACE ${FRAZIL_${name}_LIBRARY})
  endif()
endfunction()

set(missing_libraries "")
frazil_find_library(absl_time_zone Abseil absl/time/time.h libabsl-dev)
frazil_find_library(cli11 CLI11 CLI/CLI.hpp libcli11-dev HEADERS_ONLY)
frazil_find_library(curl libcurl curl/curl.h libcurl4-openssl-dev)
frazil_find_library(edit libedit histedit.h libedit-dev)
frazil_find_library(expat Expat expat.h libexpat1-dev)
frazil_find_library(fmt fmt fmt/core.h libfmt-dev)
frazil_find_library(hwy Highway hwy/highway.h libhwy-dev HEADERS_ONLY)
frazil_find_library(lzma "liblzma, of XZ Utils" lzma.h liblzma-dev)
frazil_find_library(md libmd sha2.h libmd-dev)
frazil_find_library(minizip "minizip, of zlib" minizip/unzip.h libminizip-dev)
frazil_find_library(re2 RE2 re2/re2.h libre2-dev)
frazil_find_library(utf8proc utf8proc utf8proc.h libutf8proc-dev)
if(FRAZIL_TESTS)
  frazil_find_library(gtest GoogleTest gtest/gtest.h libgtest-dev)
endif()
if(missing_libraries)
  message(FATAL_ERROR "frazil needs these libraries, with their headers. Install them, or name "
    "the folder that they are in with CMAKE_PREFIX_PATH.${missing_libraries}")
endif()

# libcurl is not linked to, but loaded on first use. One that is not the system's is found through
# the RPATH, and is installed beside frazil.
cmake_path(GET FRAZIL_curl_LIBRARY PARENT_PATH curl_folder)
if(FRAZIL_BUNDLE_CURL AND NOT curl_folder MATCHES "^/(usr/)?lib")
  list(APPEND CMAKE_BUILD_RPATH ${curl_folder})
  set(own_curl ${curl_folder}/libcurl.so.4)
endif()

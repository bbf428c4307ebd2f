# Finds the small libraries. Where one is missing, Debian's package is unpacked into the build
# folder, which needs no root.

set(debian_folder ${PROJECT_BINARY_DIR}/debian)
option(FRAZIL_SYSTEM_LIBRARIES "Use the installed libraries, and fetch only missing ones" ON)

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

# Defines the target frazil_<name> for lib<name>, whose Debian package is `package`. With
# HEADERS_ONLY, there is nothing to link to.
function(frazil_find_library name header package)
  set(found FRAZIL_${name}_LIBRARY)
  if(ARGN STREQUAL HEADERS_ONLY)
    set(found FRAZIL_${name}_INCLUDE)
  endif()
  if(FRAZIL_SYSTEM_LIBRARIES)
    find_path(FRAZIL_${name}_INCLUDE ${header})
    find_library(FRAZIL_${name}_LIBRARY ${name})
  endif()
  if(NOT FRAZIL_${name}_INCLUDE OR NOT ${found})
    message(STATUS "Unpacking Debian's ${package} into the build folder")
    frazil_unpack_debian(${package})
    find_path(FRAZIL_${name}_INCLUDE ${header} PATHS ${debian_folder}/usr/include
      PATH_SUFFIXES ${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH)
    find_library(FRAZIL_${name}_LIBRARY ${name}
      PATHS ${debian_folder}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH)
  endif()
  if(NOT FRAZIL_${name}_INCLUDE OR NOT ${found})
    message(FATAL_ERROR "frazil needs the library ${name}. On Debian or Ubuntu, run:\n"
      "  sudo apt-get install libabsl-dev libcli11-dev libcurl4-openssl-dev libedit-dev "
      "libexpat1-dev libfmt-dev libhwy-dev liblzma-dev libmd-dev libminizip-dev libre2-dev "
      "libutf8proc-dev")
  endif()
  add_library(frazil_${name} INTERFACE IMPORTED)
  target_include_directories(frazil_${name} INTERFACE ${FRAZIL_${name}_INCLUDE})
  if(NOT ARGN STREQUAL HEADERS_ONLY)
    target_link_libraries(frazil_${name} INTERFACE ${FRAZIL_${name}_LIBRARY})
  endif()
endfunction()

frazil_find_library(absl_time_zone absl/time/time.h libabsl-dev)
frazil_find_library(expat expat.h libexpat1-dev)
frazil_find_library(fmt fmt/core.h libfmt-dev)
frazil_find_library(hwy hwy/highway.h libhwy-dev HEADERS_ONLY)
frazil_find_library(lzma lzma.h liblzma-dev)
frazil_find_library(md sha2.h libmd-dev)
frazil_find_library(minizip minizip/unzip.h libminizip-dev)
frazil_find_library(re2 re2/re2.h libre2-dev)
frazil_find_library(utf8proc utf8proc.h libutf8proc-dev)

# libcurl is not linked to, but loaded on first use. One that is not the system's is found through
# the RPATH, and is installed beside frazil.
frazil_find_library(curl curl/curl.h libcurl4-openssl-dev)
cmake_path(GET FRAZIL_curl_LIBRARY PARENT_PATH curl_folder)
if(NOT curl_folder MATCHES "^/(usr/)?lib")
  list(APPEND CMAKE_BUILD_RPATH ${curl_folder})
  set(own_curl ${curl_folder}/libcurl.so.4)
endif()

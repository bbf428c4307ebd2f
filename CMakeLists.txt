cmake_minimum_required(VERSION 3.25)
project(frazil VERSION 0.2.0 LANGUAGES CXX)

option(FRAZIL_PYTHON "Build the Python module" OFF)
option(FRAZIL_TESTS "Build the C++ tests and examples" OFF)
option(FRAZIL_FUZZ "Build the fuzzer, which needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/libraries.cmake)
include(cmake/wheels.cmake)
include(cmake/arrow.cmake)

# One shared library: function families register themselves when it loads. It exports only what is
# marked FRAZIL_EXPORT, so tests of internals link to its objects instead.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/frazil/*.cpp)
# These few see libcurl's headers, so they are compiled apart.
list(FILTER sources EXCLUDE REGEX "/fs/http/(attempt|curl_library|io_pool).cpp$")
set(curl_sources src/frazil/fs/http/attempt.cpp src/frazil/fs/http/curl_library.cpp
  src/frazil/fs/http/io_pool.cpp)
if(NOT FRAZIL_curl_INCLUDE IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  set_source_files_properties(${curl_sources} PROPERTIES
    COMPILE_OPTIONS "-isystem;${FRAZIL_curl_INCLUDE}")
endif()
frazil_unite(sources)
add_library(frazil_objects OBJECT ${sources} ${curl_sources})
set_target_properties(frazil_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_include_directories(frazil_objects PUBLIC src)
target_link_libraries(frazil_objects PRIVATE frazil_arrow frazil_expat frazil_fmt frazil_hwy
  frazil_lzma frazil_md frazil_minizip frazil_re2 frazil_absl_time_zone frazil_utf8proc pthread
  ${CMAKE_DL_LIBS})

add_library(frazil SHARED)
add_library(frazil::frazil ALIAS frazil)
target_compile_features(frazil PUBLIC cxx_std_20)
target_include_directories(frazil INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(frazil PRIVATE frazil_objects)
target_link_options(frazil PRIVATE -Wl,-Bsymbolic-functions)
# Each minor version may change the binary interface.
set(binary_version ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(frazil PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${binary_version})

include(cmake/programs.cmake)
include(cmake/install.cmake)

if(FRAZIL_PYTHON)
  include(cmake/python_module.cmake)
endif()
if(FRAZIL_TESTS)
  include(cmake/tests.cmake)
endif()
if(FRAZIL_FUZZ)
  add_executable(frazil_fuzz tests/fuzz/targets.cpp)
  target_compile_definitions(frazil_objects PUBLIC _GLIBCXX_ASSERTIONS)
  target_link_libraries(frazil_fuzz PRIVATE frazil_objects frazil_fmt)
  target_link_options(frazil_fuzz PRIVATE -fsanitize=fuzzer -Wl,--allow-shlib-undefined)
endif()

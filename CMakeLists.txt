cmake_minimum_required(VERSION 3.25)
project(frazil VERSION 0.1.0 LANGUAGES CXX)

option(FRAZIL_PYTHON "Build the Python module" OFF)
option(FRAZIL_TESTS "Build the C++ tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition
  -fvisibility-inlines-hidden -ftree-vectorize -fvect-cost-model=dynamic -ffp-contract=off
  -fno-math-errno -fno-trapping-math)
find_program(FRAZIL_MOLD mold)
if(FRAZIL_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()

include(cmake/arrow.cmake)

# One shared library: function families register themselves when it loads.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/frazil/*.cpp)
add_library(frazil SHARED ${sources})
target_include_directories(frazil PUBLIC src)
target_link_libraries(frazil PRIVATE frazil_arrow fmt re2 cctz utf8proc pthread)
target_link_options(frazil PRIVATE -Wl,-Bsymbolic-functions)

if(FRAZIL_PYTHON)
  include(cmake/python_module.cmake)
endif()

file(GLOB test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
if(FRAZIL_TESTS AND test_sources)
  find_package(GTest REQUIRED)
  add_executable(frazil_tests ${test_sources})
  target_compile_options(frazil_tests PRIVATE -O0)
  target_link_libraries(frazil_tests PRIVATE frazil fmt GTest::gtest_main)
  target_link_options(frazil_tests PRIVATE -Wl,--allow-shlib-undefined)
endif()

cmake_minimum_required(VERSION 3.25)
project(frazil VERSION 0.1.0 LANGUAGES CXX)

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

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/frazil/*.cpp)
add_library(frazil SHARED ${sources})
target_include_directories(frazil PUBLIC src)
target_link_libraries(frazil PRIVATE fmt re2 cctz utf8proc pthread)
target_link_options(frazil PRIVATE -Wl,-Bsymbolic-functions)

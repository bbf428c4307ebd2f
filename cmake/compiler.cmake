# Compiler and linker settings for every target.

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Contraction is off so that a float's bits do not depend on the processor.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition
  -fvisibility-inlines-hidden -ftree-vectorize $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>
  -ffp-contract=off -fno-math-errno -fno-trapping-math)

set(FRAZIL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(FRAZIL_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -DNDEBUG")
  add_compile_options(-fsanitize=${FRAZIL_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${FRAZIL_SANITIZE})
endif()

# Unlike RUNPATH, RPATH also serves the libraries that a bundled library needs.
add_link_options(-Wl,--disable-new-dtags -Wl,--as-needed)
find_program(FRAZIL_MOLD mold)
if(FRAZIL_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# A precompiled header about halves a clean build, but ccache cannot reuse what is built with one.
find_program(FRAZIL_CCACHE ccache)
option(FRAZIL_USE_CCACHE "Use ccache, if there is one, rather than precompiled headers" ON)
if(FRAZIL_CCACHE AND FRAZIL_USE_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${FRAZIL_CCACHE})
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

# Precompiles the headers that most files include, and any others that follow the target.
function(frazil_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <chrono> <cmath> <filesystem> <functional> <mutex> <unordered_map> <variant>
    <frazil/base/check.h> <frazil/column/builder.h> <frazil/column/table.h>
    <frazil/syntax/expr_node.h> ${ARGN})
endfunction()

# Compiler and linker settings for every target.

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Contraction is off so that a float's bits do not depend on the processor.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition
  -fvisibility-inlines-hidden -ftree-vectorize $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>
  -ffp-contract=off -fno-math-errno -fno-trapping-math)
# These would be about hints for GCC, branches that a template leaves out, and libstdc++ 12's own code.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  add_compile_options(-Wno-unknown-pragmas -Wno-unused-lambda-capture -Wno-deprecated-declarations
    -Wno-bitwise-conditional-parentheses)
endif()
# A char is unsigned on Arm. With the same sign everywhere, one platform's tests speak for the other.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES x86_64)
  add_compile_options(-fsigned-char $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)
endif()

set(FRAZIL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(FRAZIL_SANITIZE)
  # With sanitizers, -O1 takes more than twice as long to compile.
  set(CMAKE_CXX_FLAGS_RELEASE "-Og -g1 -DNDEBUG")
  add_compile_options(-fsanitize=${FRAZIL_SANITIZE} -fno-sanitize-recover=all)
  add_compile_definitions(FRAZIL_SANITIZED)
  add_link_options(-fsanitize=${FRAZIL_SANITIZE})
endif()

# Unlike RUNPATH, RPATH also serves the libraries that a bundled library needs.
add_link_options(-Wl,--disable-new-dtags -Wl,--as-needed)
find_program(FRAZIL_MOLD mold)
if(FRAZIL_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# Unity builds are for building once. With ccache, a developer's build goes file by file instead.
find_program(FRAZIL_CCACHE ccache)
set(builds_once ON)
if(FRAZIL_CCACHE AND FRAZIL_TESTS)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${FRAZIL_CCACHE})
  set(builds_once OFF)
endif()
option(FRAZIL_UNITY "Compile many files as one, for a much faster clean build" ${builds_once})

# GCC gives this warning for any source file that is included rather than compiled.
if(FRAZIL_UNITY)
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()

# Replaces the source files in the variable `list` by the translation units to compile.
function(frazil_unite list)
  find_package(Python 3.9 QUIET COMPONENTS Interpreter)
  if(FRAZIL_UNITY AND Python_FOUND)
    execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/unity_units.py
      ${PROJECT_BINARY_DIR}/unity/${list} ${${list}} OUTPUT_VARIABLE units COMMAND_ERROR_IS_FATAL ANY)
    # An edit can change which files may share a unit.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${${list}})
    set(${list} ${units} PARENT_SCOPE)
  endif()
endfunction()

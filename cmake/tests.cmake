# The C++ tests and examples. They are not optimized, since the library does the work.

frazil_find_library(gtest_main GoogleTest gtest/gtest.h libgtest-dev)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
frazil_unite(test_sources)
add_executable(frazil_tests ${test_sources})
# A test of an error has no use for the result.
target_compile_options(frazil_tests PRIVATE -O0 -Wno-unused-result)
target_link_libraries(frazil_tests PRIVATE frazil_objects frazil_fmt frazil_gtest_main
  frazil_gtest)
target_link_options(frazil_tests PRIVATE -Wl,--allow-shlib-undefined)

enable_testing()
add_test(NAME frazil_tests COMMAND frazil_tests)

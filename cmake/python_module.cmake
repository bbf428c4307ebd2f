# The extension module frazil._core.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
file(REAL_PATH "${nanobind_ROOT}" nanobind_ROOT)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS src/binding/*.cpp)
nanobind_add_module(_core NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN frazil
  ${binding_sources})
target_link_libraries(_core PRIVATE frazil fmt)
set_source_files_properties(src/binding/config.cpp PROPERTIES
  COMPILE_DEFINITIONS FRAZIL_VERSION="${PROJECT_VERSION}")

if(NOT SKBUILD)
  # Beside the Python sources, so that PYTHONPATH=python runs the checkout.
  set_target_properties(_core PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/python/frazil)
endif()

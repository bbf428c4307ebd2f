# The extension module frazil._core, and the install component "python" that a wheel is made of.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
file(REAL_PATH "${nanobind_ROOT}" nanobind_ROOT)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS src/binding/*.cpp)
list(FILTER binding_sources EXCLUDE REGEX /config.cpp$)
frazil_unite(binding_sources)
# nanobind uses the stable ABI only where the build asked for that part of Python.
nanobind_add_module(_core STABLE_ABI NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN frazil
  ${binding_sources} src/binding/config.cpp)
target_link_libraries(_core PRIVATE frazil frazil_fmt)
if(FRAZIL_SANITIZE MATCHES undefined)
  # This check needs the type information of the library's internal classes, which is hidden.
  target_compile_options(_core PRIVATE -fno-sanitize=vptr)
endif()
set_source_files_properties(src/binding/config.cpp PROPERTIES
  COMPILE_DEFINITIONS FRAZIL_VERSION="${PROJECT_VERSION}")

# A development build writes beside the Python sources, so that the checkout can be imported.
if(SKBUILD OR FRAZIL_SANITIZE)
  set(module_folder ${PROJECT_BINARY_DIR}/python/frazil)
else()
  set(module_folder ${PROJECT_SOURCE_DIR}/python/frazil)
endif()
set_target_properties(_core PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${module_folder} INSTALL_RPATH $ORIGIN)

set_target_properties(adbc_driver_frazil PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${module_folder})

set(series_stub ${module_folder}/series/expression_methods.pyi)
file(GLOB_RECURSE stub_sources CONFIGURE_DEPENDS python/frazil/expr/*.py python/frazil/series/*.py)
add_custom_command(OUTPUT ${series_stub}
  COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/series_stub.py ${series_stub}
  DEPENDS tools/series_stub.py ${stub_sources})
add_custom_target(series_stub ALL DEPENDS ${series_stub})

set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core adbc_driver_frazil frazil_command DESTINATION frazil ${in_wheel})
set(scripts_folder bin)
if(SKBUILD)
  set(scripts_folder ${SKBUILD_SCRIPTS_DIR})
endif()
install(PROGRAMS tools/packages/launcher.sh RENAME frazil DESTINATION ${scripts_folder} ${in_wheel})
# A wheel holds no symbolic links, so the real file takes the name that the module links to.
install(TARGETS frazil LIBRARY DESTINATION frazil NAMELINK_SKIP ${in_wheel})
install(CODE "
  set(folder \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/frazil\")
  file(RENAME \"\${folder}/$<TARGET_FILE_NAME:frazil>\"
    \"\${folder}/$<TARGET_SONAME_FILE_NAME:frazil>\")" ${in_wheel})
install(FILES ${series_stub} DESTINATION frazil/series ${in_wheel})
file(GLOB nanobind_licence ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/*)
install(FILES ${nanobind_licence} DESTINATION frazil/licenses/nanobind ${in_wheel})
install(CODE "
  include(\"${CMAKE_CURRENT_LIST_DIR}/install_steps.cmake\")
  frazil_install_licences(frazil/licenses ${compiled_in})
  frazil_bundle_libraries(\"$<TARGET_FILE:frazil_command>\" frazil frazil/licenses \"^$\" ${own_curl})"
  ${in_wheel})

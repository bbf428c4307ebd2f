# Defines frazil_arrow: Apache Arrow and Parquet, from the system or else from the pyarrow wheel.

set(arrow_major 27)
add_library(frazil_arrow INTERFACE IMPORTED)

if(NOT SKBUILD)
  find_package(Arrow ${arrow_major} CONFIG QUIET)
  find_package(Parquet ${arrow_major} CONFIG QUIET)
  if(Arrow_FOUND AND Parquet_FOUND)
    target_link_libraries(frazil_arrow INTERFACE Parquet::parquet_shared Arrow::arrow_shared)
    return()
  endif()
endif()

find_package(Python QUIET COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
    "import importlib.util as u; print(u.find_spec('pyarrow').submodule_search_locations[0])"
  OUTPUT_VARIABLE arrow_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)

if(NOT EXISTS "${arrow_folder}/libarrow.so.${arrow_major}00")
  set(arrow_folder ${PROJECT_BINARY_DIR}/arrow/pyarrow)
  if(NOT EXISTS ${arrow_folder})
    message(STATUS "Unpacking the pyarrow wheel into the build folder")
    execute_process(COMMAND ${Python_EXECUTABLE} -m pip install --quiet --no-deps --no-compile
      --only-binary :all: --target ${PROJECT_BINARY_DIR}/arrow pyarrow==${arrow_major}.0.*)
  endif()
  if(NOT EXISTS ${arrow_folder})
    message(FATAL_ERROR "frazil needs Apache Arrow ${arrow_major}, which pyarrow carries. Run:\n"
      "  python3 -m pip install 'pyarrow==${arrow_major}.0.*'")
  endif()
endif()

file(REAL_PATH "${arrow_folder}" arrow_folder)
target_include_directories(frazil_arrow INTERFACE ${arrow_folder}/include)
target_link_libraries(frazil_arrow INTERFACE
  ${arrow_folder}/libarrow.so.${arrow_major}00 ${arrow_folder}/libparquet.so.${arrow_major}00)

# Defines frazil_arrow: Apache Arrow and Parquet, from the system or else from the pyarrow wheel.

add_library(frazil_arrow INTERFACE IMPORTED)

find_package(Arrow 27 CONFIG QUIET)
find_package(Parquet 27 CONFIG QUIET)
if(Arrow_FOUND AND Parquet_FOUND)
  target_link_libraries(frazil_arrow INTERFACE Parquet::parquet_shared Arrow::arrow_shared)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
    "import importlib.util as u; print(u.find_spec('pyarrow').submodule_search_locations[0])"
  OUTPUT_VARIABLE arrow_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(REAL_PATH "${arrow_folder}" arrow_folder)
file(GLOB arrow_libraries ${arrow_folder}/libparquet.so.27?? ${arrow_folder}/libarrow.so.27??)
target_include_directories(frazil_arrow INTERFACE ${arrow_folder}/include)
target_link_libraries(frazil_arrow INTERFACE ${arrow_libraries})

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

frazil_find_in_wheel(arrow_folder pyarrow pyarrow==${arrow_major}.0.* libarrow.so.${arrow_major}00)
target_include_directories(frazil_arrow INTERFACE ${arrow_folder}/include)
target_link_libraries(frazil_arrow INTERFACE
  ${arrow_folder}/libarrow.so.${arrow_major}00 ${arrow_folder}/libparquet.so.${arrow_major}00)

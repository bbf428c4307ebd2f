# Functions that run at install time. Their destinations are relative to the prefix.

cmake_policy(VERSION 3.25)

# Installs the public headers and what they include. The other headers are internal.
function(frazil_install_headers root destination)
  set(pending frazil/frazil.h frazil/cluster/distributed_query.h)
  set(done)
  while(pending)
    list(POP_BACK pending header)
    if(header IN_LIST done)
      continue()
    endif()
    list(APPEND done ${header})
    cmake_path(GET header PARENT_PATH folder)
    cmake_path(APPEND CMAKE_INSTALL_PREFIX ${destination} ${folder} OUTPUT_VARIABLE target)
    file(INSTALL ${root}/${header} DESTINATION ${target})
    file(STRINGS ${root}/${header} includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(APPEND pending ${includes})
  endwhile()
endfunction()

# Sets `result` to the licence files of the conda package that `file` belongs to.
function(frazil_find_conda_licence result prefix file)
  file(RELATIVE_PATH listed ${prefix} ${file})
  file(GLOB records ${prefix}/conda-meta/*.json)
  foreach(record IN LISTS records)
    file(READ ${record} text)
    string(FIND "${text}" "\"${listed}\"" place)
    if(place GREATER -1)
      string(JSON folder GET "${text}" extracted_package_dir)
      file(GLOB files ${folder}/info/licenses/*)
      set(${result} ${files} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Installs the licences that came with libraries: in a wheel, or a package of conda or Debian. The
# further arguments are pairs of a library's name and one of its files.
function(frazil_install_licences destination)
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  while(ARGN)
    list(POP_FRONT ARGN name file)
    cmake_path(GET file PARENT_PATH folder)
    string(REGEX REPLACE "^(.*)/(lib|lib64|include)/.*" "\\1" prefix ${file})
    set(files)
    if(folder MATCHES "/pyarrow$")
      set(name arrow)
      file(GLOB files ${folder}-*.dist-info/licenses/*)
    elseif(EXISTS ${prefix}/conda-meta)
      frazil_find_conda_licence(files ${prefix} ${file})
    else()
      string(REGEX REPLACE "_.*" "" package ${name})
      string(REGEX REPLACE "^libz$" zlib package ${package})
      file(GLOB files ${prefix}/share/doc/${package}[-0-9]*/copyright)
      list(SUBLIST files 0 1 files)
    endif()
    file(INSTALL ${files} DESTINATION ${destination}/${name})
  endwhile()
endfunction()

# Installs the shared libraries that `binary` needs, but for frazil's, the C and C++ run-time's and
# those whose path matches `excluded`. Further arguments are libraries that it loads by itself.
function(frazil_bundle_libraries binary destination licence_destination excluded)
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${binary} RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so"
    POST_EXCLUDE_REGEXES ${excluded})
  list(FILTER libraries EXCLUDE REGEX "/libfrazil[^/]*$")
  foreach(loaded IN LISTS ARGN)
    # Of what that needs in turn, only the parts that lie beside it are not the system's.
    cmake_path(GET loaded PARENT_PATH folder)
    file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${loaded} DIRECTORIES ${folder}
      RESOLVED_DEPENDENCIES_VAR needed CONFLICTING_DEPENDENCIES_PREFIX ignored
      POST_EXCLUDE_REGEXES "^/(usr/)?lib")
    list(APPEND libraries ${loaded} ${needed})
  endforeach()
  foreach(library IN LISTS libraries)
    # One real file under the name that is linked to, since a wheel holds no symbolic links.
    cmake_path(GET library FILENAME name)
    file(REAL_PATH ${library} real_file)
    file(INSTALL DESTINATION ${destination} TYPE FILE RENAME ${name} FILES ${real_file})
    cmake_path(GET library STEM stem)
    frazil_install_licences(${licence_destination} ${stem} ${real_file})
  endforeach()
endfunction()

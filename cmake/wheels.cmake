# Some libraries come in the wheels of their makers.

# Sets `result` to the folder of the Python package `package`, if that holds `file`. Otherwise
# `requirement` is unpacked into the build folder.
function(frazil_find_in_wheel result package requirement file)
  find_package(Python QUIET COMPONENTS Interpreter)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
      "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])"
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  # This Python's libraries are of no use to another processor.
  if(NOT EXISTS "${folder}/${file}" OR (CMAKE_CROSSCOMPILING AND file MATCHES "\\.so"))
    set(target ${PROJECT_BINARY_DIR}/wheels/${package})
    set(folder ${target}/${package})
    if(NOT EXISTS ${folder} AND FRAZIL_FETCH)
      message(NOTICE "${requirement} is not installed, so pip fetches it into the build folder")
      execute_process(COMMAND ${Python_EXECUTABLE} -m pip install --quiet --no-deps --no-compile
        --only-binary :all: --target ${target} ${requirement})
    endif()
    if(NOT EXISTS ${folder})
      message(FATAL_ERROR "frazil needs ${file}, which a wheel carries. Run:\n"
        "  python3 -m pip install '${requirement}'")
    endif()
  endif()
  file(REAL_PATH "${folder}" folder)
  set(${result} ${folder} PARENT_SCOPE)
endfunction()

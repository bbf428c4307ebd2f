# The `frazil` command and the ADBC driver. Both use only what the library exports.

file(GLOB shell_sources CONFIGURE_DEPENDS src/shell/*.cpp)
frazil_unite(shell_sources)
add_executable(frazil_command ${shell_sources})
set_target_properties(frazil_command PROPERTIES OUTPUT_NAME frazil)
target_link_libraries(frazil_command PRIVATE frazil frazil_cli11 frazil_edit frazil_fmt)
# A linker with a system root of its own does not find what the library needs in turn.
target_link_options(frazil_command PRIVATE -Wl,--allow-shlib-undefined)

frazil_find_in_wheel(adbc_folder adbc_driver_manager adbc-driver-manager==1.13.* arrow-adbc/adbc.h)
file(GLOB adbc_sources CONFIGURE_DEPENDS src/adbc/*.cpp)
frazil_unite(adbc_sources)
add_library(adbc_driver_frazil SHARED ${adbc_sources})
target_include_directories(adbc_driver_frazil SYSTEM PRIVATE ${adbc_folder})
target_link_libraries(adbc_driver_frazil PRIVATE frazil frazil_arrow frazil_fmt)
# A driver manager has functions of the same names. The engine's threads outlive an unloading.
target_link_options(adbc_driver_frazil PRIVATE -Wl,-Bsymbolic-functions -Wl,-z,nodelete)
set_target_properties(adbc_driver_frazil PROPERTIES
  CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN/frazil;$ORIGIN")

# The library does their work, so they are optimized less, which compiles faster.
foreach(program frazil_command adbc_driver_frazil)
  target_compile_definitions(${program} PRIVATE FRAZIL_VERSION="${PROJECT_VERSION}")
  target_compile_options(${program} PRIVATE -O1)
endforeach()

# In a wheel, the command lies beside its libraries.
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(frazil_command PROPERTIES
  INSTALL_RPATH "$ORIGIN/${to_libraries};$ORIGIN/${to_libraries}/frazil;$ORIGIN")

# The C++ package, for find_package(frazil). Libraries that the system does not have go beside
# frazil's own, in lib/frazil, so that neither Python nor the build folder is needed afterwards.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/frazil)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cpp)

set_target_properties(frazil PROPERTIES INSTALL_RPATH "$ORIGIN/frazil;$ORIGIN")
install(TARGETS frazil EXPORT frazil)
install(TARGETS frazil_command adbc_driver_frazil)
install(EXPORT frazil FILE frazil-config.cmake NAMESPACE frazil:: DESTINATION ${package_folder})
write_basic_package_version_file(frazil-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/frazil-config-version.cmake DESTINATION ${package_folder})
install(FILES LICENSE NOTICE.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

# Pairs of a library's name and one of its files.
set(compiled_in "libhwy \"${FRAZIL_hwy_INCLUDE}/hwy/highway.h\" \
  libcli11 \"${FRAZIL_cli11_INCLUDE}/CLI/CLI.hpp\"")
install(CODE "
  include(\"${CMAKE_CURRENT_LIST_DIR}/install_steps.cmake\")
  frazil_install_headers(\"${PROJECT_SOURCE_DIR}/src\" \"${CMAKE_INSTALL_INCLUDEDIR}\")
  frazil_install_licences(\"${CMAKE_INSTALL_DOCDIR}/licenses\" ${compiled_in})
  frazil_bundle_libraries(\"$<TARGET_FILE:frazil_command>\" \"${CMAKE_INSTALL_LIBDIR}/frazil\"
    \"${CMAKE_INSTALL_DOCDIR}/licenses\" \"^/(usr/)?lib\" ${own_curl})")

# Builds the libraries with Cargo. Install them, or use this folder with add_subdirectory.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(wavelift VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(WAVELIFT_CARGO_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(WAVELIFT_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(WAVELIFT_CARGO cargo REQUIRED)

string(REGEX REPLACE "^dev$" debug profile_folder "${WAVELIFT_CARGO_PROFILE}")
set(wavelift_library_dir "${WAVELIFT_CARGO_TARGET_DIR}/${profile_folder}")
set(wavelift_runtime_dir "${wavelift_library_dir}")
set(wavelift_include_dir "${PROJECT_SOURCE_DIR}/include")
include(cmake/wavelift-targets.cmake)

add_custom_target(wavelift_cargo ALL
    COMMAND "${WAVELIFT_CARGO}" build --locked --package wavelift-c
            --profile ${WAVELIFT_CARGO_PROFILE} --target-dir "${WAVELIFT_CARGO_TARGET_DIR}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    BYPRODUCTS "${wavelift_static}" "${wavelift_shared}" ${wavelift_import}
    USES_TERMINAL VERBATIM)
add_dependencies(wavelift::static wavelift_cargo)
add_dependencies(wavelift::shared wavelift_cargo)
set_target_properties(wavelift::static wavelift::shared PROPERTIES IMPORTED_GLOBAL TRUE)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/wavelift")
configure_package_config_file(cmake/wavelift-config.cmake.in wavelift-config.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(wavelift-config-version.cmake COMPATIBILITY AnyNewerVersion)

# Paths start from the file's own place, so the installation may move.
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM wavelift_system_libraries PREPEND -l OUTPUT_VARIABLE pc_libraries)
list(JOIN pc_libraries " " pc_libraries)
configure_file(cmake/wavelift.pc.in wavelift.pc @ONLY)

install(FILES include/wavelift.h include/wavelift.hpp TYPE INCLUDE)
install(FILES "${wavelift_static}" ${wavelift_import} TYPE LIB)
if(WIN32)
    install(PROGRAMS "${wavelift_shared}" TYPE BIN)
else()
    install(PROGRAMS "${wavelift_shared}" TYPE LIB)
endif()
install(FILES "${PROJECT_BINARY_DIR}/wavelift-config.cmake"
              "${PROJECT_BINARY_DIR}/wavelift-config-version.cmake" cmake/wavelift-targets.cmake
        DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/wavelift.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES ../LICENSE-APACHE ../LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/wavelift")

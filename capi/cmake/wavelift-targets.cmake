# Defines wavelift::static and wavelift::shared, given wavelift_{library,runtime,include}_dir.

set(wavelift_static
    "${wavelift_library_dir}/${CMAKE_STATIC_LIBRARY_PREFIX}wavelift_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(wavelift_shared "${wavelift_library_dir}/libwavelift_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(wavelift_import "")
# What `rustc --print native-static-libs` lists, less what every C program has.
if(WIN32)
    set(wavelift_shared "${wavelift_runtime_dir}/wavelift_c.dll")
    set(wavelift_import "${wavelift_library_dir}/wavelift_c.dll.lib")
    if(MINGW)
        set(wavelift_import "${wavelift_library_dir}/libwavelift_c.dll.a")
    endif()
    set(wavelift_system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
elseif(APPLE)
    set(wavelift_system_libraries iconv)
else()
    set(wavelift_system_libraries util rt pthread m dl)
endif()

if(NOT TARGET wavelift::static)
    add_library(wavelift::static STATIC IMPORTED)
    set_target_properties(wavelift::static PROPERTIES
        IMPORTED_LOCATION "${wavelift_static}"
        INTERFACE_INCLUDE_DIRECTORIES "${wavelift_include_dir}"
        INTERFACE_LINK_LIBRARIES "${wavelift_system_libraries}")

    add_library(wavelift::shared SHARED IMPORTED)
    set_target_properties(wavelift::shared PROPERTIES
        IMPORTED_LOCATION "${wavelift_shared}"
        IMPORTED_IMPLIB "${wavelift_import}"
        INTERFACE_INCLUDE_DIRECTORIES "${wavelift_include_dir}")
endif()

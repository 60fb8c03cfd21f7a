# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(instrument_preload SOURCES ${sources}
  USES hwcnt_contract hwcnt_util hwcnt_verbs_release provider_loader provider_run_file provider_states provider_table
    instrument_calls instrument_records)
target_include_directories(instrument_preload PRIVATE ${IBVERBS_INCLUDE_DIRS})
target_compile_options(instrument_preload PRIVATE -fvisibility=hidden)
# It needs a tail call. See the file.
set_source_files_properties(opening.c PROPERTIES COMPILE_OPTIONS "-O2;-foptimize-sibling-calls")

# It must not load libibverbs, since the program may have a copy of its own.
add_library(hwcnt-verbs MODULE)
target_link_libraries(hwcnt-verbs PRIVATE instrument_preload instrument_area instrument_calls
  provider_layouts provider_loader provider_loader_hooks provider_run_file provider_table)
set(map ${CMAKE_CURRENT_SOURCE_DIR}/libhwcnt-verbs.map)
target_link_options(hwcnt-verbs PRIVATE LINKER:--version-script=${map})
set_target_properties(hwcnt-verbs PROPERTIES LINK_DEPENDS ${map}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hwcnt)
install(TARGETS hwcnt-verbs DESTINATION ${CMAKE_INSTALL_LIBDIR}/hwcnt)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(provider_loader PUBLIC_HEADERS include SOURCES copies.c symbols.c
  LIBRARIES ${CMAKE_DL_LIBS})
# Apart, since only a preload library may replace dlsym().
hwcnt_part(provider_loader_hooks PUBLIC_HEADERS include SOURCES hooks.c)
foreach(part provider_loader provider_loader_hooks)
  target_compile_options(${part} PRIVATE -fvisibility=hidden)
endforeach()
# These need tail calls, and run before a sanitizer has started. See the files.
set_source_files_properties(hooks.c symbols.c PROPERTIES
  COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-builtin;-fno-sanitize=all")

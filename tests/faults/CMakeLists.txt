# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_library(test_failing OBJECT failing.c)
foreach(call calloc malloc mmap posix_memalign realloc reallocarray strdup)
  target_link_options(test_failing INTERFACE LINKER:--wrap=${call})
endforeach()

function(add_fault_test name)
  add_executable(test_${name} test_${name}.c)
  target_include_directories(test_${name} PRIVATE ../firmware)
  target_link_libraries(test_${name} PRIVATE ${ARGN} PkgConfig::CMOCKA)
  add_test(NAME faults.${name} COMMAND test_${name})
endfunction()

add_fault_test(library_memory test_failing hwcnt_objects test_tree)
if(HWCNT_PROVIDER)
  add_fault_test(verbs_memory test_failing test_linked_device test_paced)
  add_fault_test(threads test_linked_device)
endif()

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Built with the headers and the library of rdma-core 65, so that they check our own declarations.
# scripts/test installs that release, and has its builds with sanitizers one directory down.
if(IBVERBS_VERSION VERSION_LESS 1.18)
  file(GLOB newer ${PROJECT_BINARY_DIR}/rdma-core/lib/libibverbs.so.1.18.*
    ${PROJECT_BINARY_DIR}/../rdma-core/lib/libibverbs.so.1.18.*)
  if(NOT newer)
    add_test(NAME comp_cntr COMMAND echo "skipped: rdma-core 65 is not installed")
    set_tests_properties(comp_cntr PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
    return()
  endif()
  list(GET newer 0 library)
  get_filename_component(directory ${library} DIRECTORY)
  # As an option, since CMake warns of a library that hides the system's.
  add_link_options(LINKER:--no-as-needed ${library})
  list(APPEND CMAKE_BUILD_RPATH ${directory})
  # Not all of its headers, among which are those of other libraries.
  foreach(header verbs.h verbs_api.h ib_user_ioctl_verbs.h)
    configure_file(${directory}/../include/infiniband/${header} newer/infiniband/${header} COPYONLY)
  endforeach()
  include_directories(SYSTEM ${CMAKE_CURRENT_BINARY_DIR}/newer)
endif()

add_executable(test_rdma_cntrs cntr.c test_rdma.c ../transport/pair.c ../transport/work.c)
target_include_directories(test_rdma_cntrs PRIVATE ../support ../transport)
target_link_libraries(test_rdma_cntrs PRIVATE PkgConfig::IBVERBS PkgConfig::CMOCKA)

add_executable(test_raw_cntrs cntr.c test_raw.c ../verbs/queue_rig.c ../verbs/rig.c ../verbs/wire.c)
target_include_directories(test_raw_cntrs PRIVATE ../verbs)
target_link_libraries(test_raw_cntrs PRIVATE test_support PkgConfig::CMOCKA Threads::Threads)

add_test(NAME comp_cntr.rdma COMMAND hwcnt run -- $<TARGET_FILE:test_rdma_cntrs>)
add_test(NAME comp_cntr.faults COMMAND hwcnt run --seed 1 --fault drop=3% --fault duplicate=5%
  --fault reorder=3% -- $<TARGET_FILE:test_rdma_cntrs> *_once*)
add_test(NAME comp_cntr.raw COMMAND unshare -Urn ${PROJECT_SOURCE_DIR}/tests/verbs/embedded.sh
  $<TARGET_FILE:hwcnt> $<TARGET_FILE:test_raw_cntrs>)
set_tests_properties(comp_cntr.rdma comp_cntr.faults comp_cntr.raw PROPERTIES TIMEOUT 300)

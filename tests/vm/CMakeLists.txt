# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
foreach(program check_cc check_mapping check_overload check_quota check_sample check_vectors churn
  fill_cqs rc_pair show_tables traffic watch_counters watch_events)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE test_support)
endforeach()
target_link_libraries(check_overload PRIVATE Threads::Threads)
target_link_libraries(rc_pair PRIVATE Threads::Threads)
target_link_libraries(check_sample PRIVATE PkgConfig::IBMAD)

foreach(program check_no_connection cm_bind)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE test_support PkgConfig::RDMACM)
endforeach()

add_executable(show_streams show_streams.c)
target_link_libraries(show_streams PRIVATE hwcnt_objects lib_sources_headers)

# add_guest_test(NAME [FULL] [THREADS multi] [SLUB_DEBUG FLAGS] COMMAND WORD...)
#
# A FULL test runs only with "ctest -C full". Emulated CPUs that run at once spin for each other, so
# only races and timing get THREADS. slub_debug is slow too. The cost starts the guests first.
function(add_guest_test name)
  cmake_parse_arguments(guest FULL "THREADS;SLUB_DEBUG" COMMAND ${ARGN})
  if(guest_FULL)
    set(only CONFIGURATIONS full)
  endif()
  if(NOT guest_THREADS)
    set(guest_THREADS single)
  endif()
  if(NOT guest_SLUB_DEBUG)
    set(guest_SLUB_DEBUG 0)
  endif()
  add_test(NAME vm_${name} ${only} COMMAND ${guest_COMMAND})
  set(environment HWCNT_BUILD=${PROJECT_BINARY_DIR} HWCNT_VM_THREADS=${guest_THREADS}
    HWCNT_VM_SLUB_DEBUG=${guest_SLUB_DEBUG})
  set_tests_properties(vm_${name} PROPERTIES
    LABELS vm TIMEOUT 1200 SKIP_RETURN_CODE 77 COST 100 ENVIRONMENT "${environment}")
endfunction()

set(vm ${PROJECT_SOURCE_DIR}/scripts/vm)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

# add_suite(SUITE KERNEL OTHER_KERNEL [OPTION...])
#
# A suite is a directory of case files, and takes one boot. Only a full run has time for two.
function(add_suite suite kernel other)
  add_guest_test(${suite}_${kernel} ${ARGN}
    COMMAND ${vm} --kernel ${kernel} -- ${here}/run ${here}/${suite})
  add_guest_test(${suite}_${other} FULL ${ARGN}
    COMMAND ${vm} --kernel ${other} -- ${here}/run ${here}/${suite})
endfunction()

add_suite(driver newest 6.1 SLUB_DEBUG FZP)
add_suite(port newest 6.1)
add_suite(neighbours newest 6.1 SLUB_DEBUG FZP)
add_suite(congestion 6.1 newest THREADS multi)
# Its senders have to fill a link, which they cannot on half a CPU.
set_tests_properties(vm_congestion_6.1 PROPERTIES PROCESSORS 2 COST 200)
add_suite(queues newest 6.1 THREADS multi SLUB_DEBUG FZP)
add_suite(reading 6.1 newest)
add_suite(stress 6.1 newest THREADS multi SLUB_DEBUG FZPU)
add_suite(diagnosis 6.1 newest)
add_guest_test(old_kernel_5.10 COMMAND ${vm} --kernel 5.10 -- ${here}/run ${here}/old_kernel)

add_guest_test(workloads_6.1 COMMAND ${here}/workloads/start 6.1)
# Only there does Soft-RoCE count bytes.
add_guest_test(workload_bytes_newest COMMAND ${here}/workloads/start newest "^bytes/")
add_guest_test(workloads_newest FULL COMMAND ${here}/workloads/start newest)

add_guest_test(uplink_6.1 COMMAND ${here}/uplink/start 6.1 "^quick/")
add_guest_test(uplink_newest FULL COMMAND ${here}/uplink/start newest)

add_guest_test(instrument_6.1 COMMAND ${here}/instrument/start 6.1)
add_guest_test(instrument_newest FULL COMMAND ${here}/instrument/start newest)

add_guest_test(probe_6.1 COMMAND ${here}/probe/start 6.1 "^quick/|/test_srun")
add_guest_test(probe_all_6.1 FULL COMMAND ${here}/probe/start 6.1)
add_guest_test(probe_all_newest FULL COMMAND ${here}/probe/start newest)

set(start_setup env HWCNT_SHARED_DATA=${HWCNT_SHARED_DATA} ${here}/setup/start)
add_guest_test(setup_newest COMMAND ${start_setup} newest)
add_guest_test(setup_6.1 FULL COMMAND ${start_setup} 6.1)

add_guest_test(driver_6.12 FULL SLUB_DEBUG FZP
  COMMAND ${vm} --kernel 6.12 -- ${here}/run ${here}/driver "^links/")
add_guest_test(lifetimes_6.12 FULL SLUB_DEBUG FZP
  COMMAND ${vm} --kernel 6.12 -- ${here}/run ${here}/driver "^lifetimes/")

# This does not depend on the kernel.
add_guest_test(ofed_6.1 COMMAND ${here}/ofed/start)

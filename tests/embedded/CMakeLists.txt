# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(forks forks.c)
target_link_libraries(forks PRIVATE test_support Threads::Threads)

add_executable(discover discover.c)
target_link_libraries(discover PRIVATE ${CMAKE_DL_LIBS})
add_executable(kernel_calls kernel_calls.c)
target_link_libraries(kernel_calls PRIVATE test_support)

# It links neither library, and has a RUNPATH in which only it can find the plug-in. That has a
# RUNPATH too, where a test can put a libibverbs.
add_executable(load load.c)
target_link_libraries(load PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(load PROPERTIES BUILD_RPATH ${CMAKE_CURRENT_BINARY_DIR})
add_library(load_plugin MODULE plugin.c)
target_link_libraries(load_plugin PRIVATE PkgConfig::IBVERBS)
set_target_properties(load_plugin PROPERTIES BUILD_RPATH $ORIGIN
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(program port_counts roce_traffic)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE test_support)
endforeach()

set(tests congestion shared_port bench failures merged)
# Programs without a sanitizer cannot load a library that has one.
if(NOT HWCNT_SANITIZE)
  list(APPEND tests discovery newer_verbs stock uplink)
  # It forks while threads allocate, and GCC 12's ASan leaves its allocator locked in such a child.
  list(APPEND tests forks)
endif()
foreach(name ${tests})
  add_python_test(embedded.${name} NAMESPACE test_${name})
  set_property(TEST embedded.${name} APPEND PROPERTY ENVIRONMENT
    FORKS=$<TARGET_FILE:forks> DISCOVER=$<TARGET_FILE:discover>
    LOAD=$<TARGET_FILE:load> PLUGIN=$<TARGET_FILE:load_plugin>
    KERNEL_CALLS=$<TARGET_FILE:kernel_calls> NEWER_RDMA_CORE=${PROJECT_BINARY_DIR}/rdma-core
    PORT_COUNTS=$<TARGET_FILE:port_counts> ROCE_TRAFFIC=$<TARGET_FILE:roce_traffic>
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/captures)
endforeach()

add_executable(processes processes.c)
target_link_libraries(processes PRIVATE test_support Threads::Threads)
add_python_test(embedded.processes test_processes)
set_property(TEST embedded.processes APPEND PROPERTY ENVIRONMENT
  PROCESSES=$<TARGET_FILE:processes> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/captures)

if(NOT HWCNT_SANITIZE)
  add_library(tell_listening MODULE tell_listening.c)
  target_link_libraries(tell_listening PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(tell_listening PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_python_test(embedded.programs NAMESPACE test_programs)
  set_property(TEST embedded.programs APPEND PROPERTY ENVIRONMENT
    TELL_LISTENING=$<TARGET_FILE:tell_listening>)
endif()

add_executable(early_files early_files.c)
add_python_test(embedded.early_files NAMESPACE test_files.Early)
set(tests embedded.early_files)
if(NOT HWCNT_SANITIZE)
  add_python_test(embedded.files NAMESPACE test_files.Files)
  add_python_test(embedded.reading NAMESPACE test_reading.Reading)
  add_python_test(embedded.reading_as_nobody test_reading.Nobody)
  list(APPEND tests embedded.files embedded.reading embedded.reading_as_nobody)
endif()
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT FORKS=$<TARGET_FILE:forks>
  EARLY_FILES=$<TARGET_FILE:early_files> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/captures)

add_executable(events events.c)
target_link_libraries(events PRIVATE test_support)
add_python_test(embedded.faults NAMESPACE test_faults.Events test_faults.RawFrames test_faults.Command)
set(tests embedded.faults)
if(NOT HWCNT_SANITIZE)
  add_python_test(embedded.fault_verdicts NAMESPACE test_faults.Verdicts)
  set_property(TEST embedded.fault_verdicts APPEND PROPERTY ENVIRONMENT
    TELL_LISTENING=$<TARGET_FILE:tell_listening>)
  list(APPEND tests embedded.fault_verdicts)
endif()
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT FORKS=$<TARGET_FILE:forks>
  EVENTS=$<TARGET_FILE:events> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/captures)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

foreach(name drivers model shared_queues)
  add_executable(test_${name} test_${name}.c private_recorder.c)
  target_link_libraries(test_${name} PRIVATE test_stub_provider PkgConfig::CMOCKA hwcnt_util_headers
    instrument_calls instrument_calls_headers instrument_records instrument_records_headers
    provider_table)
endforeach()
add_test(NAME instrument.drivers COMMAND test_drivers)
add_test(NAME instrument.model COMMAND test_model)
add_test(NAME instrument.threads COMMAND test_shared_queues)
add_executable(test_lifetimes test_lifetimes.c)
target_link_libraries(test_lifetimes PRIVATE test_stub_provider PkgConfig::CMOCKA hwcnt_util_headers
  instrument_calls instrument_calls_headers instrument_records instrument_records_headers
  provider_table hwcntdv Threads::Threads)
add_test(NAME instrument.lifetimes COMMAND test_lifetimes)

# rdma-core builds these providers only for some architectures.
find_path(MLX_HEADERS infiniband/mlx5dv.h HINTS ${IBVERBS_INCLUDE_DIRS})
if(MLX_HEADERS)
  add_library(direct_provider SHARED direct_provider.c ../support/stub_provider.c)
  target_include_directories(direct_provider PUBLIC ../support)
  target_link_libraries(direct_provider PRIVATE provider_abi provider_layouts
    PUBLIC provider_abi_headers hwcnt_verbs_release_headers PkgConfig::IBVERBS ${CMAKE_DL_LIBS})
  set_target_properties(direct_provider PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_executable(test_direct_queues test_direct_queues.c)
  target_link_libraries(test_direct_queues PRIVATE direct_provider hwcntdv PkgConfig::CMOCKA)
  add_test(NAME instrument.direct_queues COMMAND test_direct_queues)
endif()

# Two copies of a vendor's library, which tell themselves apart by errno.
foreach(copy vendor_library vendor_copy)
  add_library(${copy} SHARED vendor_library.c)
  target_link_options(${copy} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/vendor_library.map)
endforeach()
target_compile_definitions(vendor_copy PRIVATE VENDOR_ERRNO=ERANGE)
add_library(vendor_plugin MODULE vendor_plugin.c)
target_link_libraries(vendor_plugin PRIVATE vendor_copy)
set_target_properties(vendor_library vendor_copy vendor_plugin PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(vendor_calls vendor_calls.c)
target_link_libraries(vendor_calls PRIVATE PkgConfig::IBVERBS ${CMAKE_DL_LIBS})
add_python_test(instrument.vendors test_vendors.FakeLibrary)
set_property(TEST instrument.vendors APPEND PROPERTY ENVIRONMENT
  VENDOR_CALLS=$<TARGET_FILE:vendor_calls> VENDOR_LIBRARY=$<TARGET_FILE:vendor_library>
  VENDOR_PLUGIN=$<TARGET_FILE:vendor_plugin>)
if(NOT HWCNT_SANITIZE)
  add_python_test(instrument.ucx NAMESPACE test_vendors.Ucx)
  add_python_test(instrument.findings NAMESPACE test_findings)
  set_property(TEST instrument.findings APPEND PROPERTY ENVIRONMENT
    TELL_LISTENING=$<TARGET_FILE:tell_listening> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/embedded)
endif()

add_executable(stat_subject stat_subject.c)
target_link_libraries(stat_subject PRIVATE test_support)
add_executable(write_records write_records.c)
target_include_directories(write_records PRIVATE ${IBVERBS_INCLUDE_DIRS})
target_link_libraries(write_records PRIVATE instrument_area instrument_area_headers
  provider_run_file provider_run_file_headers)
add_python_test(instrument.stat test_stat)
set_property(TEST instrument.stat APPEND PROPERTY ENVIRONMENT SANITIZE=${HWCNT_SANITIZE}
  STAT_SUBJECT=$<TARGET_FILE:stat_subject> WRITE_RECORDS=$<TARGET_FILE:write_records>)
add_python_test(instrument.hangs NAMESPACE test_hangs)
set_property(TEST instrument.hangs APPEND PROPERTY ENVIRONMENT
  STAT_SUBJECT=$<TARGET_FILE:stat_subject>)

# Programs without a sanitizer cannot load a library that has one.
if(NOT HWCNT_SANITIZE)
  add_executable(late_verbs late_verbs.c)
  target_compile_definitions(late_verbs PRIVATE BY_HANDLE)
  target_include_directories(late_verbs PRIVATE ${IBVERBS_INCLUDE_DIRS})
  target_link_libraries(late_verbs PRIVATE ${CMAKE_DL_LIBS})
  add_library(late_plugin MODULE late_verbs.c)
  target_link_libraries(late_plugin PRIVATE PkgConfig::IBVERBS)
  set_target_properties(late_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_python_test(instrument.stat_stock NAMESPACE test_stat_stock)
  set_property(TEST instrument.stat_stock APPEND PROPERTY ENVIRONMENT
    LATE_VERBS=$<TARGET_FILE:late_verbs> LATE_PLUGIN=$<TARGET_FILE:late_plugin>
    LOAD=$<TARGET_FILE:load> TELL_LISTENING=$<TARGET_FILE:tell_listening>
    NEWER_RDMA_CORE=${PROJECT_BINARY_DIR}/rdma-core PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/embedded)
endif()

# A guest runs the same program on Soft-RoCE.
set(transport ${PROJECT_SOURCE_DIR}/tests/transport)
add_executable(test_qp_counters test_qp_counters.c ${transport}/pair.c ${transport}/work.c)
target_include_directories(test_qp_counters PRIVATE ${transport})
target_link_libraries(test_qp_counters PRIVATE hwcntdv PkgConfig::CMOCKA Threads::Threads)
add_test(NAME instrument.counters COMMAND hwcnt run -- $<TARGET_FILE:test_qp_counters> hwcnt0)

set(counters ${PROJECT_SOURCE_DIR}/instrument/counters)
add_executable(test_port_points test_port_points.c ${counters}/library.c ${counters}/port_points.c)
target_link_libraries(test_port_points PRIVATE hwcnt_util_headers instrument_counters_headers
  libhwcnt test_tree PkgConfig::CMOCKA ${CMAKE_DL_LIBS})
add_test(NAME instrument.port_points COMMAND test_port_points)

# Programs without a sanitizer cannot load a library that has one.
if(NOT HWCNT_SANITIZE)
  add_executable(read_port read_port.c)
  target_link_libraries(read_port PRIVATE hwcntdv)
  add_python_test(instrument.in_program test_in_program)
  set_property(TEST instrument.in_program APPEND PROPERTY ENVIRONMENT
    COUNT_QP=$<TARGET_FILE:count_qp> QP_COUNTERS=$<TARGET_FILE:test_qp_counters>
    READ_PORT=$<TARGET_FILE:read_port> LIBHWCNTDV=$<TARGET_FILE:hwcntdv>
    NEWER_RDMA_CORE=${PROJECT_BINARY_DIR}/rdma-core)
endif()

add_executable(test_failed_calls test_failed_calls.c)
target_link_libraries(test_failed_calls PRIVATE PkgConfig::CMOCKA PkgConfig::IBVERBS instrument_area
  instrument_records_headers provider_run_file provider_run_file_headers)
add_test(NAME instrument.failed_calls
  COMMAND hwcnt run -- $<TARGET_FILE:hwcnt> stat --verbs -- $<TARGET_FILE:test_failed_calls> 1)

# A guest runs the same program on Soft-RoCE and Soft-iWARP.
add_executable(known_work known_work.c connection.c counter_set.c work.c
  $<TARGET_OBJECTS:provider_run>)
target_link_libraries(known_work PRIVATE hwcntdv PkgConfig::RDMACM provider_run_headers
  hwcnt_contract_headers hwcnt_fw_headers hwcnt_util_headers hwcnt_firmware Threads::Threads)
add_python_test(instrument.known_work NAMESPACE test_known_work)
set_property(TEST instrument.known_work APPEND PROPERTY ENVIRONMENT
  KNOWN_WORK=$<TARGET_FILE:known_work>)

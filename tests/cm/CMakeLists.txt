# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# A connection manager whose host is made up, with a clock that the test moves.
add_library(test_cm_host STATIC host.c $<TARGET_OBJECTS:rdma_cm> $<TARGET_OBJECTS:provider_run>)
target_include_directories(test_cm_host PUBLIC .)
target_link_libraries(test_cm_host PUBLIC rdma_cm_headers rdma_port_headers provider_run_headers
  hwcnt_contract_headers hwcnt_fw_headers hwcnt_util_headers hwcnt_firmware Threads::Threads)

add_executable(cm_losses losses.c)
target_link_libraries(cm_losses PRIVATE test_cm_host)
add_test(NAME cm.losses COMMAND cm_losses)

add_executable(cm_calls calls.c)
target_link_libraries(cm_calls PRIVATE PkgConfig::RDMACM PkgConfig::IBVERBS Threads::Threads)

set(tests calls)
# Programs without a sanitizer cannot load a library that has one.
if(NOT HWCNT_SANITIZE)
  list(APPEND tests server stock)
endif()
foreach(name ${tests})
  add_python_test(cm.${name} NAMESPACE test_${name})
  set_property(TEST cm.${name} APPEND PROPERTY ENVIRONMENT
    CM_CALLS=$<TARGET_FILE:cm_calls> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/captures)
endforeach()

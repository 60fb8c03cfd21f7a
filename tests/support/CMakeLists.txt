# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_library(test_tree STATIC tree.c)
target_include_directories(test_tree PUBLIC .)

if(NOT HWCNT_PROVIDER)
  return()
endif()

add_library(test_support STATIC endpoint.c frame.c rc_link.c verbs_util.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC hwcnt_flow_text)

add_library(test_stub_provider STATIC stub_provider.c)
target_include_directories(test_stub_provider PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_stub_provider PRIVATE provider_abi provider_layouts
  PUBLIC provider_abi_headers hwcnt_verbs_release_headers PkgConfig::IBVERBS ${CMAKE_DL_LIBS})

add_executable(flowcount flowcount.c)
target_link_libraries(flowcount PRIVATE test_support)

add_executable(rawqp rawqp.c)
target_link_libraries(rawqp PRIVATE test_support PkgConfig::PCAP)

# See linked_device.h. The program's own symbols come before those of the shared provider.
add_library(test_linked_device INTERFACE)
target_sources(test_linked_device INTERFACE
  $<TARGET_OBJECTS:provider_embedded>
  $<TARGET_OBJECTS:provider_run> $<TARGET_OBJECTS:provider_sysfs>
  $<TARGET_OBJECTS:rdma_port> $<TARGET_OBJECTS:rdma_qp> $<TARGET_OBJECTS:hwcnt_capture>)
target_link_libraries(test_linked_device INTERFACE hwcntdv_objects provider_embedded_headers
  provider_run_headers test_support hwcnt_firmware PkgConfig::PCAP ${CMAKE_DL_LIBS})
target_link_options(test_linked_device INTERFACE LINKER:--as-needed)
target_compile_definitions(test_linked_device INTERFACE
  EXAMPLE_CAPTURE="${PROJECT_SOURCE_DIR}/examples/data/soft-roce.pcap")

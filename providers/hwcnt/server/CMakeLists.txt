# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(provider_server SOURCES ${sources}
  USES hwcnt_contract hwcnt_fw hwcnt_util provider_run provider_sysfs rdma_port
  hwcnt_capture provider_embedded rdma_cm rdma_uplink)

add_executable(hwcnt-server)
target_link_libraries(hwcnt-server PRIVATE provider_server provider_run provider_sysfs rdma_port
  rdma_cm rdma_uplink hwcnt_firmware)
set_target_properties(hwcnt-server PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hwcnt)
install(TARGETS hwcnt-server DESTINATION ${CMAKE_INSTALL_LIBDIR}/hwcnt)

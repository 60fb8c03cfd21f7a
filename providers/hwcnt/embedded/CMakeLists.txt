# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
set(uses hwcnt_capture hwcnt_contract hwcnt_fw hwcnt_fw_user hwcnt_verbs_release provider_abi
  provider_loader provider_run provider_sysfs provider_transport rdma_port rdma_qp)

# Only the preload library has these. Tests link the rest.
set(preload_only cm.c join.c last_thread.c preload.c)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${preload_only})
hwcnt_part(provider_embedded PUBLIC_HEADERS include SOURCES ${sources} USES ${uses}
  LIBRARIES PkgConfig::IBVERBS PkgConfig::PCAP ${CMAKE_DL_LIBS})
hwcnt_part(provider_preload PUBLIC_HEADERS include SOURCES ${preload_only} USES ${uses} rdma_cm)
foreach(part provider_embedded provider_preload)
  target_compile_options(${part} PRIVATE -fvisibility=hidden)
endforeach()

add_library(hwcnt-embedded MODULE)
target_link_libraries(hwcnt-embedded PRIVATE provider_embedded provider_preload provider_run
  provider_libc provider_sysfs
  provider_loader provider_loader_hooks rdma_port rdma_qp hwcnt_capture hwcnt_firmware hwcntdv)
# It must not load libibverbs or librdmacm, since the program may have copies of its own.
set(map ${CMAKE_CURRENT_SOURCE_DIR}/libhwcnt-embedded.map)
target_link_options(hwcnt-embedded PRIVATE LINKER:--as-needed LINKER:--version-script=${map}
  LINKER:--wrap=pthread_create)
set_target_properties(hwcnt-embedded PROPERTIES INSTALL_RPATH $ORIGIN/.. LINK_DEPENDS ${map}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hwcnt)
install(TARGETS hwcnt-embedded DESTINATION ${CMAKE_INSTALL_LIBDIR}/hwcnt)

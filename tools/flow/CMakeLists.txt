# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_flow SOURCES flow.c options.c
  USES libhwcnt tool_common tool_launch tool_reading)

if(NOT HWCNT_PROVIDER)
  return()
endif()

# A program of its own, so that the command needs neither libibverbs nor the provider.
hwcnt_part(tool_flow_count SOURCES count.c options.c
  USES hwcntdv provider_embedded tool_common tool_flow_rule
  LIBRARIES PkgConfig::JSON PkgConfig::IBVERBS)
add_executable(hwcnt-flow)
target_link_libraries(hwcnt-flow PRIVATE tool_flow_count tool_flow_rule tool_common hwcntdv)
set_target_properties(hwcnt-flow PROPERTIES INSTALL_RPATH $ORIGIN/..
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hwcnt)
install(TARGETS hwcnt-flow DESTINATION ${CMAKE_INSTALL_LIBDIR}/hwcnt)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(count_flows count_flows.c)
target_link_libraries(count_flows PRIVATE PkgConfig::IBVERBS)

if(HWCNT_PROVIDER)
  foreach(example count_qp count_roce)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE hwcntdv PkgConfig::IBVERBS)
  endforeach()
endif()

add_executable(rates rates.c)
target_link_libraries(rates PRIVATE libhwcnt)

install(FILES count_flows.c count_qp.c count_roce.c rates.c data/soft-roce.pcap
  DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)

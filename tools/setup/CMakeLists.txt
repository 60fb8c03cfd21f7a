# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_setup
  SOURCES apply.c doctor.c host.c port_settings.c rdma_cm.c verbs.c
  USES hwcnt_contract hwcnt_verbs_release libhwcnt tool_common tool_config tool_health tool_reading
  LIBRARIES PkgConfig::JSON ${CMAKE_DL_LIBS})
# doctor opens libibverbs at run time, so that the command starts without it.
target_include_directories(tool_setup PRIVATE ${IBVERBS_INCLUDE_DIRS})

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
if(HWCNT_PROVIDER)
  set(rule_parts hwcntdv provider_match tool_flow_rule)
endif()
hwcnt_part(tool_run SOURCES faults.c parent.c rule.c run.c
  USES hwcnt_contract hwcnt_fw provider_run tool_common tool_launch ${rule_parts})
if(HWCNT_PROVIDER)
  # Their objects alone, since the command does not link libibverbs.
  target_sources(tool_run INTERFACE $<TARGET_OBJECTS:provider_match> $<TARGET_OBJECTS:tool_flow_rule>)
  target_include_directories(tool_run PRIVATE ${IBVERBS_INCLUDE_DIRS})
  target_compile_definitions(tool_run PRIVATE HWCNT_HAS_PROVIDER)
endif()

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(provider_match SOURCES match.c USES hwcnt_contract hwcntdv)
target_include_directories(provider_match PRIVATE ${IBVERBS_INCLUDE_DIRS})

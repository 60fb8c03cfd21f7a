# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_setup SOURCES check.c inspection.c module.c order.c
  USES libhwcnt lib_base lib_findings lib_vocabulary lib_vendors lib_model)
target_compile_definitions(lib_setup PRIVATE HWCNT_VERSION="${PROJECT_VERSION}")

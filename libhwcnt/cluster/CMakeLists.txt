# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(lib_cluster SOURCES ${sources}
  USES libhwcnt lib_base lib_findings lib_vocabulary lib_vendors lib_model lib_json lib_health
  LIBRARIES PkgConfig::JSON)

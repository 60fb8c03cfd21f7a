# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_json SOURCES document.c load.c load_port.c load_sweep.c
  save.c save_port.c save_sweep.c
  USES libhwcnt lib_base lib_vocabulary lib_vendors lib_model
  LIBRARIES PkgConfig::JSON)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Kbuild builds the module. This only installs its source, for DKMS.
set(dir src/hwcnt-${PROJECT_VERSION})
file(GLOB driver CONFIGURE_DEPENDS *.[ch])
file(GLOB firmware CONFIGURE_DEPENDS ../firmware/*.[ch])
configure_file(dkms.conf.in dkms.conf @ONLY)
install(FILES ${driver} Kbuild ${CMAKE_CURRENT_BINARY_DIR}/dkms.conf DESTINATION ${dir})
install(PROGRAMS probe DESTINATION ${dir})
install(FILES ${firmware} DESTINATION ${dir}/firmware)

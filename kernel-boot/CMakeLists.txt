# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
set(HWCNT_UNITDIR lib/systemd/system CACHE STRING "Where systemd's units go")
set(HWCNT_UDEVDIR lib/udev/rules.d CACHE STRING "Where udev's rules go")

foreach(unit hwcnt hwcnt-apply@ hwcnt-export hwcnt-keep)
  install_configured(${unit}.service.in ${HWCNT_UNITDIR})
endforeach()
install(FILES hwcnt-keep.timer DESTINATION ${HWCNT_UNITDIR})
install(FILES 91-hwcnt.rules DESTINATION ${HWCNT_UDEVDIR})

# A configuration that is there already stays.
install(CODE "
  get_filename_component(dir ${CMAKE_INSTALL_SYSCONFDIR}/hwcnt ABSOLUTE
    BASE_DIR \"\${CMAKE_INSTALL_PREFIX}\")
  if(NOT EXISTS \"\$ENV{DESTDIR}\${dir}/hwcnt.conf\")
    file(INSTALL \"${CMAKE_CURRENT_SOURCE_DIR}/hwcnt.conf\" DESTINATION \"\${dir}\")
  endif()")

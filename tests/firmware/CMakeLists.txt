# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_library(test_bare STATIC bare.c)
target_include_directories(test_bare PUBLIC .)
target_link_libraries(test_bare PUBLIC hwcnt_fw_user test_support PkgConfig::CMOCKA)

foreach(name classifier commands)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_bare)
  add_test(NAME firmware.${name} COMMAND test_${name})
endforeach()

add_test(NAME firmware.imports
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/imports.sh $<TARGET_OBJECTS:hwcnt_fw> COMMAND_EXPAND_LISTS)

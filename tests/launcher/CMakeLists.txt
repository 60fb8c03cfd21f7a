# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(launcher_rounds rounds.c)
target_link_libraries(launcher_rounds PRIVATE tool_launcher tool_common tool_launcher_headers
  tool_common_headers)

set(environment HWCNT=$<TARGET_FILE:hwcnt> ROUNDS=$<TARGET_FILE:launcher_rounds>
  HWCNT_SHARED_DATA=${HWCNT_SHARED_DATA} PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/../verdicts)
set(names messages check walk)
# Launchers without a sanitizer cannot load an embedded device that has one.
if(HWCNT_PROVIDER AND NOT HWCNT_SANITIZE)
  list(APPEND names probe)
endif()
foreach(name ${names})
  add_test(NAME launcher.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ./isolate ${Python3_EXECUTABLE} -B -m unittest -v test_${name})
  set_tests_properties(launcher.${name} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "OK \\(skipped" TIMEOUT 300)
endforeach()

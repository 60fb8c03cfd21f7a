# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(launcher_rounds rounds.c)
target_link_libraries(launcher_rounds PRIVATE tool_launcher tool_common tool_launcher_headers
  tool_common_headers)

add_python_test(launcher.messages test_messages)
set_property(TEST launcher.messages APPEND PROPERTY ENVIRONMENT
  ROUNDS=$<TARGET_FILE:launcher_rounds>)

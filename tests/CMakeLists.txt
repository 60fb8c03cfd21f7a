# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

foreach(dir support firmware verbs captures vm)
  add_subdirectory(${dir})
endforeach()

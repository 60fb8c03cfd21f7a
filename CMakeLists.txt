# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
cmake_minimum_required(VERSION 3.18)

# The firmware reports the version, so its header holds it.
file(STRINGS firmware/hwcnt_cmd.h version REGEX "^#define HWCNT_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(hwcnt VERSION ${version} LANGUAGES C)

include(GNUInstallDirs)

option(HWCNT_WERROR "Make warnings errors" OFF)
set(HWCNT_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
set(HWCNT_SHARED_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public test files")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes
  $<$<BOOL:${HWCNT_WERROR}>:-Werror>)
if(HWCNT_SANITIZE)
  add_compile_options(-fsanitize=${HWCNT_SANITIZE} -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HWCNT_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(IBVERBS REQUIRED IMPORTED_TARGET libibverbs)
pkg_check_modules(IBMAD REQUIRED IMPORTED_TARGET libibmad libibumad)
pkg_check_modules(PCAP REQUIRED IMPORTED_TARGET libpcap)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)
pkg_check_modules(NETLINK REQUIRED IMPORTED_TARGET libnl-3.0)
pkg_check_modules(HTTP REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(CURSES REQUIRED IMPORTED_TARGET ncursesw)
find_library(UNISTRING unistring REQUIRED)
pkg_check_modules(SMARTCOLS REQUIRED IMPORTED_TARGET smartcols)

add_subdirectory(firmware)
add_subdirectory(providers/hwcnt)
add_subdirectory(libhwcnt)
add_subdirectory(tools)
add_subdirectory(examples)

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
option(HWCNT_TESTS "Build the tests and benchmarks, which need cmocka" ${CMOCKA_FOUND})
if(HWCNT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

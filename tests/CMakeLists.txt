# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

find_package(Python3 REQUIRED COMPONENTS Interpreter)

# add_python_test(NAME [NAMESPACE] TEST...): NAMESPACE gives it a network of its own.
function(add_python_test name)
  cmake_parse_arguments(test NAMESPACE "" "" ${ARGN})
  if(test_NAMESPACE)
    set(wrapper unshare -Urn)
  endif()
  add_test(NAME ${name}
    COMMAND ${wrapper} ${Python3_EXECUTABLE} -B -m unittest -v ${test_UNPARSED_ARGUMENTS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment
    HWCNT=$<TARGET_FILE:hwcnt>
    HWCNT_SHARED_DATA=${HWCNT_SHARED_DATA})
  if(HWCNT_PROVIDER)
    list(APPEND environment
      FLOWCOUNT=$<TARGET_FILE:flowcount>
      RAWQP=$<TARGET_FILE:rawqp>
      TEST_HEADERS=$<TARGET_FILE:test_headers>
      WRITE_CNPS=$<TARGET_FILE:write_cnps>
      COUNT_FLOWS=$<TARGET_FILE:count_flows>
      COUNT_ROCE=$<TARGET_FILE:count_roce>)
  endif()
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "OK \\(skipped" TIMEOUT 300)
endfunction()

set(directories support captures reading faults fabric probe verdicts launcher)
if(HWCNT_PROVIDER)
  list(APPEND directories firmware verbs transport comp_cntr embedded instrument cm fuzz layout
    release vm)
endif()
foreach(dir ${directories})
  add_subdirectory(${dir})
endforeach()

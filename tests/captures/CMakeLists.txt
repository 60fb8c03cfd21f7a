# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(add_capture_test name)
  add_test(NAME captures.${name}
    COMMAND Python3::Interpreter -B -m unittest -v ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment
    HWCNT=$<TARGET_FILE:hwcnt>
    FLOWCOUNT=$<TARGET_FILE:flowcount>
    COUNT_FLOWS=$<TARGET_FILE:count_flows>
    COUNT_ROCE=$<TARGET_FILE:count_roce>
    HWCNT_SHARED_DATA=${HWCNT_SHARED_DATA})
  set_tests_properties(captures.${name} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "OK \\(skipped" TIMEOUT 300)
endfunction()

add_capture_test(public test_matches.PublicCaptures)
add_capture_test(generated test_matches.GeneratedCaptures)
add_capture_test(run test_run)
add_capture_test(examples test_examples)
add_capture_test(replay test_replay.Replay)
add_capture_test(replay_public test_replay.PublicCaptures)

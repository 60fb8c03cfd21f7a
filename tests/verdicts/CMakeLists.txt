# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(judge_records judge_records.c)
target_link_libraries(judge_records PRIVATE libhwcnt)
foreach(part findings records report statuses)
  target_link_libraries(judge_records PRIVATE instrument_${part} instrument_${part}_headers)
endforeach()

add_executable(judge_snapshots judge_snapshots.c)
target_link_libraries(judge_snapshots PRIVATE libhwcnt)

add_python_test(verdicts test_verdicts test_order test_network test_cards test_partial_trees)
set_property(TEST verdicts APPEND PROPERTY ENVIRONMENT JUDGE_RECORDS=$<TARGET_FILE:judge_records>)
set_property(TEST verdicts APPEND PROPERTY
  ENVIRONMENT JUDGE_SNAPSHOTS=$<TARGET_FILE:judge_snapshots>)
set_property(TEST verdicts APPEND PROPERTY
  ENVIRONMENT SIMULATE_PROBE=$<TARGET_FILE:simulate_probe>)
add_python_test(verdicts.stored test_stored)
add_python_test(verdicts.saved test_saved)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_python_test(release.abi test_abi)
add_python_test(release.examples test_released_examples)
add_test(NAME release.prefix COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prefix.sh ${PROJECT_SOURCE_DIR})
set_tests_properties(release.abi release.examples release.prefix PROPERTIES LABELS release)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_python_test(captures.public test_matches.PublicCaptures)
add_python_test(captures.generated test_matches.GeneratedCaptures)
add_python_test(captures.run test_run)
add_python_test(captures.examples test_examples)
add_python_test(captures.replay test_replay.Replay)
add_python_test(captures.replay_public test_replay.PublicCaptures)
add_python_test(captures.flow test_flow)
add_python_test(captures.cnp test_cnp)

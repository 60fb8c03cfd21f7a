# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Other people's programs, whose work follows from their options and their source.

. "${BASH_SOURCE[0]%/*}/lib.sh"

# expect COMMAND WORD...: a line for compare_work.py.
expect()
{
	echo "$1: command=$*" >>expected
}

# 48 requests on each QP.
perftest_on_soft_roce()
{
	pair tcp "$* -F -n 48 -x 1 -d rxe_far" "$* -F -n 48 -x 1 -d rxe_near 127.0.0.1"
}

perftest_on_soft_iwarp()
{
	local any=1..9999

	pair cm "$* -F -n 48 -R -d siw_far" "$* -F -n 48 -R -d siw_far $far_ip"
	# With -R, the two also exchange their settings over a QP.
	for _ in server client; do
		expect "$1" {send,receive}_{messages,bytes}=$any
	done
}

# run_perftest FUNCTION [WORD...]: the words are for the receiver of the sends.
run_perftest()
{
	"$1" ib_write_bw -s 1000 -l 8 -Q 4
	expect ib_write_bw write_messages=48 write_bytes=48000 outstanding=0
	"$1" ib_read_bw -s 3000 -e
	expect ib_read_bw read_messages=48 read_bytes=144000 outstanding=0
	"$1" ib_send_bw -s 200 --use-srq
	expect ib_send_bw send_messages=48 send_bytes=9600 outstanding=0
	expect ib_send_bw receive_messages=48 receive_bytes=9600 "${@:2}"
}

# Each ping is a read and a write of the buffer, and two messages of 16 bytes each way.
run_rping()
{
	local options="-a $far_ip -C 10 -S 500 -V" ends='flushed=0..2'

	pair cm "rping -s $options" "rping -c -I $near_ip $options"
	expect rping "peer.address=$far_ip" {send,receive}_{messages=20,bytes=320} "$ends"
	# The server may end before it has polled its last send.
	expect rping "peer.address=$near_ip" {read,write}_{messages=10,bytes=5000} \
		receive_{messages=20,bytes=320} send_{messages=19..20,bytes=304..320} "$ends"
}

# run_libfabric DEVICE: each side ends with a message of 4 bytes.
run_libfabric()
{
	local command="fi_pingpong -p verbs -d $1 -e msg -I 20 -S 4096"

	pair tcp "$command" "$command $far_ip"
	for _ in server client; do
		expect fi_pingpong {send,receive}_{messages=21,bytes=81924}
	done
}

run_on_soft_roce()
{
	run_perftest perftest_on_soft_roce
	run_rping
	run_libfabric rxe_far
}

run_on_soft_iwarp()
{
	# iWARP has no RNR NAK, so the receiver writes a credit after each third of its queue.
	run_perftest perftest_on_soft_iwarp write_messages=3 write_bytes=12
	run_rping
	run_libfabric siw_far
}

test_soft_roce()
{
	use_soft_roce
	counted run_on_soft_roce
	compare
}

test_soft_iwarp()
{
	use_soft_iwarp
	counted run_on_soft_iwarp
	compare
}

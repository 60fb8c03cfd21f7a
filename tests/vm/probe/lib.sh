# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Runs "hwcnt probe" on a Clos, and reads its JSON.

. "${BASH_SOURCE[0]%/*}/../lib.sh"
. "${BASH_SOURCE[0]%/*}/../../../scripts/lib/clos.sh"

here=${BASH_SOURCE[0]%/*}
# shellcheck disable=SC2034
each_host="$here/each-host {}"
# One emulated CPU stands for all hosts and routers, so it could not keep up with the default rate.
probe_options=(--names "$clos_names" --tclass 104 --rate 200 --time 12s --timeout 60s)

# start_clos [KEY=VALUE]...: as build_clos, and gives each host its own /dev/infiniband.
start_clos()
{
	local number node

	build_clos "$@"
	rm -rf /dev/hosts /run/gpu*.pid
	for ((number = 1; number <= clos_host_count; number++)); do
		node=$(grep -lx "rxe$number" /sys/class/infiniband_verbs/*/ibdev)
		node=${node%/ibdev}
		mkdir -p "/dev/hosts/gpu$number"
		ln "/dev/infiniband/${node##*/}" "/dev/hosts/gpu$number"
	done
}

# probe [OPTION]...: leaves probe.json, and the exit status in probe.status.
probe()
{
	local status=0

	hwcnt probe "${probe_options[@]}" --json "$@" >probe.json || status=$?
	echo "$status" >probe.status
	jq -r '"figure: \(.coverage.probes) probes and \(.coverage.traces) traces"' probe.json
}

# launch LAUNCHER [OPTION]...: as probe, with an agent for each host. A kernel's devices cannot
# share a name, so each host is a rail of its own.
launch()
{
	probe --hosts "gpu[1-$clos_host_count]" --launch "$1" --cross-rails "${@:2}"
}

fail_with_result()
{
	fail "$1"$'\n'"$(jq -c '.summary, .findings[], .coverage, .links[]' probe.json)"
}

# expect_findings STATUS [FINDING]...: all of them, in any order. Each is a kind, and then hosts,
# devices or links, as in "packets_lost leaf1>spine2". An end that is not known is "?".
expect_findings()
{
	local expected found

	expected=$(printf '%s\n' "${@:2}" | sort)
	# shellcheck disable=SC2016 # the variables are jq's
	found=$(jq -r --rawfile names "$clos_names" '
		([$names | splits("\n") | split(" ") | select(.[0]) | {(.[0]): .[1]}] | add) as $name |
		def node: map($name[.]) | unique | if . == [] then "?" else join("+") end;
		.findings[] | [.kind] + (.hosts // [] | sort) +
			(.links // [] | map("\(.from | node)>\(.to | node)") | unique) | join(" ")
	' probe.json | sort)
	[[ $found == "$expected" ]] ||
		fail_with_result "found:"$'\n'"$found"$'\n'"expected:"$'\n'"$expected"
	assert_equal "$(<probe.status)" "$1" 'the exit status'
}

# expect CONDITION: in jq.
expect()
{
	jq -e "$1" probe.json >/dev/null || fail_with_result "not so: $1"
}

# drop FROM TO MATCH...: the RoCE packets of IPv4 that u32's MATCH selects, on one link.
drop()
{
	tc -n "$1" -batch - <<-END
		qdisc replace dev to-$2 clsact
		filter add dev to-$2 egress protocol ip u32 match ip dport 4791 0xffff ${*:3} action drop
	END
}

# drop_class FROM TO TRAFFIC_CLASS
drop_class()
{
	drop "$1" "$2" match ip dsfield "$3" 0xfc
}

# drop_large FROM TO: packets of 4096 bytes and more. A small MTU would draw ICMP, after which the
# Soft-RoCE of Linux 6.1 retries a large send for ever, inside the kernel.
drop_large()
{
	drop "$1" "$2" match u16 0x1000 0xf000 at 2
}

# route_over ROUTER UPPER...: the router stops using its other uplinks.
route_over()
{
	# shellcheck disable=SC2154 # of clos.sh
	default_route "${@:2}" | ip "-${clos[family]}" -n "$1" -batch -
}

# Counts the UDP packets of IPv4 that reach each host with a low TTL, as traces would, and the rest.
count_arrivals()
{
	local number filter

	for ((number = 1; number <= clos_host_count; number++)); do
		filter="filter add dev gpu$number ingress protocol ip"
		cat <<-END
			qdisc add dev gpu$number clsact
			$filter prio 1 u32 match ip protocol 17 0xff match u8 0 0xf0 at 8 action pass index 1
			$filter prio 2 u32 match ip protocol 17 0xff action pass index 2
		END
	done | tc -batch -
}

# arrivals traces|probes
arrivals()
{
	local -A indexes=([traces]=1 [probes]=2)

	tc -s actions get action gact index "${indexes[$1]}" | awk '$1 == "Sent" { print $4; exit }'
}

probes_have_arrived()
{
	(($(arrivals probes) > 0))
}

no_hwcnt_runs()
{
	! pgrep -f 'hwcnt.* --agent|hwcnt.*probe .*--launch' >/dev/null
}

# check_kinds SNAPSHOT...: the verdict of "hwcnt check", and the kinds of its findings.
check_kinds()
{
	hwcnt check --json --saved "$@" >check.json || :
	jq -ec '[.status, ([.findings[].kind] | unique)]' check.json
}

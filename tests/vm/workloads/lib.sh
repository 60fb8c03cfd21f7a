# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# Senders that wait to be told, a pod, and readers of the JSON.

. "${BASH_SOURCE[0]%/*}/../lib.sh"
. "${BASH_SOURCE[0]%/*}/slurm_lib.sh"

pod_uid=0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0
pod_slice=/sys/fs/cgroup/kubepods.slice/kubepods-burstable.slice
pod_slice+=/kubepods-burstable-pod${pod_uid//-/_}.slice
pod_cgroup=$pod_slice/cri-containerd-$(printf '%064d' 7).scope

remove_cgroup()
{
	echo 1 >"$1/cgroup.kill"
	wait_for file_has "$1/cgroup.events" 'populated 0'
	find "$1" -depth -type d -delete
}

clean_up()
{
	stop_slurm
	[[ ! -d $pod_cgroup ]] || remove_cgroup /sys/fs/cgroup/kubepods.slice
	[[ ! -d /var/log/pods/research_trainer_$pod_uid ]] || umount /var/log
}

start_network()
{
	trap clean_up EXIT
	ordered_soft_roce_pair
	# Else both ends of a connection have one QP number, which would hide a mix-up of the two.
	rc_pair rxe_far rxe_far write 0 0
}

# The pod "trainer" in the namespace "research", as a kubelet lays it out.
add_pod()
{
	mkdir -p "$pod_cgroup"
	mount -t tmpfs logs /var/log
	mkdir -p "/var/log/pods/research_trainer_$pod_uid/main"
}

# in_pod COMMAND...
in_pod()
(
	echo 0 >"$pod_cgroup/cgroup.procs"
	"$@"
)

# sender NAME PACKETS [TIMEOUT [OPTION]]: prints a shell command. It connects rxe_near to rxe_far,
# sends so many request packets at "send NAME", and ends at "release NAME". Without a TIMEOUT it
# never resends, however slow the machine is.
sender()
{
	mkfifo -m 666 "$1.in"
	install -m 666 /dev/null "$1.out"
	echo "exec rc_pair -p ${4-} rxe_near rxe_far write $(($2 / 2)) 2048 ${3:-0} <>$1.in >$1.out"
}

# shellcheck disable=SC2034
declare -A near_qp far_qp

# await_senders NAME...: fills near_qp and far_qp.
await_senders()
{
	local name

	for name; do
		wait_for file_has "$name.out" connected
		read -r _ "near_qp[$name]" "far_qp[$name]" <"$name.out"
	done
}

# send NAME...
send()
{
	local name

	for name; do
		echo >"$name.in"
	done
	for name; do
		wait_for file_has "$name.out" 'done'
	done
}

# release NAME
release()
{
	echo >"$1.in"
	wait_for eval "! rdma resource show qp link rxe_near/1 | grep -q ' lqpn ${near_qp[$1]} '"
}

# lose_packets_of NAME: after rxe_near has sent them. The QP's number is 32 bytes into the packet.
lose_packets_of()
{
	tc -batch - <<-END
		qdisc add dev far clsact
		filter add dev far ingress protocol ip u32 match u32 ${far_qp[$1]} 0xffffff at 32 \
			action pass random determ drop $loss_period
	END
}

# counts_from_ip_header DEVICE: whether it is a Soft-RoCE that counts bytes.
counts_from_ip_header()
{
	[[ -e /sys/class/infiniband/$1/ports/1/hw_counters/sent_bytes ]]
}

declare -A stat_pids

# start_stat KIND...: runs "hwcnt stat --by KIND" until stop_stats, which leaves KIND.json.
start_stat()
{
	local kind

	for kind; do
		mkfifo "$kind.stop"
		hwcnt stat --by "$kind" --all --json --output "$kind.json" -- \
			sh -c ": >$kind.started; read -r _" <>"$kind.stop" &
		stat_pids[$kind]=$!
	done
	for kind; do
		wait_for test -e "$kind.started"
	done
}

stop_stats()
{
	local kind

	for kind in "${!stat_pids[@]}"; do
		echo >"$kind.stop"
	done
	for kind in "${!stat_pids[@]}"; do
		wait "${stat_pids[$kind]}"
	done
	stat_pids=()
}

# assert_port FILE DEVICE CONDITION: in jq, of the device's port. It may use these:
#
#	row(F)             the one workload for which F holds
#	rough(NAME)        whether a workload's counter is marked approximate
#	near(N)            whether a number is within 5% of N
#	adds_up(NAME)      whether the workloads' counts add up to the port's, which is not 0
assert_port()
{
	local path=".devices[] | select(.name == \"$2\") | .ports[0]"

	# shellcheck disable=SC2016 # the variables are jq's
	jq -e 'def row(f): [.workloads[] | select(f)] | if length == 1 then .[0] else error end;
		def rough($name): any(.approximate[]?; . == $name);
		def near($n): . >= 0.95 * $n and . <= 1.05 * $n;
		def adds_up($name): .counters[$name] > 0 and
			([.workloads[].counters[$name]] | add) == .counters[$name];'"
		$path | $3" "$1" >/dev/null 2>&1 ||
		fail "on $2, not: $3"$'\n'"$(jq -c "$path | .counters, .workloads[]?" "$1")"
}

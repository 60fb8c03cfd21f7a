# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Completion for hwcnt. It takes commands and options from --help, so that it is never out of date.

_hwcnt_offer()
{
	local word

	for word; do
		[[ $word != "${COMP_WORDS[COMP_CWORD]}"* ]] || COMPREPLY+=("$(printf %q "$word")")
	done
}

_hwcnt_offer_lines()
{
	local lines

	mapfile -t lines
	_hwcnt_offer "${lines[@]}"
}

_hwcnt_offer_entries()
{
	local entries=("$1"/*)

	[[ ! -e ${entries[0]} ]] || _hwcnt_offer "${entries[@]##*/}"
}

# The first word after "cc" that is an action, if the cursor is past it.
_hwcnt_cc_action()
{
	local word

	for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
		case $word in
		show | set | reset | stats | params | sim) echo "$word" && return ;;
		esac
	done
}

# Those in the help on standard input, except for the names that match $1.
_hwcnt_offer_options()
{
	_hwcnt_offer_lines < <(grep -o -- '--[a-z][a-z-]*' | grep -vxE -- "--($1)" | sort -u)
}

# Leaves out those that match $2. The value has to follow with no space.
_hwcnt_offer_parameters()
{
	_hwcnt_offer_lines < <("$1" cc params | sed -n 's/^\([rn]p_[a-z_]*\) .*/\1=/p' | grep -vxE "$2")
	[[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
}

_hwcnt_cc()
{
	local hwcnt=$1 word=$2 previous=$3 action help foreign=

	action=$(_hwcnt_cc_action)
	help=$("$hwcnt" cc ${action:+"$action"} --help 2>/dev/null)
	# All actions but sim share one help, which has options that some of them refuse or ignore.
	case $action in
	show) foreign='preset|clear' ;;
	set) foreign='clear|json' ;;
	reset) foreign='preset|clear|json' ;;
	stats) foreign=preset ;;
	params) foreign='preset|clear|sysfs|device|exclude' ;;
	esac

	if [[ $previous == -p || $previous == --preset ]]; then
		_hwcnt_offer mlx5 paper soft-roce
	elif [[ $previous == = || ${COMP_WORDS[COMP_CWORD]} == = ]] ||
		[[ $previous == -* && $help =~ \ "$previous"(,\ --[a-z]+)?\ [A-Z] ]]; then
		: # A number comes next.
	elif [[ $word == -* ]]; then
		_hwcnt_offer_options "$foreign" <<<"$help"
	else
		case $action in
		'') _hwcnt_offer show set reset stats params sim ;;
		show | reset | stats) _hwcnt_offer_entries /sys/class/infiniband ;;
		set)
			_hwcnt_offer_entries /sys/class/infiniband
			[[ $previous == set ]] || _hwcnt_offer_parameters "$hwcnt" ''
			;;
		sim)
			_hwcnt_offer_options '' <<<"$help"
			_hwcnt_offer_parameters "$hwcnt" '.p_enable='
			;;
		esac
	fi
}

_hwcnt()
{
	local hwcnt=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} wanted

	COMPREPLY=()
	case $previous:$word:$command in
	-d:* | --device:* | -x:* | --exclude:* | --via:*) wanted=devices ;;
	-c:* | --counter:*) wanted=counters ;;
	--netdev:* | --like:*) wanted=interfaces ;;
	--from:*) wanted=origins ;;
	--by:*) wanted=kinds ;;
	--fault:*) wanted=faults ;;
	--seed:* | --launch:* | --tclass:* | --gid-index:*) wanted=nothing ;;
	--sysfs:* | --pcap:* | --write:* | -o:* | --output:*) wanted=files ;;
	--since:* | --store:* | --config:* | --svg:*) wanted=files ;;
	--topology:* | --html:* | --node-name-map:* | --names:* | --mkey-file:*) wanted=files ;;
	--tls-*:*:export | --password-file:*) wanted=files ;;
	*:cc) wanted=cc ;;
	help:*:help) wanted=commands ;;
	cc:*:help) wanted=sim ;;
	*:help) wanted=nothing ;;
	--:*) wanted=programs ;;
	*:-*:*) wanted=options ;;
	*:fabric) wanted=options ;;
	*:explain) wanted=names ;;
	*:show | *:check | *:probe | *:watch | *:top | *:sample | *:optional) wanted=devices ;;
	*) wanted=files ;;
	esac
	if ((COMP_CWORD == 1)); then
		command=--help
		wanted=commands
		[[ $word != -* ]] || wanted=options
		_hwcnt_offer help
	fi

	case $wanted in
	commands) _hwcnt_offer_lines < <("$hwcnt" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p') ;;
	options) _hwcnt_offer_options '' < <("$hwcnt" "$command" --help 2>/dev/null) ;;
	kinds) _hwcnt_offer qp process job pod unit user ;;
	faults)
		_hwcnt_offer drop corrupt duplicate reorder mark delay not-ready qp-error port-down device-fatal
		compopt -o nospace 2>/dev/null
		;;
	counters) _hwcnt_offer_lines < <("$hwcnt" explain | sed '1d; s/ .*//') ;;
	names) _hwcnt_offer_lines < <({ "$hwcnt" explain && "$hwcnt" check --kinds && "$hwcnt" explain 'IBV_WC_*'; } | grep -Eo '^([a-z][a-z0-9_]*|IBV_WC_[A-Z_]*)') ;;
	devices) _hwcnt_offer_entries /sys/class/infiniband ;;
	interfaces) _hwcnt_offer_entries /sys/class/net ;;
	cc) _hwcnt_cc "$@" ;;
	sim) _hwcnt_offer sim ;;
	origins) _hwcnt_offer netlink sysfs ethtool ;;
	programs) _hwcnt_offer_lines < <(compgen -c -- "$word") ;;
	files | nothing) ;;
	esac
	# With no offer, bash would fall back on file names.
	[[ $wanted != @(cc|sim|nothing|commands|faults) ]] || compopt +o default 2>/dev/null
	return 0
}

complete -o default -F _hwcnt hwcnt

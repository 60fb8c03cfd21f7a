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

_hwcnt()
{
	local hwcnt=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} wanted

	COMPREPLY=()
	case $previous:$word:$command in
	-d:* | --device:* | -x:* | --exclude:*) wanted=devices ;;
	-c:* | --counter:*) wanted=counters ;;
	--netdev:* | --like:*) wanted=interfaces ;;
	--from:*) wanted=origins ;;
	--sysfs:* | --pcap:* | --write:* | -o:* | --output:*) wanted=files ;;
	--:*) wanted=programs ;;
	*:-*:*) wanted=options ;;
	cc:*:cc) wanted=actions ;;
	*:explain) wanted=counters ;;
	*:show | *:watch | *:top | *:sample | *:optional | *:cc) wanted=devices ;;
	*) wanted=files ;;
	esac
	if ((COMP_CWORD == 1)); then
		command=--help
		[[ $wanted == options ]] || wanted=commands
	fi

	case $wanted in
	commands) _hwcnt_offer_lines < <("$hwcnt" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p') ;;
	options) _hwcnt_offer_lines < <("$hwcnt" "$command" --help 2>/dev/null | grep -o -- '--[a-z][a-z-]*' | sort -u) ;;
	counters) _hwcnt_offer_lines < <("$hwcnt" explain | sed '1d; s/ .*//') ;;
	devices) _hwcnt_offer_entries /sys/class/infiniband ;;
	interfaces) _hwcnt_offer_entries /sys/class/net ;;
	actions) _hwcnt_offer show set reset stats params sim ;;
	origins) _hwcnt_offer netlink sysfs ethtool ;;
	programs) _hwcnt_offer_lines < <(compgen -c -- "$word") ;;
	files) ;;
	esac
}

complete -o default -F _hwcnt hwcnt

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash source-path=SCRIPTDIR
# The provider and the module are upgraded apart, so each must work with the other's last release.
# Both pairings run the released test of the verbs, which asks for nothing that came later.

. "${BASH_SOURCE[0]%/*}/../lib.sh"

: "${HWCNT_RELEASED_BUILD:?tests/vm/pairings/start runs this suite}"

# build_id MODULE_FILE
build_id()
{
	readelf -n "$1" | sed -n 's/^ *Build ID: //p' | grep .
}

# The note's header and its name take 16 bytes.
loaded_build_id()
{
	od -An -v -tx1 -j16 /sys/module/hwcnt/notes/.note.gnu.build-id | tr -d ' \n'
}

# load_module MODULE_FILE
load_module()
{
	local current released

	current=$(build_id "$HWCNT_CURRENT_MODULE")
	released=$(build_id "$HWCNT_RELEASED_MODULE")
	[[ $current != "$released" ]] || fail "the two modules cannot be told apart"
	rmmod hwcnt
	modprobe -a ib_core ib_uverbs
	insmod "$1"
}

# Prints the real path of each hwcnt library that the dynamic loader has logged as started.
loaded_providers()
{
	sed -n 's/.*calling init: \(.*libhwcnt[^/]*\)$/\1/p' loader.* | xargs realpath | sort -u
}

# assert_pairing_works PROVIDER_BUILD MODULE_FILE
assert_pairing_works()
{
	local provider

	load_module "$2"
	veth_pair
	add_hwcnt
	HWCNT_TEST_DEVICE=hwcnt0 HWCNT_TEST_NETDEV=near HWCNT_TEST_PEER=far \
		LD_LIBRARY_PATH=$1/lib RDMAV_DRIVERS=$1/lib/libhwcnt LD_DEBUG=files LD_DEBUG_OUTPUT=loader \
		LD_PRELOAD=${preload-} "$HWCNT_RELEASED_BUILD/tests/test_verbs" 2>&1 | tee results

	provider=$(realpath -e "$1/lib/libhwcntdv.so.1")
	assert_equal "$(loaded_providers)" "$provider" "the provider"
	assert_equal "$(loaded_build_id)" "$(build_id "$2")" "the module"
	# A test can skip itself, and these are the ones that show rules counting exactly.
	grep -q 'OK ] a_plain_read_is_exact' results
	grep -q 'OK ] roce_fields_match' results
	echo "figure: $(grep -c 'OK ]' results) tests, with $provider on module $(loaded_build_id)"
}

test_the_released_provider_on_the_current_module()
{
	# That test fills max_masks and expects room for more rules. Now only the rules are limited.
	SKIP_TESTS=a_table_holds_max_masks preload=$HWCNT_BUILD/tests/libskip_tests.so \
		assert_pairing_works "$HWCNT_RELEASED_BUILD" "$HWCNT_CURRENT_MODULE"
}

test_the_current_provider_on_the_released_module()
{
	assert_pairing_works "$HWCNT_BUILD" "$HWCNT_RELEASED_MODULE"
}

// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
// Numbers, as the command prints them.

function formatCount(count) {
	return count.toLocaleString('en-US');
}

function formatAmount(count, noun) {
	return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

function formatInUnits(number, units) {
	let unit = 0;

	for (; number >= 999.5 && unit < units.length - 1; unit++)
		number /= 1000;
	return (number < 999.5 ? Number(number.toPrecision(3)) : Math.round(number)) + units[unit];
}

function formatScaled(number) {
	return formatInUnits(number, ['', 'k', 'M', 'G', 'T', 'P']);
}

function formatTime(ns) {
	return ns ? formatInUnits(ns, [' ns', ' \u00b5s', ' ms', ' s']) : '0';
}

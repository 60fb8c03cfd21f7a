// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

const FEW_FINDINGS = 6;

// placeOf(finding) names where it was seen. Advice is left to the next finding, if that has the same.
function findingsList(findings, unlisted, placeOf) {
	const list = some => element('ul', { class: 'findings' }, ...some.map((finding, i) =>
		element('li', {},
			element('b', { class: finding.severity }, finding.severity),
			element('div', {},
				element('b', {}, placeOf(finding)), `: ${finding.text}`,
				finding.advice && finding.advice !== some[i + 1]?.advice &&
					remark(finding.advice)))));
	const rest = findings.slice(FEW_FINDINGS);

	return element('div', {},
		findings.length ? list(findings.slice(0, FEW_FINDINGS)) : remark('None.'),
		rest.length && element('details', {},
			element('summary', {}, `${formatCount(rest.length)} more`), list(rest)),
		unlisted && remark(`Not listed: ${formatAmount(unlisted, 'lesser finding')}.`));
}

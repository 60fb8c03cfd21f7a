// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
// The page of "hwcnt fabric". html.c gives the data. A figure that is missing is unknown.

function formatEnd(end) {
	return (end.node.name ?? end.node) + (end.port === undefined ? '' : `/${end.port}`);
}

function formatEnds({ ends }) {
	return ends.map(formatEnd).join(' \u2194 ');
}

function formatPlace(finding) {
	return finding.hosts?.join(', ') ?? formatEnds(finding);
}

function describeNode(node) {
	return [node.name, node.id, ...node.kinds].join('\n');
}

function describeCable(cable) {
	return [formatEnds(cable), ...cable.kinds].join('\n');
}

// Joins the links, the silent nodes and the findings, by GUID, since names need not differ.
function assemble() {
	const nodes = new Map(), cables = [], plugged = new Map();
	const sockets = ends => ends.map(end => `${end.guid}/${end.port}`).sort().join();

	function nodeOf({ guid, node, is_switch }) {
		if (!nodes.has(guid))
			nodes.set(guid, { id: guid, name: node, isSwitch: is_switch, cables: [], kinds: new Set() });
		return nodes.get(guid);
	}

	function addCable(link) {
		const cable = {
			...link, kinds: new Set(), ends: link.ends.map(end => ({ ...end, node: nodeOf(end) })),
		};

		// The link is up, and what is behind it has never answered.
		if (cable.ends.length === 1) {
			const node = nodeOf({ guid: `unknown ${nodes.size}`, node: '?' });

			cable.ends.push({ node: Object.assign(node, { isSilent: true }) });
		}
		for (const end of cable.ends) {
			end.node.cables.push(cable);
			end.node.isPresent ||= Boolean(cable.state);
		}
		plugged.set(sockets(link.ends), cable);
		cables.push(cable);
		return cable;
	}

	data.links.forEach(addCable);
	data.silent.forEach(each => { nodeOf(each).isSilent = true; });
	for (const { ends, severity, kind } of data.findings) {
		if (!RANKS[severity] || !ends)
			continue;
		// A cable that has gone from between two nodes that are still there is only in its finding.
		const place = plugged.get(sockets(ends)) ??
			(ends.length === 2 ? addCable({ ends }) : nodeOf(ends[0]));

		place.severity = worse(place.severity, severity);
		place.kinds.add(kind);
	}
	cables.sort(worstFirst);
	return { nodes: [...nodes.values()], cables };
}

function cableTable(cables) {
	const isRate = Boolean(data.interval_ns);
	const figure = (heading, key, side) => ({
		heading, format: formatScaled,
		value: ({ ends }) => ends[side][key] ?? null,
		isLowerBound: ({ ends }) => ends[side].at_least?.includes(key),
	});
	const pair = (heading, key) => [figure(`${heading} A`, key, 0), figure(`${heading} B`, key, 1)];

	return sortableTable([
		{ heading: 'End A', value: cable => formatEnd(cable.ends[0]) },
		{ heading: 'End B', value: cable => formatEnd(cable.ends[1]) },
		{ heading: 'Findings', value: cable => [...cable.kinds].join(', ') || null },
		{ heading: 'State', value: cable => cable.state ?? 'gone' },
		{ heading: 'Gb/s', format: String, value: cable => cable.rate_bps / 1e9 || null },
		{ heading: 'Lanes', format: String, value: cable => cable.width || null },
		...pair('Errors', 'errors'),
		...pair(isRate ? 'Bit/s from' : 'Bytes from', 'sent'),
		...pair(isRate ? 'Wait/s' : 'Wait', 'wait'),
	], cables, MOST_ROWS);
}

document.title = 'hwcnt fabric';
document.body.append(element('header', {},
	element('h1', {}, `${data.status}: ${data.summary}`),
	remark(`Swept on ${new Date(1000 * data.time_s).toUTCString()}. ` + (data.interval_ns ?
		`The figures are of the ${formatTime(data.interval_ns)} before.` :
		'The figures are totals since each counter was last reset.'))));
addSection('findings', 'Findings', findingsList(data.findings, 0, formatPlace));
addFabric(assemble(), {
	heading: 'Cables', noun: 'cable', placeholder: 'Name or GUID', absent: 'gone',
	rowsOf: cables => cables, tableOf: cableTable,
});

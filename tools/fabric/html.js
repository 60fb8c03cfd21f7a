// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
// The page of "hwcnt fabric". html.c gives the data. A figure that is missing is unknown.

const MOST_ROWS = 200;
const RANKS = { critical: 2, warning: 1 };
const worse = (a, b) => (RANKS[b] ?? 0) > (RANKS[a] ?? 0) ? b : a;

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
	return [node.name, node.guid, ...node.kinds].join('\n');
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
			nodes.set(guid, { guid, name: node, isSwitch: is_switch, cables: [], kinds: new Set() });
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
	cables.sort((a, b) => (RANKS[b.severity] ?? 0) - (RANKS[a.severity] ?? 0));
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

function addFabric({ nodes, cables }) {
	const search = element('input', { type: 'search', placeholder: 'Name or GUID', 'aria-label': 'Node' });
	const listing = element('div', {});
	const drawing = drawFabric(nodes, cables, node => {
		search.value = search.value === node.guid ? '' : node.guid;
		list();
	});
	const key = (look, text) => element('span', { class: look }, text);

	function list() {
		const wanted = search.value.trim().toLowerCase();
		const found = new Set(nodes.filter(node =>
			node.name.toLowerCase().includes(wanted) || node.guid.includes(wanted)));
		const rows = cables.filter(cable => cable.ends.some(end => found.has(end.node)));

		drawing.light(found.size === 1 ? [...found][0] : null);
		listing.replaceChildren(cableTable(rows), remark(rows.length > MOST_ROWS ?
			`The first ${MOST_ROWS} of ${formatCount(rows.length)} cables. Sorting goes over them all.` :
			`${formatAmount(rows.length, 'cable')}.`));
	}

	search.addEventListener('input', list);
	addSection('fabric', 'The fabric',
		element('div', { class: 'controls' },
			key('critical', '\u25a0 critical'), key('warning', '\u25a0 warning'),
			key('silent', '\u25cf silent'), key('faint', '- - gone'),
			remark('A small square is a host\'s port. Click on a node to see its cables.')),
		element('div', { class: 'wide' }, drawing.canvas));
	addSection('cables', 'Cables',
		element('div', { class: 'controls' }, search,
			remark('The worst first. A click on a heading sorts. A dash is unknown.')),
		listing);
	list();
}

document.title = 'hwcnt fabric';
document.body.append(element('header', {},
	element('h1', {}, `${data.status}: ${data.summary}`),
	remark(`Swept on ${new Date(1000 * data.time_s).toUTCString()}. ` + (data.interval_ns ?
		`The figures are of the ${formatTime(data.interval_ns)} before.` :
		'The figures are totals since each counter was last reset.'))));
addSection('findings', 'Findings', findingsList(data.findings, 0, formatPlace));
addFabric(assemble());

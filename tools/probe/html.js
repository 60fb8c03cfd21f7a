// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
// The page of "hwcnt probe". html.c gives the data. A link is one direction, and a cable is all
// the links between two nodes.

function formatLink({ from, to }) {
	return `${from.name} \u2192 ${to.name}`;
}

function describeNode(node) {
	const addresses = node.aliases.filter(address => address !== node.name);

	return [node.name, ...addresses.slice(0, 4), ...node.kinds].join('\n');
}

function describeCable({ ends, links }) {
	const faults = links.filter(link => link.severity)
		.map(link => `${formatLink(link)}: ${[...link.kinds].join(', ')}`);
	const names = ends.map(end => end.node.name).join(' \u2194 ');
	const ofPorts = ends.flatMap(({ node }) => [...node.isSwitch ? [] : node.kinds]);

	return [...faults.length ? faults : [names], ...ofPorts].join('\n');
}

function mark(place, { severity, kind }) {
	place.severity = worse(place.severity, severity);
	place.kinds.add(kind);
}

function listIn(map, key) {
	if (!map.has(key))
		map.set(key, []);
	return map.get(key);
}

function markPorts(ports, finding) {
	const hosts = new Set(finding.hosts);

	for (const port of ports.filter(each => hosts.has(each.host))) {
		if (finding.device && (port.device !== finding.device || port.port !== finding.port))
			continue;
		mark(port, finding);
		port.isSilent ||= finding.kind === 'host_silent';
	}
}

// A finding gives the ends by their addresses, and an end that did not answer has none. It may name
// a link that no trace took, such as an uplink that is down, and that is added to the links.
function markLinks(nodes, links, findings) {
	const owners = new Map(nodes.flatMap(node => node.aliases.map(address => [address, node])));
	const keyOf = (from, to) => `${from?.aliases[0]} ${to?.aliases[0]}`;
	const blamed = new Map();

	for (const link of links.filter(each => each.loss !== undefined))
		listIn(blamed, keyOf(link.from, link.to)).push(link);
	for (const finding of findings) {
		for (const named of finding.links ?? []) {
			const from = owners.get(named.from[0]), to = owners.get(named.to[0]);
			const isLoss = finding.kind !== 'uplinks_missing';
			const places = (isLoss && blamed.get(keyOf(from, to))) || [];

			if (!places.length && from && to) {
				places.push({ from, to, kinds: new Set() });
				links.push(places[0]);
			}
			(places.length ? places : [from ?? to]).filter(Boolean).forEach(each => mark(each, finding));
		}
	}
}

function joinLinks(links) {
	const between = new Map();

	for (const link of links)
		listIn(between, [link.from.index, link.to.index].sort().join()).push(link);
	return [...between.values()].map(own => {
		const arrows = own.filter(link => link.severity);
		const cable = {
			links: own, arrows, ends: [{ node: own[0].from }, { node: own[0].to }],
			severity: arrows.map(link => link.severity).reduce(worse, undefined),
			state: (arrows.length ? arrows : own).some(link => link.sent !== undefined),
		};

		cable.ends.forEach(end => end.node.cables.push(cable));
		return cable;
	}).sort(worstFirst);
}

function assemble() {
	const nodes = data.nodes.map((node, index) => ({
		...node, index, id: node.addresses[0] ?? node.name, aliases: node.addresses,
		isSwitch: node.host === undefined, isLeaf: node.tier === 1, isPresent: !node.is_unseen,
		cables: [], kinds: new Set(),
	}));
	const links = data.links.map(link => ({ ...countsOf(link, nodes), loss: link[4], kinds: new Set() }));
	const ports = nodes.filter(node => !node.isSwitch);
	const faults = data.findings.filter(finding => RANKS[finding.severity]);

	markLinks(nodes, links, faults);
	faults.filter(finding => finding.hosts).forEach(finding => markPorts(ports, finding));
	return { nodes, ports, cables: joinLinks(links) };
}

function linkTable(links) {
	return element('div', {},
		sortableTable([
			{ heading: 'From', value: link => link.from.name },
			{ heading: 'To', value: link => link.to.name },
			{ heading: 'Findings', value: link => [...link.kinds].join(', ') || null },
			{ heading: 'Its own loss', format: formatShare, value: link => link.loss ?? null },
			...countColumns('Loss of its paths'),
		], links, MOST_ROWS),
		remark('The counts are of the whole paths that cross a link, so they include the loss on ' +
			'other links. A link\'s own loss is of the kind of probe that its finding names.'));
}

const fabric = assemble();

document.title = 'hwcnt probe';
document.body.append(element('header', {},
	element('h1', {}, `${data.status}: ${data.summary}`),
	remark(`Probed on ${new Date(1000 * data.time_s).toUTCString()}.`),
	...data.coverage.split('\n').filter(Boolean).map(remark)));
data.findings.forEach((finding, i) => { finding.place = data.places[i]; });
addSection('findings', 'Findings', findingsList(data.findings, 0, finding => finding.place));
if (fabric.nodes.length)
	addFabric(fabric, {
		heading: 'Links', noun: 'link', placeholder: 'Name or address', absent: 'not seen',
		rowsOf: cables => cables.flatMap(cable => cable.links).sort(worstFirst), tableOf: linkTable,
	});
if (data.matrix)
	addMatrix(fabric.ports);
if (data.lossy_pairs)
	addPairs(fabric.ports);

// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
// Sorts a fabric's nodes into tiers. Only traces tell which switch is a leaf; a sweep does not.

const collator = new Intl.Collator('en', { numeric: true });
const byName = (a, b) => collator.compare(a.name, b.name) || collator.compare(a.id, b.id);
const switchesBeside = node => [...node.neighbours].filter(each => each.isSwitch);

// A spine may have a host or two, such as the subnet manager's. A leaf that is nearly empty
// differs from it in having the uplinks of a full one.
function findLeaves(switches) {
	if (switches.some(node => node.isLeaf))
		return switches.filter(node => node.isLeaf);

	const most = Math.max(0, ...switches.map(node => node.hosts.length));
	const full = switches.filter(node => !most || 4 * node.hosts.length > most);

	return switches.filter(node => full.includes(node) || (node.hosts.length && full.some(leaf =>
		switchesBeside(node).every(uplink => leaf.neighbours.has(uplink)))));
}

// Returns the rows of switches from the leaves up, and the hosts that are on no switch. Gives each
// switch its hosts. A host with several ports is there once for each.
function arrangeInTiers(nodes, cables) {
	const switches = nodes.filter(node => node.isSwitch).sort(byName);
	const rows = [], placed = new Set(), housed = new Set();

	for (const node of nodes)
		Object.assign(node, { neighbours: new Set(), hosts: [] });
	for (const cable of cables) {
		for (const [near, far] of [cable.ends, [...cable.ends].reverse()]) {
			near.node.neighbours.add(far.node);
			if (near.node.isSwitch && !far.node.isSwitch) {
				near.node.hosts.push({ node: far.node, cable, port: near.port });
				housed.add(far.node);
			}
		}
	}
	for (let row = findLeaves(switches); row.length;) {
		row.forEach((node, i) => {
			node.place = (i + 0.5) / row.length;
			node.hosts.sort((a, b) => a.port - b.port);
			placed.add(node);
		});
		rows.push(row);

		// Each goes above the middle of those below it, so that few cables cross. The top
		// tier reaches everywhere, and stays in the order of its names.
		const middles = new Map(switches.filter(node => !placed.has(node)).map(node => {
			const below = switchesBeside(node).filter(each => placed.has(each));

			return [node, below.reduce((sum, each) => sum + each.place, 0) / below.length];
		}));
		const reached = [...middles.keys()].filter(node => !Number.isNaN(middles.get(node)));

		row = reached.length && reached.length < middles.size ?
			reached.sort((a, b) => Math.round(8 * middles.get(a)) - Math.round(8 * middles.get(b))) :
			[...middles.keys()];
	}
	return { rows, strays: nodes.filter(node => !node.isSwitch && !housed.has(node)).sort(byName) };
}

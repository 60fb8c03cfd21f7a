// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
// Draws the tiers. What is healthy stays faint, so that a fault shows among thousands of cables.

const DRAWING = { width: 1130, slot: 17, wideSlot: 84, cell: 9, gap: 92, letter: 6 };
const RANKS = { critical: 2, warning: 1 };
const worse = (a, b) => (RANKS[b] ?? 0) > (RANKS[a] ?? 0) ? b : a;
const worstFirst = (a, b) => (RANKS[b.severity] ?? 0) - (RANKS[a.severity] ?? 0);

function shorten(name, length) {
	const letters = [...name];

	return letters.length <= length ? name :
		`${letters.slice(0, length - 6).join('')}\u2026${letters.slice(-5).join('')}`;
}

function upright(x, y, attributes, text) {
	return shape('text', { transform: `translate(${x + 4} ${y})rotate(-90)`, ...attributes }, text);
}

function lookOf(node, severity) {
	return node.isSilent ? 'silent' : (severity ?? 'healthy') + (node.isPresent ? '' : ' gone');
}

// Gives each switch its box and each host its cell, from the top tier down. Returns the height.
function layOut(rows, width) {
	let top = 4;

	for (const row of [...rows].reverse()) {
		const slot = width / row.length, isWide = slot >= DRAWING.wideSlot;
		const longest = Math.max(...row.map(node => [...node.name].length));
		const letters = Math.min(longest, isWide ? Math.floor(slot / DRAWING.letter) - 4 : 14, 32);
		const length = Math.max(letters, 6) * DRAWING.letter + 14;
		const [w, h] = isWide ? [length, 22] : [Math.min(slot - 3, 20), length];
		const columns = Math.max(1, Math.min(Math.floor((slot - 2) / DRAWING.cell), 10));
		let bottom = top + h;

		row.forEach((node, i) => {
			const x = (i + 0.5) * slot, across = Math.min(columns, node.hosts.length);

			node.box = { x, top, w, h, isWide, letters };
			node.hosts.forEach((host, j) => {
				host.x = x + (j % across - (across - 1) / 2) * DRAWING.cell;
				host.y = top + h + 14 + Math.floor(j / across) * DRAWING.cell;
				bottom = Math.max(bottom, host.y + DRAWING.cell);
			});
		});
		row.bottom = bottom;
		top = bottom + DRAWING.gap;
	}
	return rows[0]?.bottom ?? 0;
}

function cablePath({ ends }) {
	const [upper, lower] = ends.map(end => end.node.box).sort((a, b) => a.top - b.top);

	if (upper.top === lower.top)
		return `M${upper.x} ${upper.top + upper.h}q${(lower.x - upper.x) / 2} 40 ${lower.x - upper.x} 0`;
	return `M${upper.x} ${upper.top + upper.h}L${lower.x} ${lower.top}`;
}

// It is past the middle, so that the two of a cable that is bad both ways stay apart.
function drawArrow({ from, to, severity }) {
	const edge = (box, other) => box.top + (box.top <= other.top ? box.h : 0);
	const [a, b] = [from.box, to.box];
	const isLevel = a.top === b.top, share = 0.65;
	const [dx, dy] = [b.x - a.x, edge(b, a) - edge(a, b)];
	const sag = isLevel ? 80 * share * (1 - share) : 0;

	return shape('path', {
		class: `arrow ${severity}`, d: 'M8 0L-7 7V-7z',
		transform: `translate(${a.x + share * dx} ${edge(a, b) + share * dy + sag})` +
			`rotate(${Math.atan2(dy, dx) * 180 / Math.PI})`,
	});
}

function drawSwitch(node, choose) {
	const { x, top, w, h, isWide, letters } = node.box;
	const name = shorten(node.name, letters), centred = { 'text-anchor': 'middle' };
	const worst = node.cables.map(cable => cable.severity).reduce(worse, node.severity);
	const group = shape('g', { class: `switch ${lookOf(node, worst)}` },
		shape('title', {}, describeNode(node)),
		shape('rect', { x: x - w / 2, y: top, width: w, height: h, rx: 2 }),
		isWide ? shape('text', { x, y: top + 15, ...centred }, name) :
			upright(x, top + h / 2, centred, name));

	group.addEventListener('click', () => choose(node));
	return group;
}

function drawHost({ node, cable, x, y }, choose) {
	const look = lookOf(node, worse(cable?.severity, node.severity));
	const size = DRAWING.cell + (look.startsWith('healthy') ? -2 : 1);
	const cell = shape('rect',
		{ class: `host ${look}`, x: x - size / 2, y: y - size / 2, width: size, height: size },
		shape('title', {}, cable ? describeCable(cable) : describeNode(node)));

	cell.addEventListener('click', () => choose(node));
	return cell;
}

// There is room for one name under a leaf.
function nameBadHosts(leaf, y) {
	const severityOf = ({ node, cable }) => worse(cable.severity, node.severity);
	const bad = leaf.hosts.filter(host => host.node.isSilent || severityOf(host));
	const more = bad.length > 1 ? ` +${bad.length - 1}` : '';

	return bad.length && upright(leaf.box.x, y,
		{ class: `name ${lookOf(bad[0].node, severityOf(bad[0]))}`, 'text-anchor': 'end' },
		shorten(bad[0].node.name, 15 - more.length) + more);
}

// choose(node) is called after a click. The result has light(node), which shows a node's cables.
function drawFabric(nodes, cables, choose) {
	const { rows, strays } = arrangeInTiers(nodes, cables);
	const width = Math.max(DRAWING.width, ...rows.map(row => row.length * DRAWING.slot));
	const trunks = cables.filter(cable => cable.ends.every(end => end.node.isSwitch));
	const paths = some => [...new Set(some.map(cablePath))].join('');
	let height = layOut(rows, width);
	const names = (rows[0] ?? []).map(leaf => nameBadHosts(leaf, height + 2)).filter(Boolean);
	const lit = shape('path', { class: 'cable lit' });

	height += Math.max(0, ...names.map(name => name.textContent.length)) * (DRAWING.letter + 1);
	const perLine = Math.floor(width / DRAWING.cell) - 1;
	const hosts = [...rows.flat().flatMap(node => node.hosts), ...strays.map((node, i) => ({
		node, cable: node.cables[0],
		x: (i % perLine + 1) * DRAWING.cell,
		y: height + (Math.floor(i / perLine) + 2) * DRAWING.cell,
	}))];

	height += strays.length ? (Math.ceil(strays.length / perLine) + 2) * DRAWING.cell : 0;
	const canvas = shape('svg', {
		class: 'fabric', role: 'img', 'aria-label': 'The fabric, by tiers',
		viewBox: `0 0 ${width} ${height + 16}`, style: `min-width: ${0.85 * width}px`,
	}, shape('path', {
		class: 'cable', d: paths(trunks.filter(cable => cable.state)),
		opacity: trunks.length > 200 ? 0.3 : 0.7,
	}), lit);

	// One at a time, since a call cannot take as many arguments as a fabric has hosts.
	for (const part of [
		...trunks.filter(cable => cable.severity).reverse().map(cable => shape('path',
			{ class: `cable bad ${cable.severity}${cable.state ? '' : ' gone'}`, d: cablePath(cable) },
			shape('title', {}, describeCable(cable)))),
		...trunks.flatMap(cable => cable.arrows ?? []).map(drawArrow),
		...rows.flat().map(node => drawSwitch(node, choose)),
		...hosts.map(host => drawHost(host, choose)),
		...names,
	])
		canvas.append(part);
	return {
		canvas,
		light: node => lit.setAttribute('d',
			paths(trunks.filter(cable => cable.ends.some(end => end.node === node)))),
	};
}

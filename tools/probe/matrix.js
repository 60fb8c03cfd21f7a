// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
// The loss between hosts, as it was counted. matrix.c gives the data.

const MATRIX = { side: 768, largestCell: 28, line: 12, letters: 24 };
const SHADES = [
	{ look: 'lost-least', text: 'under 0.02% lost', has: share => share < 0.0002 },
	{ look: 'lost-few', text: 'under 0.5%', has: share => share < 0.005 },
	{ look: 'lost-some', text: 'under 5%', has: share => share < 0.05 },
	{ look: 'lost-many', text: '5% or more', has: share => share < 1 },
	{ look: 'lost-all', text: 'all lost', has: () => true },
];

// Rounding must not turn "nearly all" into "all".
function formatShare(share) {
	if (share >= 0.9995 && share < 1)
		return '>99.9%';
	return `${Number((100 * share).toPrecision(share >= 0.1 ? 3 : 2))}%`;
}

function countsOf([from, to, sent, lost], ends) {
	return { from: ends[from], to: ends[to], sent, lost };
}

function countColumns(shareHeading) {
	return [
		{ heading: 'Probes', format: formatCount, value: row => row.sent ?? null },
		{ heading: 'Lost', format: formatCount, value: row => row.sent ? row.lost : null },
		{ heading: shareHeading, format: formatShare, value: row => row.sent ? row.lost / row.sent : null },
	];
}

function nameGroups({ starts, by_port }, ports) {
	const nameOf = port => by_port ? `${port.device}/${port.port}` : port.host;

	return starts.map((start, i) => {
		const first = nameOf(ports[start]), last = nameOf(ports[(starts[i + 1] ?? ports.length) - 1]);

		return { first, name: first === last ? first : `${first} \u2026 ${last}` };
	});
}

function drawAxes(groups, size) {
	const step = Math.ceil(MATRIX.line / size);

	return groups.flatMap((group, i) => {
		const name = shorten(group.first, MATRIX.letters), middle = (i + 0.5) * size;

		return i % step ? [] : [
			shape('text', { x: -4, y: middle + 4, 'text-anchor': 'end' }, name),
			upright(middle, -4, {}, name),
		];
	});
}

// One path for each shade, since an element for each cell would be slow.
function drawCells(cells, size) {
	const inner = size > 8 ? size - 1 : size;
	const shadeOf = ([, , sent, lost]) => SHADES.find(shade => shade.has(lost / sent));

	return SHADES.map(shade => shape('path', {
		class: shade.look,
		d: cells.filter(cell => shadeOf(cell) === shade)
			.map(([from, to]) => `M${to * size} ${from * size}h${inner}v${inner}h${-inner}z`).join(''),
	}));
}

function drawMatrix(groups, cells, readout) {
	const size = Math.min(Math.floor(MATRIX.side / groups.length), MATRIX.largestCell);
	const longest = Math.max(...groups.map(group => [...group.first].length));
	const side = size * groups.length, margin = 7 * Math.min(longest, MATRIX.letters) + 10;
	const whole = margin + side + 1;
	const frame = shape('rect', { class: 'frame', width: side, height: side });
	const canvas = shape('svg', {
		class: 'matrix', role: 'img', 'aria-label': 'The loss from each host to each other',
		viewBox: `${-margin} ${-margin} ${whole} ${whole}`, style: `width: ${whole}px`,
	}, frame, ...drawCells(cells, size), ...drawAxes(groups, size));

	canvas.addEventListener('pointermove', event => {
		const point = new DOMPoint(event.clientX, event.clientY)
			.matrixTransform(canvas.getScreenCTM().inverse());
		const from = Math.floor(point.y / size), to = Math.floor(point.x / size);
		const [, , sent, lost] = cells.find(cell => cell[0] === from && cell[1] === to) ?? [];

		if (!groups[from] || !groups[to])
			return;
		readout.textContent = `${groups[from].name} \u2192 ${groups[to].name}: ` + (sent ?
			`${formatCount(lost)} of ${formatCount(sent)} lost (${formatShare(lost / sent)})` :
			'no valid probes');
	});
	return canvas;
}

function addMatrix(ports) {
	const { cells, group_size, by_port } = data.matrix;
	const readout = element('p', { id: 'readout' }, 'Point at a cell to see its counts.');
	const members = by_port ? 'ports' : 'hosts';

	addSection('matrix', `Loss between ${members}`,
		element('div', { class: 'controls' },
			...SHADES.map(({ look, text }) => element('span', {}, legendKey(look, '\u25a0 '), text)),
			element('span', {}, '\u25a1 no valid probes')),
		remark('A row sends, and a column receives. These are counts in the job\'s class, and no ' +
			'verdicts: a sound fabric also loses a few probes.' +
			(group_size > 1 ? ` A row or a column is the sum of ${group_size} ${members}.` : '')),
		readout, drawMatrix(nameGroups(data.matrix, ports), cells, readout));
}

function addPairs(ports) {
	addSection('pairs', 'The pairs of ports that lost most',
		sortableTable([
			{ heading: 'Sender', value: pair => pair.from.name },
			{ heading: 'Receiver', value: pair => pair.to.name },
			...countColumns('Loss'),
		], data.pairs.map(pair => countsOf(pair, ports))),
		remark(`${data.pairs.length} of the ${formatAmount(data.lossy_pairs, 'pair')} that lost any probe.`));
}

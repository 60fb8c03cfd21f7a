// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
// A fabric's drawing, and below it a table that a click or a search narrows to some nodes.
//
// A node has id, name and cables, and may have aliases, severity, isSwitch, isLeaf, isSilent and
// isPresent. A cable has two ends, each with a node; a state unless it is absent; and may have a
// severity and arrows. The page defines describeNode(node) and describeCable(cable).

const MOST_ROWS = 200;

function legendKey(look, text) {
	return element('span', { class: look }, text);
}

// An exact match stands alone, since 10.0.0.1 is also a part of 10.0.0.10.
function findNodes(nodes, text) {
	const wanted = text.trim().toLowerCase();
	const words = node => [node.name.toLowerCase(), node.id.toLowerCase(), ...node.aliases ?? []];
	const exact = nodes.filter(node => words(node).includes(wanted));

	if (wanted && exact.length)
		return exact;
	return nodes.filter(node => words(node).some(word => word.includes(wanted)));
}

// A large fabric is wider than the window.
function scrollToFault(frame) {
	const fault = frame.querySelector('.switch.critical') ?? frame.querySelector('.switch.warning');

	if (fault)
		frame.scrollLeft = fault.getBoundingClientRect().x - frame.getBoundingClientRect().x -
			frame.clientWidth / 2;
}

// rowsOf(cables) gives the rows, which noun names, and tableOf(rows) their table.
function addFabric({ nodes, cables }, { heading, noun, placeholder, absent, rowsOf, tableOf }) {
	const search = element('input', { type: 'search', placeholder, 'aria-label': 'Node' });
	const listing = element('div', {});
	const drawing = drawFabric(nodes, cables, node => {
		search.value = search.value === node.id ? '' : node.id;
		list();
	});
	const frame = element('div', { class: 'wide' }, drawing.canvas);

	function list() {
		const found = new Set(findNodes(nodes, search.value));
		const rows = rowsOf(cables.filter(cable => cable.ends.some(end => found.has(end.node))));

		drawing.light(found.size === 1 ? [...found][0] : null);
		listing.replaceChildren(tableOf(rows), remark(rows.length > MOST_ROWS ?
			`The first ${MOST_ROWS} of ${formatAmount(rows.length, noun)}. Sorting goes over them all.` :
			`${formatAmount(rows.length, noun)}.`));
	}

	search.addEventListener('input', list);
	addSection('fabric', 'The fabric',
		element('div', { class: 'controls' },
			legendKey('critical', '\u25a0 critical'), legendKey('warning', '\u25a0 warning'),
			legendKey('silent', '\u25cf silent'), legendKey('faint', `- - ${absent}`),
			remark(`A small square is a host's port. Click on a node to see its ${noun}s.`)),
		frame);
	addSection('cables', heading,
		element('div', { class: 'controls' }, search,
			remark('The worst first. A click on a heading sorts. A dash is unknown.')),
		listing);
	list();
	scrollToFault(frame);
}

// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
// Plots of whole numbers against time in nanoseconds, with axes and a zoom.

const MARGIN = { left: 72, right: 36, top: 22, bottom: 6, timeLabels: 18 };
const SHORTEST_VIEW_NS = 10;
const SHORTEST_DRAG = 4;

function scale([low, high], [first, last]) {
	return value => first + (value - low) / (high - low) * (last - first);
}

// At most about `count` multiples of 1, 2 or 5 times a power of ten.
function ticks([low, high], count) {
	const least = Math.max((high - low) / count, 1);
	const power = 10 ** Math.floor(Math.log10(least));
	const step = power * [1, 2, 5, 10].find(factor => factor * power >= least);
	const values = [];

	for (let i = Math.ceil(low / step); i * step <= high; i++)
		values.push(i * step || 0);
	return values;
}

// With every digit, so that labels still differ far into a zoom.
function formatInstant(ns, [from, to]) {
	const [size, unit] = [[1e9, 's'], [1e6, 'ms'], [1e3, '\u00b5s'], [1, 'ns']]
		.find(([each]) => each === 1 || Math.max(-from, to) >= each);

	return `${ns / size} ${unit}`;
}

// A plot has a title, a height, format(value), range(view) and draw(view, x, y).
function drawPlot(plot, view, x, top, hasTimeLabels) {
	const [left, right] = view.map(x), bottom = top + plot.height;
	const range = plot.range(view), y = scale(range, [bottom, top]);
	const line = (x1, y1, x2, y2) => shape('line', { class: 'grid', x1, y1, x2, y2 });

	return shape('g', {},
		shape('text', { class: 'title', x: left, y: top - 7 }, plot.title),
		...ticks(range, plot.height / 20).flatMap(value => [
			line(left, y(value), right, y(value)),
			shape('text', { x: left - 8, y: y(value) + 4, 'text-anchor': 'end' },
				plot.format(value)),
		]),
		...ticks(view, (right - left) / 100).flatMap(ns => [
			line(x(ns), top, x(ns), bottom),
			hasTimeLabels && shape('text', { x: x(ns), y: bottom + 17, 'text-anchor': 'middle' },
				formatInstant(ns, view)),
		]),
		...plot.draw(view, x, y));
}

// Plots above one another, which share the times from whole[0] to whole[1].
function timeChart(whole, plots, ...legend) {
	const canvas = shape('svg', { role: 'img', 'aria-label': plots.map(plot => plot.title).join('; ') });
	const selection = shape('rect', { class: 'selection', height: '100%' });
	const edges = () => [MARGIN.left, Math.max(canvas.clientWidth - MARGIN.right, 2 * MARGIN.left)];
	const pointerX = event => event.clientX - canvas.getBoundingClientRect().left;
	let view = whole, dragStart = null;

	function draw() {
		let top = 0;

		canvas.replaceChildren(...plots.map((plot, i) => {
			const group = drawPlot(plot, view, scale(view, edges()), top + MARGIN.top,
				i === plots.length - 1);

			top += MARGIN.top + plot.height + MARGIN.bottom;
			return group;
		}));
		canvas.setAttribute('height', top + MARGIN.timeLabels);
	}

	function show(from, to) {
		const span = Math.min(Math.max(to - from, SHORTEST_VIEW_NS), whole[1] - whole[0]);
		const start = Math.max(whole[0], Math.min(from, whole[1] - span));

		view = [start, start + span];
		draw();
	}

	// By shares of the view.
	function moveEdges(left, right) {
		const span = view[1] - view[0];

		show(view[0] + left * span, view[1] + right * span);
	}

	function dragged(event) {
		const [left, right] = edges();

		return [dragStart, pointerX(event)].map(x => Math.max(left, Math.min(x, right)))
			.sort((a, b) => a - b);
	}

	function endDrag() {
		dragStart = null;
		selection.remove();
	}

	canvas.addEventListener('pointerdown', event => {
		if (event.button)
			return;
		dragStart = pointerX(event);
		canvas.setPointerCapture(event.pointerId);
	});
	canvas.addEventListener('pointermove', event => {
		if (dragStart === null)
			return;
		const [from, to] = dragged(event);

		canvas.append(fill(selection, { x: from, width: to - from }, []));
	});
	canvas.addEventListener('pointerup', event => {
		if (dragStart === null)
			return;
		const [from, to] = dragged(event);

		endDrag();
		if (to - from >= SHORTEST_DRAG)
			show(...[from, to].map(scale(edges(), view)));
	});
	canvas.addEventListener('pointercancel', endDrag);
	addEventListener('load', draw);
	addEventListener('resize', draw);

	return element('div', {},
		element('div', { class: 'controls' }, ...legend,
			element('span', { class: 'buttons' },
				button('Earlier', () => moveEdges(-0.5, -0.5)),
				button('Later', () => moveEdges(0.5, 0.5)),
				button('Zoom in', () => moveEdges(0.25, -0.25)),
				button('Zoom out', () => moveEdges(-0.5, 0.5)),
				button('Reset', () => show(...whole)))),
		canvas);
}

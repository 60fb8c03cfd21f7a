// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
// The page of "hwcnt replay". html.c gives the data, with times from the timeline's start.

const MARKS = {
	ack: { label: '\u2212 ACK or response', colour: 'green', outline: 'm-3 0h6' },
	new: { label: '\u25a1 request', colour: 'blue', outline: 'm-1 -1h2v2h-2z' },
	resent: { label: '\u25c7 resent', colour: 'amber', outline: 'm0 -3l3 3l-3 3l-3 -3z' },
	nak: { label: '\u00d7 NAK', colour: 'red', outline: 'm-4 -4l8 8m0 -8l-8 8' },
};

function formatEnd(end) {
	return `${end.address}/${end.qp ?? '?'}`;
}

function formatEnds({ requester, responder }) {
	return requester ? `${formatEnd(requester)} \u2192 ${formatEnd(responder)}` : 'capture';
}

function binPlot({ title, colour, values, height, format }) {
	const width = data.timeline.bin_ns;
	const visible = ([from, to]) => values.map((value, i) => [i * width, value])
		.filter(([start, value]) => value && start < to && start + width > from);

	return {
		title, height, format,
		range: view => [0, Math.max(1, ...visible(view).map(([, value]) => value))],
		// However small beside the others, a bin that is not empty shows.
		draw: (view, x, y) => [shape('path', {
			class: `bars ${colour}`,
			d: visible(view).map(([start, value]) =>
				`M${x(Math.max(start, view[0]))} ${y(0)}V${Math.min(y(value), y(0) - 1)}` +
				`H${x(Math.min(start + width, view[1]))}V${y(0)}z`).join(''),
		})],
	};
}

function addTimeline() {
	const { bin_ns, goodput_bytes, resent_packets, ce_marks, pause_frames } = data.timeline;
	const counts = (title, colour, values) =>
		({ title, colour, values, height: 44, format: formatCount });
	const series = [
		{
			title: 'Goodput in bit/s', colour: 'blue', height: 80, format: formatScaled,
			values: goodput_bytes.map(bytes => 8e9 * bytes / bin_ns),
		},
		counts('Resent packets', 'amber', resent_packets),
		counts('ECN marks', 'purple', ce_marks),
		counts('Pause frames', 'red', pause_frames),
	];
	const seen = series.filter(each => each.values.some(Boolean));
	const absent = series.filter(each => !seen.includes(each)).map(each => each.title);

	if (!seen.length) {
		addSection('timeline', 'Timeline', remark('No goodput, resend, mark or pause was seen.'));
		return;
	}
	addSection('timeline', 'Timeline',
		timeChart([0, bin_ns * goodput_bytes.length], seen.map(binPlot),
			remark(`The whole capture, with a bar for each ${formatTime(bin_ns)}. Drag to zoom.`)),
		absent.length && remark(`${absent.join(', ')}: none seen.`));
}

function addConnections() {
	const shown = data.connections.length;
	const figure = (heading, format, value) => ({ heading, format, value });
	const count = (heading, key, value) => ({
		...figure(heading, formatCount, value), isApproximate: row => row.approximate?.includes(key),
	});
	const columns = [
		{ heading: 'Requester', value: row => formatEnd(row.requester) },
		{ heading: 'Responder', value: row => formatEnd(row.responder) },
		figure('Messages', formatCount, row => row.messages),
		figure('Bytes', formatScaled, row => row.payload_bytes),
		figure('Bit/s', formatScaled, row => row.goodput_bps),
		figure('Median RTT', formatTime, row => row.rtt_ns?.p50 ?? null),
		count('Resent', 'resent_packets', row => row.resent_packets),
		count('Loss', 'resends', row => row.resends.seq_nak === null ? null :
			row.resends.seq_nak + (row.resends.implied_nak ?? 0)),
		count('RNR', 'resends', row => row.resends.rnr_nak),
		count('Timeouts', 'resends', row => row.resends.timeout),
		figure('Marks', formatCount, row => row.ce_marks),
		{
			...figure('Stalled', formatTime, row => row.stalled_ns),
			isLowerBound: row => row.approximate?.includes('stalled_ns'),
		},
	];

	addSection('connections', 'Connections',
		remark(shown < data.connection_count ?
			`Only the worst ${formatCount(shown)} of ${formatCount(data.connection_count)} are ` +
			'listed, and a click on a heading sorts only those. --json gives them all.' :
			'The worst first. A click on a heading sorts.'),
		sortableTable(columns, data.connections),
		remark('Loss, RNR and Timeouts count the rewinds for each cause. A dash is what the capture ' +
			'cannot show.'));
}

function psnPlot(trace) {
	const within = (points, [from, to]) => points.filter(([ns]) => ns >= from && ns <= to);

	return {
		title: 'PSN, from the connection\'s first', height: 180, format: formatCount,
		range(view) {
			const psns = within(Object.values(trace).flat(), view).map(([, psn]) => psn);

			return psns.length ? [Math.min(...psns) - 0.5, Math.max(...psns) + 0.5] : [0.1, 0.9];
		},
		draw: (view, x, y) => Object.entries(MARKS).map(([name, mark]) => shape('path', {
			class: `marks ${mark.colour}`,
			d: within(trace[name], view).map(([ns, psn]) => `M${x(ns)} ${y(psn)}${mark.outline}`)
				.join(''),
		})),
	};
}

function traceFigure(connection) {
	const { trace, packets } = connection;
	const times = Object.values(trace).flat().map(([ns]) => ns);
	const first = Math.min(...times), last = Math.max(...times);
	const room = Math.max((last - first) / 50, SHORTEST_VIEW_NS);
	const drawn = trace.new.length + trace.resent.length;

	return element('div', { class: 'trace' },
		element('h3', {}, formatEnds(connection)),
		remark(drawn < packets ?
			`A sample: ${formatCount(drawn)} of ${formatAmount(packets, 'request packet')}. ` +
			'A gap here is not a loss.' :
			`Every request packet: ${formatCount(packets)}. Responses may be a sample.`),
		times.length && timeChart([first - room, last + room], [psnPlot(trace)],
			...Object.values(MARKS).map(mark => element('span', { class: mark.colour }, mark.label))));
}

function addTraces() {
	const traced = data.connections.filter(connection => connection.trace);

	addSection('traces', 'PSN against time',
		traced.length < data.connection_count &&
			remark(`The worst ${traced.length} connections. --qp selects any other.`),
		...traced.map(traceFigure));
}

document.title = `${data.title} - hwcnt replay`;
document.body.append(element('header', {},
	element('h1', {}, data.summary),
	remark(`${data.title}: ${formatAmount(data.frames, 'frame')}`),
	...(data.capture_point ? [remark(data.capture_point)] : []),
	...data.caveats.map(text => element('p', { class: 'warning' }, text))));
addSection('findings', 'Findings', findingsList(data.findings, data.unlisted_findings, formatEnds));
if (data.remarks.length)
	addSection('input', 'The capture', ...data.remarks.map(remark));
if (data.timeline)
	addTimeline();
if (data.connections.length)
	addConnections();
if (data.connections.some(connection => connection.trace))
	addTraces();

// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

// A column has a heading and value(row), which is null if unknown. One of figures also has
// format(value), and may have isLowerBound(row) or isApproximate(row). What is unknown sorts last,
// in either direction. All rows are sorted, and the first `most` are shown.
function sortableTable(columns, rows, most = Infinity) {
	const collator = new Intl.Collator('en', { numeric: true });
	const alignment = column => column.format ? { class: 'figure' } : {};
	const line = row => element('tr', {},
		...columns.map(column => element('td', alignment(column), cellText(column, row))));
	const body = element('tbody', {}, ...rows.slice(0, most).map(line));
	const headings = columns.map((column, i) =>
		element('th', alignment(column), button(column.heading, () => sort(column, headings[i]))));

	function cellText(column, row) {
		const value = column.value(row);
		const mark = column.isLowerBound?.(row) ? '\u2265 ' : column.isApproximate?.(row) ? '~' : '';

		if (value === null)
			return '\u2013';
		return mark + (column.format ?? String)(value);
	}

	function sort(column, heading) {
		const before = heading.getAttribute('aria-sort');
		const descends = before ? before === 'ascending' : Boolean(column.format);
		const compare = (a, b) => {
			if (a === null || b === null)
				return (a === null) - (b === null);
			return (column.format ? a - b : collator.compare(a, b)) * (descends ? -1 : 1);
		};

		headings.forEach(each => each.removeAttribute('aria-sort'));
		heading.setAttribute('aria-sort', descends ? 'descending' : 'ascending');
		body.replaceChildren(...[...rows]
			.sort((a, b) => compare(column.value(a), column.value(b)))
			.slice(0, most).map(line));
	}

	return element('div', { class: 'scrolls' },
		element('table', {}, element('thead', {}, element('tr', {}, ...headings)), body));
}

// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
// A child that is a string becomes a text node, and never markup.

function fill(node, attributes, children) {
	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, value);
	node.append(...children.filter(Boolean));
	return node;
}

function element(tag, attributes, ...children) {
	return fill(document.createElement(tag), attributes, children);
}

function shape(tag, attributes, ...children) {
	return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function button(label, action) {
	const node = element('button', { type: 'button' }, label);

	node.addEventListener('click', action);
	return node;
}

function remark(text) {
	return element('p', { class: 'faint' }, text);
}

function addSection(id, heading, ...children) {
	document.body.append(element('section', { id }, element('h2', {}, heading), ...children));
}

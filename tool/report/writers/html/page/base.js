// Elements, figures and the controls that sections share. Whatever comes from a run becomes a text
// node: the page's policy forbids parsing a string as markup.
'use strict';

function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (name.startsWith('on'))
            node.addEventListener(name.slice(2), value);
        else if (value !== undefined && value !== false)
            node.setAttribute(name, value === true ? '' : value);
    }
    node.append(...children.flat(Infinity).filter(child => child));
    return node;
}

// el('p.note', {title: 'optional'}, child, [more], ...). Children that are false or empty drop out.
function el(selector, ...rest) {
    const [tag, ...classes] = selector.split('.');
    const node = document.createElement(tag || 'div');
    const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
    fill(node, attributes, rest).classList.add(...classes);
    return node;
}

function svg(tag, attributes, ...children) {
    return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

const count = value => value.toLocaleString('en-US', {maximumFractionDigits: value < 100 ? 2 : 0});
const counted = (value, noun, plural = `${noun}s`) => `${count(value)} ${value === 1 ? noun : plural}`;
const percent = share => `${(100 * share).toFixed(1)}%`;
const capital = text => text.charAt(0).toUpperCase() + text.slice(1);
const largest = (values, least = 0) => values.reduce((a, b) => Math.max(a, b), least);

// Three digits, in the largest unit that leaves one before the point.
function scaled(value, units) {
    let unit = 0;
    for (; value >= 999.5 && unit + 1 < units.length; unit++)
        value /= 1000;
    const decimals = unit === 0 ? 0 : (value < 9.995) + (value < 99.95);
    return `${decimals > 0 ? value.toFixed(decimals) : count(Math.round(value))} ${units[unit]}`;
}

const time = ns => scaled(ns, ['ns', '\u00b5s', 'ms', 's']);
const bytes = size => scaled(size, ['B', 'kB', 'MB', 'GB', 'TB', 'PB', 'EB']);

const code = text => text && el('code', text);
const place = text => text && el('code.place', text);
const narrowPlace = text => text && el('code.place', {title: text},
    text.length > 40 ? text.replace(/^[^:]+(\/[^/:]+\/[^/:]+:\d)/, '\u2026$1') : text);
const breakable = text => text.split(/(?<=,)/).map(part => [part, el('wbr')]); // for lists of ranks
const note = (...text) => el('p.note', text);

// `choices` maps each label to what `show` is called with.
function switcher(name, choices, show, first = 0) {
    const buttons = Object.entries(choices).map(([label, value]) => el('button', {
        type: 'button',
        onclick(event) {
            for (const button of buttons)
                button.setAttribute('aria-pressed', button === event.currentTarget);
            show(value);
        },
    }, label));
    buttons[first].click();
    return el('.switcher', {role: 'group', 'aria-label': name}, buttons);
}

function section(id, title, lead, controls, ...body) {
    return el('section', {id, 'aria-labelledby': `${id}-title`},
        el('.heading', el('h2', {id: `${id}-title`}, title), el('.controls', controls)),
        lead && el('p.lead', lead), body);
}

// Each column is [title, what a row shows there, whether that is a number].
function plainTable(columns, rows) {
    const cell = (tag, numeric, content) => el(numeric ? `${tag}.number` : tag, content);
    return el('table',
        el('thead', el('tr', columns.map(([title, , numeric]) => cell('th', numeric, title)))),
        el('tbody', rows.map(row =>
            el('tr', columns.map(([, show, numeric]) => cell('td', numeric, show(row)))))));
}

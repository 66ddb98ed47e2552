// The stack tree. A block is a run of frames that the same threads share; equal ranks, equal colour.

const CLASS_COLOURS = 7;
const OPEN_BLOCKS = 12; // in a larger tree, only the ways to the suspects start open

function frameOf({name, where, own, skipped}) {
    if (skipped)
        return el('li.foreign', `\u2026 ${counted(skipped, 'more frame')}`);
    return el(own ? 'li' : 'li.foreign', code(name), ' ', place(where));
}

function blockOf(block, unit, open) {
    const innermost = block.frames.at(-1);
    const colour = block.suspect || block.failed ? 'suspect' : `class${block.class % CLASS_COLOURS}`;
    return el(`details.block.${colour}`, {open},
        el('summary',
            el('span.ranks', block.ranks ?? 'unknown ranks'),
            block.threads !== block.size && el('span.facts', counted(block.threads, unit)),
            block.failed && el('span.facts', `${block.failed} failed here`),
            block.waiting && el('span.facts', 'waiting in OpenMP'),
            el('code.preview', innermost.name ?? innermost.where)),
        el('ol.frames', block.frames.map(frameOf)));
}

function treeOf({blocks, omitted}, unit) {
    const more = number => number > 0 ? [note(`and ${counted(number, 'more branch', 'more branches')}`)] : [];
    const tree = el('.tree');
    const nodes = blocks.map(block =>
        blockOf(block, unit, blocks.length <= OPEN_BLOCKS || block.toSuspect || block.parent < 0));
    const order = blocks.map((_, i) => i).sort((a, b) => blocks[b].toSuspect - blocks[a].toSuspect);
    for (const i of order)
        (nodes[blocks[i].parent] ?? tree).append(nodes[i]);
    blocks.forEach((block, i) => nodes[i].append(...more(block.omitted)));
    tree.append(...more(omitted));
    return tree;
}

function stacksSection({stacks}) {
    if (!stacks)
        return null;
    const holder = el('', treeOf(stacks.latest, 'thread'));
    const fold = open => holder.querySelectorAll('details').forEach(node => { node.open = open; });
    const views = {'Latest': [stacks.latest, 'thread'], 'All samples': [stacks.overTime, 'sample']};
    return section('stacks', 'Stacks', null, [
        stacks.overTime && switcher('Samples', views, view => holder.replaceChildren(treeOf(...view))),
        el('.switcher',
            el('button', {type: 'button', onclick: () => fold(true)}, 'Unfold'),
            el('button', {type: 'button', onclick: () => fold(false)}, 'Fold')),
    ], holder);
}

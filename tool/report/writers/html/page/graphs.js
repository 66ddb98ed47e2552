// Lays out the wait-for and progress graphs in layers, with what all others depend on first. The
// browser sizes and places the boxes, and the arrows are then drawn between them.

const LAYERS_ACROSS = 3; // more go down the page
const WAYPOINT_LIMIT = 200;

// Gives each node its layer: a cycle shares one, and all else lies beyond what it points to.
function assignLayers(nodes) {
    const visit = (node, seen) => {
        for (const target of node.targets)
            if (!seen.has(target))
                visit(target, seen.add(target));
        return seen;
    };
    for (const node of nodes)
        node.reach = visit(node, new Set([node]));
    for (const node of [...nodes].sort((a, b) => a.reach.size - b.reach.size)) {
        const below = [...node.reach].filter(other => !other.reach.has(node));
        node.layer = largest(below.map(other => other.layer + 1));
    }
}

// An edge that passes a layer gets a waypoint in it, which keeps the boxes out of its way.
function arrange(nodes, edges) {
    const layers = [], placed = new Set();
    const add = item => (layers[item.layer] ??= []).push(item);
    for (const node of nodes)
        for (const member of node.reach) // in the order of a cycle
            if (member.reach.has(node) && !placed.has(member) && placed.add(member))
                add(member);

    const passed = edges.reduce((sum, {from, to}) => sum + Math.max(from.layer - to.layer - 1, 0), 0);
    for (const edge of edges) {
        edge.path = [edge.to];
        for (let layer = edge.to.layer + 1; passed <= WAYPOINT_LIMIT && layer < edge.from.layer; layer++) {
            edge.path.unshift({layer, targets: [edge.path[0]], box: el('.waypoint')});
            add(edge.path[0]);
        }
        edge.path.unshift(edge.from);
    }
    for (const layer of layers) {
        for (const item of layer) {
            const earlier = [...item.reach ?? item.targets].filter(other => other.layer === item.layer - 1);
            item.pull = earlier.reduce((sum, other) => sum + other.position, 0) / (earlier.length || 1);
        }
        layer.sort((a, b) => a.pull - b.pull).forEach((item, position) => { item.position = position; });
    }
    return layers;
}

// In coordinates that run along the layers' order (u) and within a layer (v).
function routeOf(edge, across) {
    const at = (u, v) => across ? `${u} ${v}` : `${v} ${u}`;
    const bounds = ({box}) => {
        const x = [box.offsetLeft, box.offsetWidth], y = [box.offsetTop, box.offsetHeight];
        const [[u, length], [v, breadth]] = across ? [x, y] : [y, x];
        return {near: u, far: u + length, mid: u + length / 2, low: v, high: v + breadth, v: v + breadth / 2};
    };
    const [from, ...rest] = edge.path.map(bounds), to = rest.at(-1);
    const apart = edge.to.position - edge.from.position;
    if (edge.from === edge.to)
        return `M${at(from.near, from.low + 8)} C${at(from.near - 26, from.low)} ` +
            `${at(from.near - 26, from.low + 30)} ${at(from.near - 2, from.low + 22)}`;
    if (edge.from.layer === edge.to.layer && apart === 1)
        return `M${at(from.mid, from.high)} L${at(from.mid, to.low - 2)}`;
    if (edge.from.layer === edge.to.layer) {
        const out = Math.min(from.near, to.near) - Math.min(28 + 4 * Math.abs(apart), 48);
        return `M${at(from.near, from.v)} C${at(out, from.v)} ${at(out, to.v)} ${at(to.near - 2, to.v)}`;
    }
    let route = `M${at(from.near, from.v)}`, last = from;
    for (const next of rest) {
        const half = (last.near + next.far) / 2;
        const play = Math.max((next.high - next.low) / 2 - 16, 0); // an arrow is straight if it can be
        const v = next.v + Math.max(-play, Math.min(play, last.v - next.v));
        route += ` C${at(half, last.v)} ${at(half, v)} ${at(next.far + 10, v)}`;
        route += ` L${at(next === to ? next.far + 2 : next.near, v)}`;
        last = next;
    }
    return route;
}

function graphOf(id, picture, verb) {
    const nodes = picture.nodes.map(({label, fault}) => ({lines: label.split('\n'), fault, targets: []}));
    const edges = picture.edges.map(([from, to, dashed]) => ({from: nodes[from], to: nodes[to], dashed}));
    for (const {from, to} of edges)
        from.targets.push(to);
    for (const node of nodes) {
        const [who, ...what] = node.lines, awaited = node.targets.map(target => target.lines[0]);
        node.box = el(node.fault ? '.node.suspect' : '.node', {role: 'listitem'},
            el('span.ranks', breakable(who)), what.map(line => el('span', breakable(line))),
            awaited.length > 0 && el('span.unseen', `${verb} ${awaited.join('; ')}`));
    }
    assignLayers(nodes);
    const layers = arrange(nodes, edges);
    const across = layers.length <= LAYERS_ACROSS;

    const arrows = edges.map(({dashed}) =>
        svg('path', {class: dashed ? 'edge dashed' : 'edge', 'marker-end': `url(#${id}-head)`}));
    const head = svg('marker',
        {id: `${id}-head`, viewBox: '0 0 8 8', refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: 'auto'},
        svg('path', {d: 'M0 0 8 4 0 8z'}));
    const hasCycle = edges.some(({from, to}) => from.layer === 0 && to.layer === 0);
    const graph = el(`.graph.${across ? 'across' : 'down'}${hasCycle ? '.cyclic' : ''}`, {role: 'list'},
        svg('svg', {'aria-hidden': 'true'}, head, arrows),
        layers.map(layer => el('.layer', layer.map(item => item.box))));
    const draw = () => edges.map(edge => routeOf(edge, across))
        .forEach((route, i) => arrows[i].setAttribute('d', route));
    queueMicrotask(draw); // by then it is in the page
    new ResizeObserver(draw).observe(graph);
    return el('.scroller', {tabindex: 0}, graph);
}

function waitsSection({graphs: {waits, groupCount}}) {
    if (!waits)
        return null;
    const more = groupCount - waits.nodes.length;
    const dashed = waits.edges.some(([, , any]) => any);
    return section('waits', 'Who waits for whom',
        ['Each arrow points to ranks that are waited for.', dashed && ' Of dashed ones, any will do.'],
        null, graphOf('waits', waits, 'waits for'),
        more > 0 && note(`And ${counted(more, 'smaller group')}.`));
}

function progressSection({graphs: {progress}}) {
    return progress?.edges.length > 0 && section('progress', 'Progress',
        'Each arrow points to ranks that are behind. The least progressed are the first to look at.',
        null, graphOf('progress', progress, 'is ahead of'));
}

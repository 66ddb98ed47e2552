// Small charts of a figure against the size of a run: the baselines, the forecast, and this run.

const CHART = {width: 320, height: 170, left: 56, right: 22, top: 12, bottom: 34};

// The least of 1, 2, 4, 6 and 10 times a power of ten that is at least `value`.
function roundUp(value) {
    const power = 10 ** Math.floor(Math.log10(value));
    return power * [1, 2, 4, 6, 10].find(factor => power * factor >= value * 0.9999);
}

function chartOf({title, where, unit, scope, axis, points, now, predicted, curve}) {
    const format = {time, bytes}[unit] ?? count;
    const brief = {time, bytes}[unit] ?? (value => value.toLocaleString('en-US', {notation: 'compact'}));
    const known = points.filter(([, value]) => value !== null).sort((a, b) => a[0] - b[0]);
    const sizes = [...new Set([...points, now].map(([size]) => size))].sort((a, b) => a - b);
    const top = roundUp(largest([...known, now].map(([, value]) => value), predicted ?? 0) || 1);
    const [first, last] = [sizes[0], sizes.at(-1)].map(size => Math.log(size || 0.5));
    const x = size => CHART.left + 8 +
        (Math.log(size || 0.5) - first) / (last - first || 1) * (CHART.width - CHART.left - CHART.right - 8);
    const y = value => CHART.top + (1 - value / top) * (CHART.height - CHART.top - CHART.bottom);
    const line = (name, list) =>
        svg('polyline', {class: name, points: list.map(([size, value]) => `${x(size)},${y(value)}`).join(' ')});
    const dot = (name, [size, value]) => svg('circle', {class: name, cx: x(size), cy: y(value), r: 4},
        svg('title', {}, `${axis} ${count(size)}: ${format(value)}`));

    let edge = Infinity; // labels are chosen from the right, so that the largest size has one
    const labelled = sizes.reverse().filter(size => {
        const half = 3.5 * String(size).length + 3, fits = x(size) + half <= edge;
        edge = fits ? x(size) - half : edge;
        return fits;
    });
    const deviates = predicted !== undefined;
    const verdict = `${now[1] === null ? 'none' : format(now[1])} in this run` +
        (deviates ? `, ${format(predicted)} predicted` : '');
    return el(deviates ? 'figure.chart.suspect' : 'figure.chart',
        el('figcaption', el('strong', title), el('span.facts', `${unit} ${scope}`), el('', place(where))),
        svg('svg', {viewBox: `0 0 ${CHART.width} ${CHART.height}`, role: 'img', 'aria-label': verdict},
            [0, top / 2, top].map(value => [
                svg('line', {x1: CHART.left, x2: CHART.width - 8, y1: y(value), y2: y(value)}),
                svg('text', {x: CHART.left - 6, y: y(value) + 4, 'text-anchor': 'end'}, value ? brief(value) : '0'),
            ]),
            labelled.map(size => svg('text', {x: x(size), y: y(0) + 17, 'text-anchor': 'middle'}, String(size))),
            svg('text', {x: (CHART.left + CHART.width) / 2, y: CHART.height - 2, 'text-anchor': 'middle'}, axis),
            line('known', known),
            deviates && [line('forecast', [...known.slice(-1), [now[0], predicted]]), dot('forecast', [now[0], predicted])],
            known.map(point => dot('known', point)), now[1] !== null && dot('now', now)),
        el('p', verdict, curve && curve !== String(predicted) && [' by ', code(curve)]));
}

function curvesSection({curves}) {
    const deviates = curves?.some(chart => chart.predicted !== undefined);
    return curves && section('curves', 'Scaling', [
        'The line joins the baselines, and the dot apart is this run.',
        deviates && ' A ring is what they predict for a figure that is off its curve.',
    ], null, el('.charts', curves.map(chartOf)));
}

// The heat map of ranks by phases, and the communication matrix.

const median = values => [...values].sort((a, b) => a - b)[(values.length - 1) >> 1] ?? 0;

function heatSection(job) {
    if (!job.heat)
        return null;
    const {width, phases} = job.heat;
    const rows = job.heat.rows.map(row => row.map(cell =>
        cell && {most: cell[0], inside: cell[1], offset: cell[2] ?? 0, mean: cell[3] ?? cell[0]}));
    for (const row of rows) {
        const cells = row.filter(cell => cell), usual = median(cells.map(cell => cell.most));
        for (const cell of cells)
            cell.excess = Math.max(cell.most - usual, 0);
    }
    const cells = rows.flat().filter(cell => cell);
    const along = rankAxis('Rank', job, rows[0].length, width);

    function describe(x, y) {
        const cell = rows[y][x], folded = y === rows.length - 1 && phases > rows.length;
        const head = `${capital(binName(along, x))}, ${folded ? `phases ${y}\u2013${phases - 1}` : `phase ${y}`}`;
        if (!cell)
            return `${head}: no record.`;
        const figures = `${time(cell.mean)} outside MPI, ${time(cell.inside)} inside`;
        return width === 1 ? `${head}: ${figures}.` :
            `${head}: on average ${figures}. Rank ${x * width + cell.offset} was outside longest: ${time(cell.most)}.`;
    }

    const grid = gridOf({
        name: 'Ranks by phases', along, down: {title: 'Phase', cells: rows.length, width: 1},
        colour: [226, 88, 20], describe, characters: 100,
        size: `height: ${Math.min(28 * rows.length, Math.max(420, 2 * rows.length))}px`,
    });
    // Differences that are small beside a phase stay pale.
    const faint = median(cells.map(cell => cell.mean + cell.inside)) / 4;
    function show(key) {
        const top = largest(cells.map(cell => cell[key]), Math.max(faint, 1));
        grid.paint((x, y) => rows[y][x] && rows[y][x][key] / top, '0', time(top));
    }
    const measures = {'Outside MPI': 'most', 'Beyond the median': 'excess', 'In MPI': 'inside'};
    return section('heat', 'Ranks by phase', [
        'A rank that stays outside MPI for longer keeps the others waiting.',
        width > 1 && ` A column holds ${count(width)} ranks, and shows the slowest, or their mean time in MPI.`,
        phases === 1 && [' Each call of ', code('MPI_Pcontrol'), ' would start a new phase.'],
    ], switcher('Measure', measures, show, cells.some(cell => cell.excess > 2 * faint) ? 1 : 0), grid.node);
}

function matrixSection(job) {
    if (!job.matrix)
        return null;
    const {width, bins, pairs} = job.matrix;
    const cells = new Map(job.matrix.cells.map(([from, to, ...sent]) => [from * bins + to, sent]));
    const along = rankAxis('Receiver', job, bins, width);

    function describe(x, y) {
        const sent = cells.get(y * bins + x);
        return `${capital(binName(along, y))} to ${binName(along, x)}: ` +
            (sent ? `${bytes(sent[1])} in ${counted(sent[0], 'message')}.` : 'nothing.');
    }

    const grid = gridOf({
        name: 'Senders by receivers', along, down: {...along, title: 'Sender'},
        colour: [47, 118, 224], describe, characters: 66, size: 'aspect-ratio: 1',
    });
    function show([index, format]) {
        const values = [...cells.values()].map(sent => sent[index]);
        const top = largest(values), bottom = values.reduce((a, b) => Math.min(a, b), top / 10);
        const shade = value => (Math.log1p(value) - Math.log1p(bottom)) / (Math.log1p(top) - Math.log1p(bottom) || 1);
        grid.paint((x, y) => cells.has(y * bins + x) ? 0.1 + 0.9 * shade(cells.get(y * bins + x)[index]) : null,
            format(Math.floor(bottom)), format(top));
    }
    return section('matrix', 'Communication', [
        'Point-to-point and one-sided sends between world ranks, on a logarithmic scale.',
        width > 1 && ` A row or column holds ${count(width)} ranks.`,
    ], switcher('Measure', {Bytes: [1, bytes], Messages: [0, count]}, show),
    el('.beside', {style: `--side: ${Math.min(200 + 40 * bins, 600)}px`}, grid.node,
        el('', el('h3', 'The heaviest pairs'), plainTable([
            ['From', pair => String(pair[0]), true], ['To', pair => String(pair[1]), true],
            ['Messages', pair => count(pair[2]), true], ['Bytes', pair => bytes(pair[3]), true],
        ], pairs))));
}

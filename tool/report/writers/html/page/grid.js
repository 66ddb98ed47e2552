// A grid of shaded cells with ranks along its top, which the heat map and the matrix share. The
// pointer or the arrow keys choose a cell, and a line below describes it.

// An axis is {title, cells, width}: each cell holds `width` numbers, up to `limit`.
const rankAxis = (title, job, cells, width) => ({title, cells, width, limit: job.ranks, marks: job.suspects});

function binName({width, limit}, index) {
    const first = index * width, last = Math.min(first + width, limit) - 1;
    return first === last ? `rank ${first}` : `ranks ${first}\u2013${last}`;
}

// The axis has room for so many labels. Those of suspects come first.
function ticksOf(axis, side, room) {
    const centre = cell => `${side}: ${100 * (cell + 0.5) / axis.cells}%`;
    const step = 2 ** Math.max(Math.ceil(Math.log2(axis.cells / room)), 0);
    const ticks = [], taken = [];
    const isFree = cell => taken.every(other => Math.abs(other - cell) >= axis.cells / room * 0.7);
    for (const rank of axis.marks ?? []) {
        const cell = Math.floor(rank / axis.width);
        ticks.push(el('span.marked', {style: centre(cell)}, isFree(cell) && String(rank)));
        taken.push(cell);
    }
    for (let cell = 0; cell < axis.cells; cell += step)
        if (isFree(cell))
            ticks.push(el('span', {style: centre(cell)}, String(cell * axis.width)));
    const digits = String(axis.cells * axis.width).length;
    return el(side === 'top' ? '.ticks.down' : '.ticks.along',
        {'aria-hidden': 'true', style: `--digits: ${digits}`}, ticks);
}

// It is about so many `characters` wide. Only a cell's opacity varies, so one painting suits light
// and dark.
function gridOf({name, along, down, colour, size, characters, describe}) {
    const canvas = el('canvas', {width: along.cells, height: down.cells});
    const cursor = el('.cursor');
    const reading = el('p.reading', {'aria-live': 'polite'});
    const legend = el('.legend');
    let column = 0, row = 0;

    function choose(x, y) {
        column = Math.max(0, Math.min(x, along.cells - 1));
        row = Math.max(0, Math.min(y, down.cells - 1));
        cursor.style.cssText = `left: ${100 * column / along.cells}%; top: ${100 * row / down.cells}%;` +
            `width: ${100 / along.cells}%; height: ${100 / down.cells}%`;
        reading.textContent = describe(column, row);
    }

    function point(event) {
        const {left, top, width, height} = canvas.getBoundingClientRect();
        choose(Math.floor((event.clientX - left) / width * along.cells),
            Math.floor((event.clientY - top) / height * down.cells));
    }

    function press(event) {
        const move = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[event.key];
        const stride = event.shiftKey ? 8 : 1;
        if (move) {
            event.preventDefault();
            choose(column + stride * move[0], row + stride * move[1]);
        }
    }

    // `shade` gives 0 to 1, or null for a cell with no data. The darkest cell becomes the chosen one.
    function paint(shade, lowest, highest) {
        const context = canvas.getContext('2d'), image = context.createImageData(along.cells, down.cells);
        let darkest = [0, 0, 0];
        for (let y = 0; y < down.cells; y++) {
            for (let x = 0; x < along.cells; x++) {
                const value = shade(x, y);
                image.data.set([...colour, value === null ? 0 : 24 + 231 * value], 4 * (y * along.cells + x));
                darkest = value > darkest[2] ? [x, y, value] : darkest;
            }
        }
        context.putImageData(image, 0, 0);
        const ramp = `background: linear-gradient(90deg, rgba(${colour}, 0.1), rgb(${colour}))`;
        legend.replaceChildren(lowest, el('span.ramp', {style: ramp}), highest);
        choose(darkest[0], darkest[1]);
    }

    const ruled = along.cells <= 32 && down.cells <= 32;
    const field = el(ruled ? '.field.ruled' : '.field', {
        tabindex: 0, role: 'application', 'aria-label': `${name}; the arrow keys choose a cell`,
        style: `${size}; --columns: ${along.cells}; --rows: ${down.cells}`,
        onpointermove: point, onpointerdown: point, onkeydown: press,
    }, canvas, cursor);
    const node = el('figure.grid',
        el('.axis.along', along.title), ticksOf(along, 'left', characters / (String(along.limit).length + 2)),
        el('.axis.down', down.title), ticksOf(down, 'top', 20), field, el('figcaption', reading, legend));
    return {node, paint};
}

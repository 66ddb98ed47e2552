// The profile: a table that sorts by any column, and filters by call or place.

const FIRST_ROWS = 15;

function changeOf({change, grew, gained}) {
    if (gained === undefined)
        return '';
    return el(change === 'grew' || change === 'new' ? 'span.worse' : 'span',
        `${gained < 0 ? '\u2212' : '+'}${time(Math.abs(gained))}`,
        el('small', change === 'grew' ? `${grew.join(', ')} grew` : change));
}

// Each is {title, key, show}. Numbers sort downwards first, and a row may lack them.
function profileColumns(table) {
    const figure = (title, key, format) => ({title, key, numeric: true, show: row => [
        row[key] ? format(row[key]) : '\u2013',
        row.before?.[key] > 0 && row.before[key] !== row[key] && el('small', `was ${format(row.before[key])}`),
    ]});
    const has = key => table.rows.some(row => row[key] !== undefined);
    const share = row => row.ns / table.ns || 0;
    return [
        {title: 'Call', key: 'call', show: row => code(row.call)},
        has('where') && {title: 'Where', key: 'where', show: row => narrowPlace(row.where)},
        has('stack') && {title: 'Stack', key: 'stack', show: row => row.stack},
        figure('Count', 'count', count), figure('Bytes', 'bytes', bytes), figure('Time', 'ns', time),
        {title: 'Share', numeric: true, show: row =>
            el('span.share', {style: `--share: ${percent(share(row))}`}, percent(share(row)))},
        figure('Min/rank', 'least', time), figure('Max/rank', 'most', time),
        {title: 'Max on', key: 'mostOn', numeric: true, show: row => String(row.mostOn ?? '\u2013')},
        has('change') && {title: 'Change/rank', key: 'gained', numeric: true, show: changeOf},
    ].filter(column => column);
}

function profileTable(table, filter) {
    const columns = profileColumns(table);
    const body = el('tbody'), foot = el('p.note');
    const changed = table.rows.some(row => row.change === 'grew' || row.change === 'new');
    let sorting = columns.find(column => column.key === (changed ? 'gained' : 'ns'));
    let descending = true, limit = FIRST_ROWS;

    function compare(a, b) {
        const [first, second] = (descending ? [b, a] : [a, b]).map(row => row[sorting.key]);
        return sorting.numeric ? (first ?? 0) - (second ?? 0) :
            (first ?? '').localeCompare(second ?? '', 'en', {numeric: true});
    }

    function refresh() {
        const words = filter.value.toLowerCase().split(/\s+/);
        const rows = table.rows.filter(row =>
            words.every(word => `${row.call} ${row.where ?? ''}`.toLowerCase().includes(word)))
            .sort((a, b) => compare(a, b) || b.ns - a.ns);
        for (const column of columns)
            column.head.ariaSort = column === sorting ? (descending ? 'descending' : 'ascending') : null;
        body.replaceChildren(...rows.slice(0, limit).map(row =>
            el('tr', columns.map(column => el(column.numeric ? 'td.number' : 'td', column.show(row))))));
        foot.replaceChildren();
        fill(foot, {}, [
            rows.length === 0 && 'No row matches. ',
            rows.length > limit && el('button', {type: 'button', onclick: showAll}, `Show all ${count(rows.length)}`),
            table.omitted > 0 && [` ${counted(table.omitted, 'row')} with less time are left out; `,
                code('--csv'), ' has them all.'],
        ]);
    }

    function showAll() {
        limit = Infinity;
        refresh();
    }

    function sortBy(column) {
        descending = column === sorting ? !descending : Boolean(column.numeric);
        sorting = column;
        refresh();
    }

    for (const column of columns)
        column.head = el(column.numeric ? 'th.number' : 'th', {scope: 'col'}, column.key ?
            el('button', {type: 'button', onclick: () => sortBy(column)}, column.title) : column.title);
    filter.oninput = refresh;
    refresh();
    return [el('.scroller.whole', el('table', el('thead', el('tr', columns.map(({head}) => head))), body)), foot];
}

function profileSection({profile}) {
    if (!profile)
        return null;
    const {share, baseline} = profile, holder = el('');
    const filter = el('input', {type: 'search', placeholder: 'Filter', 'aria-label': 'Filter the profile'});
    return section('profile', 'Profile', [
        share !== undefined && `The ranks spent ${percent(share)} of their time in MPI. `,
        'Count, bytes and time are sums over ranks.',
        baseline && ` Changes are against ${counted(baseline.runs, 'baseline')} of ` +
            `${counted(baseline.ranks, 'rank')} and ${time(baseline.ns)}.`,
    ], [filter, switcher('Rows', {'Call sites': profile.sites, 'Calls': profile.calls},
        table => holder.replaceChildren(...profileTable(table, filter)))],
    holder, profile.note && note('Note: ', profile.note));
}

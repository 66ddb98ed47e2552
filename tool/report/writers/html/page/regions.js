// The stretches of code between two MPI calls that took unusually long.

function regionsSection({regions}) {
    const call = ({call: name, where}) => [code(name), el('br'), narrowPlace(where)];
    return regions && section('regions', 'Slow regions',
        `The most unusual times between two MPI calls in ${regions[0].phase}, less any wait for a core.`, null,
        el('.scroller', plainTable([
            ['Rank', row => String(row.rank), true],
            ['From', row => call(row.from)],
            ['To', row => call(row.to)],
            ['Usually', row => time(row.usual), true],
            ['At worst', row => time(row.longest), true],
        ], regions)));
}

// A broken message's way from the send to the receive, with each movement of its bytes.

function hopOf(hop) {
    const verdict = hop.bad ? 'first bad' : hop.lastGood && 'last good';
    return el(hop.bad ? 'li.hop.suspect' : 'li.hop',
        el('', el('strong', `${capital(hop.from)} \u2192 ${hop.to}`),
            el('span.facts', `rank ${hop.rank} \u00b7 ${counted(hop.bytes, 'byte')}`),
            verdict && el('span.verdict', verdict)),
        place(hop.by));
}

function flowOf({damage, send, receive, hops, hopCount}, index) {
    const end = ({what, where}) => el('li.end', el('', el('strong', what)), place(where));
    const more = hopCount - hops.length;
    return el('details.flow', {open: index < 2},
        el('summary', capital(damage)),
        el('ol', end(send), hops.map(hopOf),
            hopCount === 0 && el('li.hop', 'No movement of these bytes was seen.'),
            more > 0 && el('li.hop', `and ${counted(more, 'more movement')}`), end(receive)));
}

function flowsSection({flows}) {
    if (!flows)
        return null;
    const more = flows.count - flows.messages.length;
    return section('flows', 'Broken messages', 'How the library moved the bytes that went wrong.', null,
        flows.messages.map(flowOf), more > 0 && note(`And ${count(more)} more.`));
}

// The findings: what happened, where, and what to do next. All but the first few are folded.

const OPEN_FINDINGS = 3;

function excerptOf({lines, first, line, caution}) {
    return [
        lines.length > 0 && el('pre.excerpt', lines.map((text, i) =>
            el(first + i === line ? 'mark' : 'span', {'data-line': first + i}, text, '\n'))),
        caution && note(capital(caution), '.'),
    ];
}

function relatedOf({related, relatedCount}) {
    const more = relatedCount - related.length;
    return el('ul',
        related.map(({call, ranks, awaited, where}) => el('li',
            code(call) || 'Code', ranks && ` on ${ranks}`, awaited && ` (${awaited})`,
            where && [', at ', place(where)])),
        more > 0 && el('li', `and ${counted(more, 'more call')}`));
}

function stepsOf(steps) {
    return el('ul', steps.map(({text, command}) =>
        el('li', capital(text), command ? [':', el('pre.command', command)] : '.')));
}

// Of a long message only the first clause is a headline.
function messageOf(message) {
    const [, head, rest] = message.length > 100 && /^(.{20,}?[:;.])( .*)$/.exec(message) || [null, message];
    return el('span.message', el('strong', head), rest);
}

function findingOf(finding, index, severalJobs) {
    const {severity, kind, blame, message, ranks, call, where, excerpt} = finding;
    const blames = {application: 'the fault is in the program', library: 'the fault is in a library'};
    const facts = [severalJobs && finding.job > 0 && `job ${finding.job}`, ranks, call,
        finding.count > 1 && counted(finding.count, 'time'), blames[blame]];
    const row = (term, ...content) => [el('dt', term), el('dd', content)];
    return el(`details.finding.${severity}`, {open: index < OPEN_FINDINGS},
        el('summary',
            el('span.kind', `${severity}: ${kind}`),
            el('span.facts', facts.filter(fact => fact).join(' \u00b7 ')),
            messageOf(message)),
        el('dl',
            where && row('At', place(where), excerptOf(excerpt)),
            finding.related.length > 0 && row('With', relatedOf(finding)),
            row('Next', stepsOf(finding.next))));
}

function findingsSection({findings, findingCount, jobCount, notes}) {
    const more = findingCount - findings.length;
    return section('findings', 'Findings', null, null,
        findings.length === 0 && el('p.clean', 'No errors and no warnings.'),
        findings.map((finding, index) => findingOf(finding, index, jobCount > 1)),
        more > 0 && note(`And ${count(more)} more, which `, code('strata report --all'), ' lists.'),
        notes.map(text => note('Note: ', text)));
}

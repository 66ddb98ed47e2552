// Puts the page together: the findings of the whole run, then the sections of one job.

function headlineOf(job) {
    const verbs = {finished: 'finished in', running: 'is still running after', killed: 'was killed after',
        hung: 'hung after', crashed: 'crashed after'};
    return `${job.name} ${verbs[job.outcome]} ${time(job.ns)}`;
}

// What the run could have shown with another module or flag.
function offersOf(job) {
    const lacks = name => !job.tools.includes(name);
    return [
        lacks('profile') && ['The module ', code('profile'), ' gives the heat map and the profile.'],
        (lacks('profile') || lacks('comm')) && [code('--with profile,comm'), ' gives the communication matrix.'],
        lacks('hang') && job.outcome !== 'finished' && ['The module ', code('hang'), ' gives stacks and graphs.'],
        !job.curves && [code('--baseline'), ' runs of other sizes give scaling curves.'],
    ].filter(offer => offer).map(offer => [offer, ' ']);
}

function footerOf(report, job) {
    const started = new Date(job.started).toISOString().replace('T', ' ').slice(0, 19);
    return el('footer',
        el('p', offersOf(job)),
        job.checked.length > 0 && el('p', `Checked: ${job.checked.join(', ')}.`),
        job.tools.length > 0 && el('p', `Tools: ${job.tools.join(', ')}.`),
        el('p', `Started ${started} UTC. Written by Strata ${report.version}.`));
}

function jobChooser({jobs, jobCount}, show) {
    const ordered = [...jobs].sort((a, b) => a.number - b.number);
    return el('p.jobs', el('label',
        `${counted(jobCount, 'job')}${jobs.length < jobCount ? `, of which ${jobs.length} are here` : ''}: `,
        el('select', {onchange: event => show(ordered[event.target.selectedIndex])}, ordered.map(job =>
            el('option', {selected: job === jobs[0]},
                `Job ${job.number}${job.spawned ? ' (spawned)' : ''}: ${headlineOf(job)}`)))));
}

function main() {
    const report = JSON.parse(document.getElementById('data').textContent);
    const title = el('h1'), facts = el('p.facts'), links = el('nav', {'aria-label': 'Sections'});
    const findings = findingsSection(report), content = el('main'), closing = el('');

    function show(job) {
        const sections = [findings, ...[stacksSection, waitsSection, progressSection, flowsSection,
            regionsSection, heatSection, matrixSection, profileSection, curvesSection]
            .map(make => make(job)).filter(node => node)];
        // A scaling finding has its evidence next to it.
        if (job.curves?.[0].predicted !== undefined)
            sections.splice(1, 0, sections.pop());
        document.title = `${headlineOf(job)} \u00b7 Strata`;
        title.textContent = headlineOf(job);
        facts.textContent = [`${counted(job.ranks, 'rank')} on ${counted(job.nodes, 'node')}`, job.mpi]
            .filter(fact => fact).join(' \u00b7 ');
        links.replaceChildren(...sections.map(node =>
            el('a', {href: `#${node.id}`}, node.querySelector('h2').textContent)));
        content.replaceChildren(...sections);
        closing.replaceChildren(footerOf(report, job));
    }

    show(report.jobs[0]);
    fill(document.body, {}, [el('header', title, facts, report.jobCount > 1 && jobChooser(report, show)),
        links, content, closing]);
}

main();

// The ends of the pairs between functions: their words in the source, and the panel that leads from
// one end to the others. The address names the ends by their columns on its line.
/* global make, button, addressOf, ownPage, placeOf, stateOf, testsIn, functionsAt, lineElement, lineText, wordsOfAccess */
/* global mark, reasonOf, markAccess, variablesSection, fillPanel, view */
/* exported linkEnds, endsSection, showEnds, markEndsAt */

const MOST_TESTS_OF_A_PAIR = 5;

let couplingData;

/**
 * coupling_data.c writes a list of ends, and one of the texts that they name by index. An end is its
 * place and function. One in this file goes on as parseEnd says, and last has three values for each
 * partner: its index, the state of the pair, and its set of tests.
 */
function readCouplings() {
    const [records, texts] = JSON.parse(document.getElementById('couplings')?.text || '[[], []]');
    const byLine = new Map();
    records.forEach(([line, , file], index) => file || (byLine.get(line) || byLine.set(line, []).get(line)).push(index));
    return { records, texts, byLine };
}

function parseEnd(index) {
    const { records, texts } = couplingData;
    const [line, column, file, owner, name, title, summary, criterion, isSource, state, tests, count] = records[index];
    return {
        index, ...placeOf(line, column, file), owner: texts[owner], variable: texts[name], title: texts[title],
        summary: texts[summary], criterion: texts[criterion], isSource, state: stateOf(state).state, tests, count,
    };
}

function partnersOf({ index }) {
    const values = couplingData.records[index].slice(12);
    return values.flatMap((other, i) => i % 3 ? [] : { end: parseEnd(other), ...stateOf(values[i + 1]), tests: values[i + 2] });
}

function endsAt(line) {
    couplingData = couplingData || readCouplings();
    return (couplingData.byLine.get(line) || []).map(parseEnd);
}

/** The last word of each end learns of its column. A gap is shown at the end that has the requirement. */
function linkEnds(line, words) {
    for (const end of endsAt(line)) {
        const element = wordsOfAccess(end, words).pop();
        if (!element)
            continue;
        element.classList.add('end');
        element.ends = (element.ends || new Set()).add(end.column);
        if (end.state === 'missing' && Boolean(end.isSource) === (end.criterion === 'all-member-defs'))
            element.classList.add('lacking');
    }
}

/** For the panel of a line. */
function endsSection(line) {
    const chips = endsAt(line).map(({ column, state, title }) =>
        button({ class: 'chip', title }, () => view({ line, ends: `${column}` }), mark(state), title));
    return chips.length ? make('section', { class: 'ends' }, make('h3', {}, 'Between functions'), chips) : [];
}

function testsOfPair(set) {
    const tests = testsIn(set);
    if (!tests.some(({ name }) => name))
        return [];
    const named = ({ name, verdict }) =>
        make('span', { class: verdict }, name || '(runs with no name)', verdict === 'failed' ? ' (failed)' : '');
    const listed = (some) => some.flatMap((test) => [', ', named(test)]);
    const rest = tests.slice(MOST_TESTS_OF_A_PAIR);
    const more = button({ class: 'more' }, () => more.replaceWith(make('span', {}, listed(rest))), `\u00a0and ${rest.length} more`);
    return make('p', { class: 'tested' }, `test${tests.length === 1 ? '' : 's'} `, listed(tests.slice(0, MOST_TESTS_OF_A_PAIR)).slice(1),
        rest.length ? more : []);
}

function partnerRows(partner) {
    const { end: { page, fileName, line, column, owner }, state, tests } = partner;
    const target = fileName ? page : lineElement(line) && ownPage();
    const href = target ? { href: addressOf(target, { line, ends: `${column}` }) } : {};
    const row = make(target ? 'a' : 'p', { class: `pair ${state}`, title: owner, ...href }, mark(state),
        make('b', {}, fileName ? `${fileName}:${line}` : `${line}`), make('code', {}, fileName ? '' : lineText(line).trim()),
        make('small', {}, owner || 'first value'));
    return [row, reasonOf(partner), testsOfPair(tests)].flat();
}

function endSection(end, isOnlyOwner) {
    const partners = partnersOf(end);
    const more = end.count - partners.length;
    markAccess(end, 'picked');
    partners.forEach((partner) => markAccess(partner.end, 'linked', ...(end.isSource ? [] : ['defines'])));
    return make('section', { class: 'coupling' }, make('h3', {}, mark(end.state), end.title),
        isOnlyOwner ? [] : make('p', {}, 'in ', make('code', {}, end.owner)),
        make('p', { class: 'quiet' }, end.summary, end.tests ? ' by code that the report does not have' : ''),
        make('div', { class: 'uses' }, partners.flatMap(partnerRows), testsOfPair(end.tests)),
        more > 0 ? make('p', { class: 'quiet' }, `and ${more} more, which `, make('code', {}, 'blkflow values'), ' lists') : []);
}

/** `columns` is as the address has them. False if no end stands there. */
function showEnds(line, columns) {
    const ends = endsAt(line).filter(({ column }) => columns.split(',').includes(`${column}`));
    if (ends.length === 0)
        return false;
    fillPanel(make('h2', {}, 'Between functions', button({ class: 'chip' }, () => view({ line }), `Line ${line}`)));
    const isOnlyOwner = ends.every(({ owner }) => owner === ends[0].owner);
    document.querySelector('aside').append(
        ...[ends.map((end) => endSection(end, isOnlyOwner)), variablesSection(functionsAt(line), line, 'Within the function')].flat());
    return true;
}

/** For a gap of the criterion: marks the ends in this file that never met the one at this place. */
function markEndsAt(criterion, line, column) {
    for (const end of endsAt(line).filter((each) => each.column === column && each.criterion === criterion && !each.isSource))
        partnersOf(end).filter(({ state }) => state === 'missing').forEach((partner) => markAccess(partner.end, 'linked', 'defines'));
}

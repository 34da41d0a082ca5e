// The panel beside the source, and what it says of one line.
/* global make, button, address, functionsAt, testsIn, excusesAt, lineElement, showGraph, goTo */
/* global variablesSection, endsSection, gapsSection */
/* exported mark, reasonOf, markWords, unmarkWords, fillPanel, showLegend, showLine */

const MOST_TESTS_SHOWN = 200;
const MARKS = { covered: '✓', missing: '✗', infeasible: '∅', out: '·', spare: '✓' };
const MEANINGS = { covered: 'covered', missing: 'not covered', infeasible: 'infeasible', out: 'not required', spare: 'covered, but not required' };

function mark(state) {
    return make('span', { class: `mark ${state}`, title: MEANINGS[state], role: 'img', 'aria-label': MEANINGS[state] },
        MARKS[state]);
}

/** For a record that is infeasible, a list of one element that says why. */
function reasonOf({ reason }) {
    return reason ? [make('p', { class: 'reason' }, `infeasible: ${reason}`)] : [];
}

const markedWords = new Set();

/** The marks in the source last as long as what the panel shows. */
function markWords(elements, ...names) {
    for (const element of elements) {
        element.classList.add(...names);
        markedWords.add(element);
    }
}

function unmarkWords(...names) {
    markedWords.forEach((element) => element.classList.remove(...names));
}

function fillPanel(...content) {
    unmarkWords('linked', 'defines', 'picked', 'on-trail');
    markedWords.forEach((element) => element.classList.contains('added') && element.remove());
    markedWords.clear();
    const panel = document.querySelector('aside');
    panel.replaceChildren();
    content.flat().forEach((part) => panel.append(part));
    panel.scrollTop = 0;
}

function showLegend() {
    const entry = (sample, meaning) => make('tr', {}, make('td', {}, sample), make('td', {}, meaning));
    const swatch = (kind, count) => make('span', { class: `swatch ${kind}` }, count);
    fillPanel(make('h2', {}, 'Click a line or a variable'), make('table', { class: 'plain' },
        entry(swatch('ran', '12'), 'ran 12 times'),
        entry(swatch('partly', '12*'), 'ran, but lacks what stands under it'),
        entry(swatch('never', '0'), 'never ran'),
        entry(swatch('infeasible', '0 ∅'), 'infeasible: no test can run it'),
        entry(swatch('out', 'excused'), 'left out by a marker or an excuse, or not part of the change'),
        entry(make('code', { class: 'lacking' }, 'name'), 'a definition never reached this use'),
        document.getElementById('couplings')
            ? entry(make('code', { class: 'end' }, 'name'), 'shares a value or a call with other functions') : [],
        entry(make('kbd', {}, 'n'), 'goes to the next gap')));
}

function truthTable({ operands, rows, rowCount }) {
    if (rowCount === 0)
        return make('p', { class: 'quiet' }, 'It has too many evaluations for a table.');
    const letter = (i) => (i < 26 ? '' : letter(Math.floor(i / 26) - 1)) + String.fromCharCode(97 + i % 26);
    const cells = (tag, texts) => texts.map((text) => make(tag, {}, text));
    const verdicts = { covered: '✓ seen', missing: '✗ add', out: '' };
    return make('div', { class: 'mcdc' },
        operands.flatMap((operand, i) => [
            make('p', { class: 'entry' }, mark(operand.state), make('b', {}, letter(i)), make('code', {}, operand.text)), ...reasonOf(operand)]),
        make('table', {}, make('tr', {}, cells('th', [...operands.map((_, i) => letter(i)), 'outcome', 'MC/DC'])),
            rows.map(({ values, outcome, state, reason }) => make('tr', { class: state },
                cells('td', [...values.replace(/-/g, '–'), outcome ? 'true' : 'false', reason ? `∅ ${reason}` : verdicts[state]])))),
        rows.length < rowCount ? make('p', { class: 'quiet' }, `${rowCount - rows.length} other rows are not needed.`) : []);
}

function decisionSection({ text, branches, tables }) {
    return make('section', {}, make('h3', {}, 'Decision ', make('code', {}, text)),
        branches.flatMap((branch) => [
            make('p', { class: 'entry' }, mark(branch.state), branch.label, make('small', {}, branch.times)), ...reasonOf(branch)]),
        branches.length ? [] : make('p', { class: 'quiet' }, 'Constants settle it.'), tables.map(truthTable));
}

function testsSection(line) {
    const tests = testsIn(lineElement(line).dataset.tests);
    if (!tests.some(({ name }) => name))
        return [];
    const more = tests.length - MOST_TESTS_SHOWN;
    tests.sort((a, b) => (b.verdict === 'failed') - (a.verdict === 'failed'));
    return make('section', { class: 'tests' }, make('h3', {}, 'Tests that reach it ', make('small', {}, `${tests.length}`)),
        tests.slice(0, MOST_TESTS_SHOWN).map(({ name, verdict }) =>
            make('p', { class: 'entry' }, name || '(runs with no name)', make('small', { class: verdict }, verdict))),
        more > 0 ? make('p', { class: 'quiet' }, `and ${more} more`) : []);
}

function countOf({ dataset: { count }, className }) {
    if (!count)
        return 'no statement starts here';
    const text = { excused: 'never ran', dead: 'dead code' }[count] || `count ${count}`;
    return /\bout\b/.test(className) ? `${text}, not required` : text;
}

/** The gaps come first where the user has asked for those of one criterion. */
function showLine(line) {
    const owners = functionsAt(line);
    const isHere = (place) => place.line === line;
    const gaps = gapsSection(line);
    fillPanel(make('h2', {}, `Line ${line}`, make('small', {}, countOf(lineElement(line)))),
        owners.map((owner) => make('p', { class: 'entry owner' }, make('code', { title: owner.name }, owner.name),
            make('small', {}, `${owner.calls} call${owner.calls === 1 ? '' : 's'}`),
            button({ class: 'chip graph' }, () => showGraph(owner, line, goTo), 'Graph'))),
        excusesAt(line).map((summary) => make('p', { class: 'excuse' }, summary)), address.gaps ? gaps : [],
        owners.flatMap(({ decisions }) => decisions).filter((decision) => isHere(decision) || decision.branches.some(isHere) ||
            decision.tables.some(({ operands }) => operands.some(isHere))).map(decisionSection),
        variablesSection(owners, line, 'Variables'), endsSection(line),
        address.gaps ? [] : gaps, testsSection(line));
}

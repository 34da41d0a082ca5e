// The panel on one variable: its definitions, each with the uses that it reaches.
/* global make, button, address, addressOf, changeAddress, lineElement, lineText, wordsOfAccess */
/* global mark, reasonOf, fillPanel, markWords, unmarkWords, reveal, view */
/* exported variablesSection, markAccess, showVariable, markUsesAt */

/** Of the pairs that matter most: missing, then covered, then infeasible ones. */
function stateOfPairs(pairs) {
    return ['missing', 'covered', 'infeasible', 'spare'].find((state) => pairs.some((pair) => pair.state === state)) || 'out';
}

function isOn(access, line) {
    return !access.fileName && access.line === line;
}

function variableButtons(owner, line) {
    const names = new Set([...owner.defs, ...owner.pairs].filter((access) => isOn(access, line)).map(({ variable }) => variable));
    return [...names].map((name) => button({ class: 'chip' }, () => view({ line, function: owner.name, variable: name }),
        mark(stateOfPairs(owner.pairs.filter((pair) => pair.variable === name && (isOn(pair, line) || isOn(pair.def, line))))), name));
}

function variablesSection(owners, line, title) {
    const buttons = owners.flatMap((owner) => variableButtons(owner, line));
    return buttons.length ? make('section', { class: 'variables' }, make('h3', {}, title), buttons) : [];
}

/** Where it has no word, its whole line is marked. */
function markAccess(access, ...names) {
    const words = access.fileName ? null : wordsOfAccess(access);
    if (words)
        markWords(words.length ? words : [lineElement(access.line)].filter(Boolean), ...names);
}

/** For a gap at a use: marks that, and the definitions that never reached it. */
function markUsesAt(owner, line, column) {
    for (const pair of owner.pairs.filter((each) => isOn(each, line) && each.column === column && each.state === 'missing')) {
        markAccess(pair, 'picked');
        markAccess(pair.def, 'linked', 'defines');
    }
}

/** An end in another file gets a link to the same pair on that page. */
function pickPair(pair, row) {
    unmarkWords('picked');
    document.querySelector('aside .other-end')?.remove();
    document.querySelector('aside [aria-current]')?.removeAttribute('aria-current');
    row.setAttribute('aria-current', 'true');
    [pair.def, pair].forEach((access) => markAccess(access, 'picked'));
    const link = ({ page, fileName, line }, end) => page
        ? [make('a', { href: addressOf(page, { ...address, column: '', line }) }, `Show the ${end} in ${fileName}`), ' '] : [];
    if (pair.page || pair.def.page)
        row.after(make('p', { class: 'other-end' }, link(pair.def, 'definition'), link(pair, 'use')));
    reveal(...[pair, pair.def].filter(({ fileName }) => !fileName).map(({ line }) => line));
}

function quote({ fileName, line }) {
    return [make('b', {}, `${line}`), make('code', {}, fileName ? `in ${fileName}` : lineText(line).trim())];
}

/** `rows` gets the row of each pair. */
function defSection(def, pairs, rows) {
    const uses = pairs.flatMap((pair) => {
        const row = button({ class: `pair ${pair.state}` }, () => {
            changeAddress({ pair: `${pair.index + 1}` });
            pickPair(pair, row);
        }, mark(pair.state), quote(pair), pair.outcome ? make('small', {}, pair.outcome) : []);
        rows.set(pair, row);
        return [row, ...reasonOf(pair)];
    });
    return make('section', { class: 'definition' },
        button({ class: 'pair' }, () => def.fileName || reveal(def.line), make('small', {}, 'defined'), def.isImplicit ? 'on entry' : quote(def)),
        make('div', { class: 'uses' }, uses.length ? uses : make('p', { class: 'quiet' }, 'reaches no use')));
}

/** The definitions that have to do with the line come first. True if the address picks a pair. */
function showVariable(owner, name, line) {
    const pairs = owner.pairs.filter(({ variable }) => variable === name).sort((a, b) => a.line - b.line || a.column - b.column);
    const defs = owner.defs.filter(({ variable }) => variable === name)
        .map((def) => ({ def, own: pairs.filter((pair) => pair.def === def) }))
        .filter(({ def, own }) => own.length || !def.isImplicit);
    const rank = ({ def, own }) => isOn(def, line) ? 0 : own.some((pair) => isOn(pair, line)) ? 1 : 2;
    defs.sort((a, b) => rank(a) - rank(b) || a.def.line - b.def.line);
    const required = pairs.filter(({ state }) => state !== 'out' && state !== 'spare');
    const covered = required.filter(({ state }) => state === 'covered');
    const rows = new Map();
    fillPanel(make('h2', {}, make('code', {}, name),
        make('small', {}, required.length ? `${covered.length} of ${required.length} pairs covered` : 'no pair is required'),
        button({ class: 'chip' }, () => view({ line }), `Line ${line}`)),
    defs.map(({ def, own }) => defSection(def, own, rows)));
    pairs.forEach((pair) => markAccess(pair, 'linked'));
    defs.forEach(({ def }) => markAccess(def, 'linked', 'defines'));
    const picked = owner.pairs[address.pair - 1];
    if (rows.has(picked)) {
        pickPair(picked, rows.get(picked));
        rows.get(picked).scrollIntoView({ block: 'nearest' });
    }
    return rows.has(picked);
}

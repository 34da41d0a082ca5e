// The data of a file's page, which data.c writes as arrays. A function is parsed when it is needed.
// Columns count bytes from 1. Where a record has no file, its line is 0 if it lies in another one.
/* global testNames */
/* exported placeOf, stateOf, functionsAt, testsIn, excusesAt, lineElement, lineText */

// `out` and `spare` are not required; `spare` is covered all the same.
const STATES = ['missing', 'covered', 'out', 'spare'];

/** What is infeasible has its reason in place of a number. */
function stateOf(value) {
    return typeof value === 'string' ? { state: 'infeasible', reason: value } : { state: STATES[value] };
}

/** One in another file has its `fileName`, and its `page` if the report has that. */
function placeOf(line, column, file) {
    return { line: Number(line), column: Number(column), ...(file ? { page: file[0], fileName: file[1] } : {}) };
}

function lineElement(line) {
    return document.getElementById(`L${line}`);
}

function lineText(line) {
    const element = lineElement(line);
    return element ? element.textContent : '';
}

function parseTable([, rowCount, operands, rows]) {
    return {
        rowCount,
        operands: operands.map(([line, text, state]) => ({ line, text, ...stateOf(state) })),
        rows: rows.map(([values, outcome, state]) => ({ values, outcome, ...stateOf(state) })),
    };
}

function parseFunction(script) {
    const [name, calls, nodes, edges, defs, pairs, decisions, branches, tables, hasLowerBounds] = JSON.parse(script.text);
    const counted = (count) => ({ count, times: `${hasLowerBounds && count ? '≥' : ''}${count}×` });
    const parsed = {
        name, calls,
        line: Number(script.dataset.first),
        nodes: nodes.map(([line, column, last, count, state]) => ({ line, column, last, ...counted(count), ...stateOf(state) })),
        edges: edges.map(([from, to, count, outcome, test, isImplicit, state]) =>
            ({ from, to, ...counted(count), outcome, test, isImplicit, ...stateOf(state) })),
        defs: defs.map(([variable, line, column, file, isImplicit]) => ({ variable, ...placeOf(line, column, file), isImplicit })),
        decisions: decisions.map(([line, text]) => ({ line, text, branches: [], tables: [] })),
    };
    parsed.pairs = pairs.map(([def, line, column, file, outcome, state], index) =>
        ({ index, def: parsed.defs[def], variable: parsed.defs[def].variable, ...placeOf(line, column, file), outcome, ...stateOf(state) }));
    for (const [decision, line, label, count, state] of branches)
        parsed.decisions[decision].branches.push({ line, label, ...counted(count), ...stateOf(state) });
    for (const table of tables)
        parsed.decisions[table[0]].tables.push(parseTable(table));
    return parsed;
}

let functionScripts;

/** Those that reach over the line, the innermost first. */
function functionsAt(line) {
    functionScripts = functionScripts || [...document.querySelectorAll('script[data-first]')].map((script) =>
        ({ script, first: Number(script.dataset.first), last: Number(script.dataset.last) })).reverse();
    return functionScripts.filter(({ first, last }) => first <= line && line <= last).map((entry) => {
        entry.parsed = entry.parsed || parseFunction(entry.script);
        return entry.parsed;
    });
}

/** The summaries of the markers that hold for the line. */
function excusesAt(line) {
    return JSON.parse(document.getElementById('excuses').text)
        .filter(([first, last]) => first <= line && line <= last).map(([, , summary]) => summary);
}

let testSets;

/** Each set is its number, and then the start and end of each range of tests. */
function testsIn(number) {
    testSets = testSets || new Map(JSON.parse(document.getElementById('test-sets').text)
        .map(([set, ...ranges]) => [set, ranges]));
    const ranges = testSets.get(Number(number)) || [];
    return ranges.flatMap((first, i) => i % 2 ? [] : testNames.slice(first, ranges[i + 1]))
        .map(([name, verdict]) => ({ name, verdict }));
}

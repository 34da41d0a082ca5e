// A file's page: the current line, and the clicks and keys that move it.
/* global make, command, whenReady, remembered, address, changeAddress, followAddress, lineElement, functionsAt */
/* global highlight, wordAt, showGraph, showLegend, showLine, markWords, showVariable, markUsesAt */
/* global showTrail, stepTrail, addMarkChooser, showMarks, followPathNote, showEnds, markEndsAt */
/* exported goTo, reveal, view */

/** The number of a line, or of the one that a note belongs to. */
function lineAbove(element) {
    return element.id ? Number(element.id.slice(1)) : lineAbove(element.previousElementSibling);
}

/** The part of the window that neither the header nor the panel covers. */
function freeSpace() {
    const panel = document.querySelector('aside').getBoundingClientRect();
    return { top: document.querySelector('header').offsetHeight, bottom: panel.left > 0 ? innerHeight : panel.top };
}

let nextAim;

/** Shows the line, and the other one too if both fit. Chunks get their true height only as they
 * come into view, so it aims again in the next frames. */
function reveal(line, other = line, tries = 5) {
    const [element, partner] = [line, other].map(lineElement);
    if (!element)
        return;
    const { top, bottom } = freeSpace();
    const margin = Math.min(60, (bottom - top) / 6);
    const [own, second] = [element, partner || element].map((each) => each.getBoundingClientRect());
    const both = [Math.min(own.top, second.top), Math.max(own.bottom, second.bottom)];
    const [from, to] = [both, [own.top, own.bottom]].find(([a, b]) => b - a < bottom - top - 2 * margin) || [own.top, own.top];
    if (from < top + margin / 2 || to > bottom - margin)
        scrollBy(0, (from + to - top - bottom) / 2);
    cancelAnimationFrame(nextAim);
    if (tries > 0)
        nextAim = requestAnimationFrame(() => reveal(line, other, tries - 1));
}

/** The place of a gap. */
function markColumn(line, column) {
    markWords([wordAt({ line, column })].filter(Boolean), 'picked');
    markEndsAt(address.gaps, line, column);
    if (/^all-([cp]-)?uses/.test(address.gaps))
        functionsAt(line).forEach((owner) => markUsesAt(owner, line, column));
}

/** Shows what the address says. */
function showAddress(scrolls = true) {
    const { line, column, trail, variable, ends } = address;
    const owner = variable && functionsAt(line).find(({ name }) => name === address.function);
    showMarks();
    document.body.classList.toggle('on-a-trail', Boolean(trail));
    document.querySelector('.current')?.classList.remove('current');
    history.scrollRestoration = line ? 'manual' : 'auto';
    lineElement(line)?.classList.add('current');
    if (trail)
        showTrail();
    else if (!lineElement(line))
        showLegend();
    else if (owner && showVariable(owner, variable, line))
        return;
    else if (!owner && !showEnds(line, ends || ''))
        showLine(line);
    if (column)
        markColumn(line, Number(column));
    if (scrolls)
        reveal(line);
}

/** Shows these values in place of the line and what the panel has. Back returns to a trail. */
function view(values, scrolls = true) {
    changeAddress({ column: '', function: '', variable: '', pair: '', ends: '', step: '', trail: '', ...values },
        Boolean(address.trail && !values.trail));
    showAddress(scrolls);
}

function goTo(line) {
    if (lineElement(line))
        view({ line });
}

/** The first line of each stretch that never ran, and each line with a note that is shown. What is
 * infeasible is passed over. */
function gapLines() {
    if (document.body.classList.contains('one-criterion'))
        return [...document.querySelectorAll('#source .listed.gap')].map(lineAbove);
    const lines = [];
    const hasFlow = !document.body.classList.contains('no-flow');
    let wasMissed = false;
    for (const element of document.querySelectorAll('#source :is([data-count], .gap, .flow, .crash)')) {
        const { classList } = element;
        if (element.id ? classList.contains('never') && !wasMissed : hasFlow || !classList.contains('flow'))
            lines.push(lineAbove(element));
        wasMissed = element.id ? classList.contains('never') : wasMissed || classList.contains('uncalled');
    }
    return lines;
}

/** Goes round at the ends. */
function step(lines, direction) {
    const ordered = direction > 0 ? lines : lines.reverse();
    goTo(ordered.find((line) => (line - address.line) * direction > 0) || ordered[0]);
}

function codeLines() {
    return [...document.querySelectorAll('#source [data-count]')].map(lineAbove);
}

/** A word may stand for several variables, as a macro does; the panel of its line has them all. */
function variableOf(target, line) {
    const name = target.textContent;
    if (target.tagName === 'VAR')
        return [name, functionsAt(line).find(({ pairs }) => pairs.some((pair) => pair.line === line && pair.variable === name))];
    const variables = [...target.variables || []];
    return variables.length === 1 ? variables[0] : variables.find(([variable]) => variable === name) || [];
}

function onClick({ target }) {
    const row = target.closest('.chunk > *');
    if (!row || target.closest('a') || !getSelection().isCollapsed)
        return;
    const line = lineAbove(row);
    const [variable, owner] = target.ends ? [] : variableOf(target, line);
    view({ line, function: owner?.name, variable: owner && variable, ends: [...target.ends || []].join() }, false);
    if (row.classList.contains('path'))
        followPathNote(line, row.textContent);
}

function switchFlow() {
    const isHidden = document.body.classList.toggle('no-flow');
    remembered('flow', isHidden ? 'hidden' : 'shown');
    document.querySelector('[data-key=d]').setAttribute('aria-pressed', !isHidden);
    reveal(address.line);
}

function addCommands() {
    command('p', 'Go to the previous gap', () => step(gapLines(), -1), 'Previous');
    command('n', 'Go to the next gap', () => step(gapLines(), 1), 'Next gap');
    command('k', 'Go to the previous line with code', () => step(codeLines(), -1));
    command('j', 'Go to the next line with code', () => step(codeLines(), 1));
    command(',', 'Go to the previous step of a path', () => stepTrail(-1));
    command('.', 'Go to the next step of a path', () => stepTrail(1));
    command('v', 'Move into the panel; Tab then reaches its variables and pairs', () =>
        (document.querySelector('aside .chip:not(.graph)') || document.querySelector('aside')).focus());
    command('g', 'Show the graph of the current function', () =>
        functionsAt(address.line).slice(0, 1).forEach((owner) => showGraph(owner, address.line, goTo)));
    command('d', 'Show or hide the gaps in data flow', switchFlow, 'Data flow');
    document.querySelector('[data-key=d]').setAttribute('aria-pressed', true);
    if (remembered('flow') === 'hidden')
        switchFlow();
}

whenReady(() => {
    const source = document.getElementById('source');
    if (!source)
        return;
    document.body.append(make('aside', { tabindex: -1, 'aria-label': 'Details' }));
    const watcher = new IntersectionObserver((entries) =>
        entries.filter(({ isIntersecting }) => isIntersecting).forEach(({ target }) => highlight(target)),
    { rootMargin: '50%' });
    source.querySelectorAll('.chunk').forEach((chunk) => watcher.observe(chunk));
    source.addEventListener('click', onClick);
    let width = innerWidth;
    window.addEventListener('resize', () => {
        if (width !== innerWidth)
            reveal(address.line);
        width = innerWidth;
    });
    addMarkChooser();
    addCommands();
    followAddress(showAddress);
});

// The gaps of one criterion, as notes in the source in place of the usual ones.
/* global make, button, address, ownPage, criteriaIn, gapsIn, gapAddress, lineElement, functionsAt, mark, view */
/* exported addMarkChooser, showMarks, gapsSection, followPathNote */

const MOST_NOTES_ON_A_LINE = 4;

let marked = '';

/** Functions that share a line may each have the same gap. */
function distinct(gaps) {
    const keyOf = ({ criterion, column, message }) => criterion === 'lines' ? message : `${column} ${message}`;
    return [...new Map(gaps.map((gap) => [keyOf(gap), gap])).values()];
}

function gapsAt(line, criterion) {
    const names = new Set(functionsAt(line).map(({ name }) => name));
    return distinct(gapsIn(ownPage(), criterion, ({ name }) => names.has(name), line));
}

/** A path's link is made only when it is wanted, since it holds all the steps. */
function gapText(gap) {
    if (gap.path.length === 0)
        return gap.message;
    const link = make('a', { href: '#' }, gap.message);
    for (const event of ['pointerover', 'focus', 'click'])
        link.addEventListener(event, () => { link.href = ownGapAddress(gap); });
    return link;
}

function ownGapAddress(gap) {
    return gapAddress(gap, document.title);
}

function notesOf(gaps) {
    const more = gaps.length - MOST_NOTES_ON_A_LINE;
    const kind = (some) => some.every(({ isInfeasible }) => isInfeasible) ? 'listed infeasible' : 'listed gap';
    return [...gaps.slice(0, MOST_NOTES_ON_A_LINE).map((gap) => make('p', { class: kind([gap]) }, gapText(gap))),
        ...(more > 0 ? [make('p', { class: kind(gaps.slice(MOST_NOTES_ON_A_LINE)) }, `and ${more} more; click to list them`)] : [])];
}

/** Follows the address. */
function showMarks() {
    const criterion = criteriaIn(ownPage()).includes(address.gaps) ? address.gaps : '';
    if (criterion === marked)
        return;
    marked = document.querySelector('header select').value = criterion;
    document.body.classList.toggle('one-criterion', criterion !== '');
    document.querySelectorAll('#source .listed').forEach((note) => note.remove());
    const byLine = new Map();
    for (const gap of gapsIn(ownPage(), criterion))
        (byLine.get(gap.line) || byLine.set(gap.line, []).get(gap.line)).push(gap);
    for (const [line, gaps] of byLine)
        lineElement(line)?.after(...notesOf(distinct(gaps)));
}

function addMarkChooser() {
    const select = make('select', { 'aria-label': 'The gaps that are marked', title: 'The gaps that are marked' },
        make('option', { value: '' }, 'Usual gaps'), criteriaIn(ownPage()).map((name) => make('option', {}, name)));
    select.addEventListener('change', () => view({ ...address, gaps: select.value }));
    document.querySelector('header').append(select);
}

/** For the panel: the line's gaps in the marked criterion, and a button for each criterion with some. */
function gapsSection(line) {
    const found = criteriaIn(ownPage()).map((name) => ({ name, gaps: gapsAt(line, name) })).filter(({ gaps }) => gaps.length);
    const chip = ({ name, gaps }) => button({ class: name === marked ? 'chip chosen' : 'chip' },
        () => view({ line, gaps: name === marked ? '' : name }), name, ' ', make('small', {}, `${gaps.length}`));
    const entry = (gap) => make('p', { class: 'entry' }, mark(gap.isInfeasible ? 'infeasible' : 'missing'), make('span', {}, gapText(gap)));
    return found.length === 0 ? [] : make('section', { class: 'gaps' }, make('h3', {}, 'Gaps on this line'),
        (found.find(({ name }) => name === marked)?.gaps || []).map(entry), found.map(chip));
}

/** Opens the trail of a du-path that has one of the usual notes. */
function followPathNote(line, message) {
    const gap = gapsAt(line, 'all-du-paths').find((each) => each.message === message);
    if (gap)
        location.assign(ownGapAddress({ ...gap, criterion: '' }));
}

// A trail is a titled, ordered list of places with a short text each, such as the steps of a path.
// The address holds all of it, as trail.c writes it too, and the number of the current step.
/* global make, button, address, addressOf, ownPage, placeOf, lineElement, lineText, wordAt, fillPanel, markWords, view */
/* exported trailAddress, showTrail, stepTrail */

/**
 * The URL that opens a trail at its first step in a file with a page, of which it needs one. A step
 * is { page, fileName, line, column, text }. `values` are further ones for the address.
 */
function trailAddress(title, steps, values = {}) {
    const first = steps.findIndex(({ page }) => page);
    const encoded = steps.map(({ page, fileName, line, column, text }, i) =>
        [line, column, steps[i - 1]?.page === page && steps[i - 1].fileName === fileName ? 0 : [page, fileName], text]);
    return addressOf(steps[first].page,
        { line: steps[first].line, ...values, step: first + 1, trail: JSON.stringify([title, ...encoded]) });
}

/** The address's trail, or null if that is damaged, as when a link was cut short. */
function readTrail() {
    try {
        const [title, ...encoded] = JSON.parse(address.trail);
        const steps = [];
        for (const step of encoded)
            steps.push({ ...steps[steps.length - 1], ...placeOf(...step), text: `${step[3]}` });
        return { title: `${title}`, steps };
    } catch (damaged) {
        return null;
    }
}

function goToStep(steps, index) {
    const { page, line } = steps[index];
    const values = { line, step: `${index + 1}`, trail: address.trail };
    if (page === ownPage())
        view(values);
    else
        location.assign(addressOf(page, { gaps: address.gaps, ...values }));
}

function isShown({ page }) {
    return /^[\w-]+$/.test(page || '');
}

/** To the next or previous step that has a page. */
function stepTrail(direction) {
    const steps = readTrail()?.steps || [];
    let index = address.step - 1 + direction;
    while (steps[index] && !isShown(steps[index]))
        index += direction;
    if (steps[index])
        goToStep(steps, index);
}

function stepRow(steps, index) {
    const { page, fileName, line, text } = steps[index];
    const isHere = page === ownPage();
    const row = button({ class: 'step' }, () => goToStep(steps, index), make('span', {}, text),
        make('small', {}, make('b', {}, isHere ? `${line}` : `${fileName}:${line}`), ' ', isHere ? lineText(line).trim() : ''));
    row.disabled = !isShown(steps[index]);
    if (index + 1 === Number(address.step))
        row.setAttribute('aria-current', 'step');
    return make('li', {}, row);
}

/** Each step's word gets its number. At a place with no word, such as a brace, the line has it. */
function markStep(step, number) {
    const element = wordAt(step) || lineElement(step.line)?.appendChild(make('span', { class: 'added' }));
    if (!element)
        return;
    element.dataset.steps = element.classList.contains('on-trail') ? `${element.dataset.steps},${number}` : number;
    markWords([element], 'on-trail', ...(number === Number(address.step) ? ['picked'] : []));
}

function showTrail() {
    const trail = readTrail();
    if (!trail)
        return fillPanel(make('p', { class: 'notice warning' }, 'The steps in this link are damaged; it may have been cut short.'));
    const { title, steps } = trail;
    const move = (direction, label, key) => button({ class: 'chip' }, () => stepTrail(direction), label, make('kbd', {}, key));
    const panel = document.querySelector('aside');
    const hadFocus = panel.contains(document.activeElement);
    const scrolled = panel.querySelector('.trail') ? panel.scrollTop : 0;
    fillPanel(make('h3', { class: 'trail-title', title }, title),
        make('p', { class: 'moves' }, move(-1, 'Back', ','), move(1, 'Next step', '.'),
            button({ class: 'chip' }, () => view({ line: address.line }), 'Close')),
        make('ol', { class: 'trail' }, steps.map((_, index) => stepRow(steps, index))));
    steps.forEach((step, index) => step.page === ownPage() && markStep(step, index + 1));
    const current = panel.querySelector('[aria-current]');
    panel.scrollTop = scrolled;
    current?.scrollIntoView({ block: 'nearest' });
    if (hadFocus)
        current?.focus();
}

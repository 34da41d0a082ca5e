// What all pages have: elements, the header's buttons, keys and the theme.
// The report joins all scripts into one file, so they share their top-level names.
/* exported make, button, command, showDialog, whenReady, remembered */

/** Children that are strings become text, never HTML. */
function make(tag, attributes, ...children) {
    const isPicture = ['svg', 'g', 'path', 'rect', 'text', 'title'].includes(tag);
    const element = isPicture ? document.createElementNS('http://www.w3.org/2000/svg', tag)
        : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, value);
    for (const child of children.flat())
        element.append(child);
    return element;
}

function button(attributes, action, ...children) {
    const element = make('button', attributes, ...children);
    element.addEventListener('click', action);
    return element;
}

function whenReady(action) {
    document.addEventListener('DOMContentLoaded', action);
}

const commands = new Map();

/** Binds a key. With a label it gets a button in the header too. */
function command(key, meaning, action, label) {
    commands.set(key, { meaning, action });
    if (label)
        document.querySelector('header').append(
            button({ title: meaning, 'data-key': key }, action, label, make('kbd', {}, key)));
}

function showDialog(title, ...content) {
    const dialog = make('dialog', { 'aria-label': title });
    dialog.append(make('h2', {}, make('span', { title }, title), button({}, () => dialog.close(), 'Close', make('kbd', {}, 'Esc'))),
        ...content);
    dialog.addEventListener('close', () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
    return dialog;
}

function showKeys() {
    showDialog('Keys', make('table', { class: 'plain' }, [...commands].map(([key, { meaning }]) =>
        make('tr', {}, make('td', {}, make('kbd', {}, key)), make('td', {}, meaning)))));
}

/** A browser may deny a local file its storage; then a choice lasts only for this page. */
function remembered(name, value) {
    try {
        if (value)
            localStorage.setItem(`blkflow-${name}`, value);
        return localStorage.getItem(`blkflow-${name}`);
    } catch (denied) {
        return value;
    }
}

function switchTheme() {
    const { dataset } = document.documentElement;
    dataset.theme = remembered('theme', dataset.theme === 'dark' ? 'light' : 'dark');
}

document.documentElement.dataset.theme =
    remembered('theme') || (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');

document.addEventListener('keydown', (event) => {
    const chosen = commands.get(event.key);
    if (!chosen || event.ctrlKey || event.metaKey || event.altKey ||
        event.target.closest('input[type=search], dialog'))
        return;
    event.preventDefault();
    chosen.action();
});

whenReady(() => {
    const up = document.getElementById('up');
    if (up)
        command('u', 'Go up to the index', () => up.click());
});

// These buttons come last, after those of the page.
window.addEventListener('load', () => {
    command('t', 'Switch between light and dark', switchTheme, 'Theme');
    command('?', 'List the keys', showKeys, 'Keys');
});

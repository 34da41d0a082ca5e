// What a page shows is kept in the fragment of its address, as in #L12&gaps=lines, so Back, reload
// and a copied link bring it back. The line comes first, and alone is an anchor that needs no script.
/* global whenReady */
/* exported address, addressOf, changeAddress, followAddress, listIn */

const FOLDER = new URL('.', document.currentScript.src).href;

/** The values in the fragment. All are strings but `line`, which is 0 if there is none. */
let address;

function readAddress() {
    const [, line = 0, rest] = /^#?(?:L(\d+))?(.*)/.exec(location.hash);
    address = { ...Object.fromEntries(new URLSearchParams(rest)), line: Number(line) };
}

/** Empty values are left out. */
function fragmentOf({ line, ...values }) {
    const encode = (value) => encodeURIComponent(value).replace(/%2C|%2F|%3A/g, decodeURIComponent);
    const parts = Object.entries(values).filter(([, value]) => value).map(([name, value]) => `${name}=${encode(value)}`);
    const text = [...(line ? [`L${line}`] : []), ...parts].join('&');
    return text && `#${text}`;
}

/** The URL of a page in the report's folder. */
function addressOf(page, values) {
    return `${FOLDER}${page}.html${fragmentOf(values)}`;
}

/** A value that is a list has a line for each item. */
function listIn(name) {
    return address[name] ? address[name].split('\n') : [];
}

// Browsers refuse many changes of the history in a short time, so they wait while a key repeats.
let isRepeating = false;

function writeAddress(isNewEntry) {
    const fragment = fragmentOf(address);
    if (!isRepeating && fragment !== location.hash)
        history[isNewEntry ? 'pushState' : 'replaceState'](null, '', location.href.replace(/#.*/, '') + fragment);
}

/** Records what the caller is about to show. With `isNewEntry`, Back returns to what was shown. */
function changeAddress(changes, isNewEntry = false) {
    Object.assign(address, changes);
    writeAddress(isNewEntry);
}

/** Calls `show` now, and whenever a link or the history leads to another fragment. */
function followAddress(show) {
    window.addEventListener('hashchange', () => show());
    show();
}

readAddress();
window.addEventListener('hashchange', readAddress);
document.addEventListener('keydown', ({ repeat }) => { isRepeating = repeat; }, true);
for (const ending of ['keyup', 'pointerdown'])
    document.addEventListener(ending, () => {
        const wasRepeating = isRepeating;
        isRepeating = false;
        if (wasRepeating)
            writeAddress(false);
    }, true);

// The sections that the user has opened or closed.
whenReady(() => {
    const sections = [...document.querySelectorAll('main details')].map((element) =>
        ({ element, name: element.firstChild.firstChild.textContent.trim(), wasOpen: element.open }));
    const record = () => changeAddress({
        toggled: sections.filter(({ element, wasOpen }) => element.open !== wasOpen).map(({ name }) => name).join('\n'),
    });
    followAddress(() => sections.forEach(({ element, name, wasOpen }) => {
        element.open = wasOpen !== listIn('toggled').includes(name);
    }));
    sections.forEach(({ element }) => element.addEventListener('toggle', record));
});

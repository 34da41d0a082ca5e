// Colours the source, a chunk at a time, and makes its variables clickable.
/* global make, functionsAt, lineElement, wordsOfAccess, linkEnds */
/* exported highlight, wordsOf */

const KEYWORDS = new Set(`alignas alignof asm auto bool break case catch char class co_await co_return
    co_yield concept const const_cast consteval constexpr constinit continue decltype default delete do
    double dynamic_cast else enum explicit extern false float for friend goto if inline int long mutable
    namespace new noexcept nullptr operator override private protected public register reinterpret_cast
    requires restrict return short signed sizeof static static_assert static_cast struct switch template
    this throw true try typedef typeid typename union unsigned using virtual void volatile while _Bool
    _Atomic _Generic _Noreturn _Static_assert _Thread_local`.split(/\s+/));

// The groups have the order of KINDS.
const TOKEN = new RegExp([
    /(\/\*.*?(?:\*\/|$)|\/\/.*)/, /("(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*')/, /(^\s*#\s*\w+)/,
    /(\d[\w.']*)/, /([\p{L}_$][\p{L}\d_$]*)/u,
].map((part) => part.source).join('|'), 'gu');
const KINDS = ['comment', 'string', 'directive', 'number', 'name'];

/** `state.inComment` carries a block comment from line to line. */
function tokenize(text, state) {
    const tokens = [];
    TOKEN.lastIndex = 0;
    if (state.inComment) {
        const end = text.indexOf('*/');
        state.inComment = end < 0;
        TOKEN.lastIndex = end < 0 ? text.length : end + 2;
        tokens.push({ kind: 'comment', start: 0, text: text.slice(0, TOKEN.lastIndex) });
    }
    for (let match; (match = TOKEN.exec(text));) {
        const [whole, ...groups] = match;
        tokens.push({ kind: KINDS[groups.findIndex(Boolean)], start: match.index, text: whole });
        state.inComment = whole.startsWith('/*') && !whole.slice(2).endsWith('*/');
    }
    return tokens;
}

/** Only the lines back to the last end of a comment can have opened one. */
function stateAt(first) {
    const lines = [];
    for (let line = first - 1; line > 0; line--) {
        lines.push(document.getElementById(`L${line}`));
        if (lines[lines.length - 1] && lines[lines.length - 1].textContent.includes('*/'))
            break;
    }
    const state = { inComment: false };
    for (const line of lines.filter(Boolean).reverse())
        if (line.textContent.includes('/*'))
            tokenize(line.textContent, state);
    return state;
}

const accessesByLine = new WeakMap();

function accessesAt(line) {
    return functionsAt(line).flatMap((owner) => {
        if (!accessesByLine.has(owner)) {
            const byLine = new Map();
            for (const access of [...owner.defs, ...owner.pairs].filter(({ fileName }) => !fileName))
                byLine.set(access.line, [...(byLine.get(access.line) || []), { owner, access }]);
            accessesByLine.set(owner, byLine);
        }
        return accessesByLine.get(owner).get(line) || [];
    });
}

/** The last word of each access learns of its variable. A function's name stands for none. */
function linkVariables(line, words) {
    for (const { owner, access } of accessesAt(line)) {
        const element = wordsOfAccess(access, words).pop();
        if (!element || (access.isImplicit && !access.variable.startsWith(element.textContent)))
            continue;
        element.classList.add('variable');
        element.variables = element.variables || new Map();
        element.variables.set(access.variable, owner);
        if (access.state === 'missing' || access.state === 'infeasible')
            element.classList.add(access.state === 'missing' ? 'lacking' : 'ruled-out');
    }
}

const wordsOfLine = new WeakMap();

function highlightLine(element, state) {
    const text = element.textContent;
    const tokens = tokenize(text, state);
    let done = 0;
    element.replaceChildren();
    for (const token of tokens) {
        token.element = make('span', { class: token.kind === 'name' && KEYWORDS.has(token.text) ? 'keyword' : token.kind },
            token.text);
        element.append(text.slice(done, token.start), token.element);
        done = token.start + token.text.length;
    }
    element.append(text.slice(done));
    wordsOfLine.set(element, tokens.filter(({ kind }) => kind !== 'comment'));
    for (const link of [linkVariables, linkEnds])
        link(Number(element.id.slice(1)), wordsOfLine.get(element));
}

function highlight(chunk) {
    if (chunk.dataset.done)
        return;
    chunk.dataset.done = 'yes';
    const state = stateAt(Number(chunk.style.getPropertyValue('--first')) + 1);
    chunk.querySelectorAll('div').forEach((line) => highlightLine(line, state));
}

/** The line's tokens other than comments, each with its `start`, `text` and `element`. */
function wordsOf(line) {
    const element = lineElement(line);
    if (element)
        highlight(element.parentElement);
    return wordsOfLine.get(element) || [];
}

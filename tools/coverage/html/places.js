// From a line and a column, which counts bytes, to the words that stand there.
/* global lineElement, lineText, wordsOf */
/* exported offsetOf, wordAt, wordsOfAccess */

/** The index in the line's text. source.c gives the widths of what is not shown as it is in the file. */
function offsetOf(line, column) {
    const widths = lineElement(line)?.dataset.widths;
    let offset = 0, bytes = 1, index = 0;
    for (const character of lineText(line)) {
        const code = character.codePointAt(0);
        const width = widths ? Number(widths[index++]) : 1 + (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
        if (bytes >= column && width > 0)
            break;
        bytes += width;
        offset += character.length;
    }
    return offset;
}

/** The index of the word at the column, or after the operators that start there; or -1. */
function indexAt(line, column, words) {
    const offset = offsetOf(line, column);
    const index = words.findIndex(({ start, text }) => start + text.length > offset);
    return column > 0 && index >= 0 && /^[-+*&!~(:\s]*$/.test(lineText(line).slice(offset, words[index].start)) ? index : -1;
}

/** The element of the word at a place in this file, if there is one. */
function wordAt({ line, column }) {
    const words = wordsOf(line);
    return words[indexAt(line, column, words)]?.element;
}

/** The words from `index` on that spell the path, or its end, as `count` does `this->count`; or none. */
function spelling(names, words, index, text) {
    const rest = names.slice(Math.max(0, names.indexOf(words[index].text)));
    const found = words.slice(index, index + rest.length);
    const joins = (word, before) => /^[\s)]*(\.|->|::)\s*$/.test(text.slice(before.start + before.text.length, word.start));
    return rest.every((name, i) => found[i]?.text === name && (i === 0 || joins(found[i], found[i - 1]))) ? found : [];
}

/** Where the arguments after a word end. */
function endOfArguments(word, text) {
    let at = word.start + word.text.length;
    if (!/^\s*\(/.test(text.slice(at)))
        return at;
    for (let depth = 0; at < text.length; at++) {
        depth += (text[at] === '(') - (text[at] === ')');
        if (depth === 0 && text[at] === ')')
            break;
    }
    return at;
}

/**
 * The elements that stand for a definition or use: the variable's names at its place, or among the
 * arguments of the macro there, or else the word there, such as that macro or the function's name.
 */
function wordsOfAccess({ variable, line, column, isImplicit }, words = wordsOf(line)) {
    const text = lineText(line);
    const names = variable.split(/->|::|\./);
    const index = indexAt(line, column, words);
    const end = index < 0 ? text.length : isImplicit ? words[index].start : endOfArguments(words[index], text);
    for (let i = Math.max(index, 0); i < words.length && (i === index || words[i].start < end); i++) {
        const isMember = i !== index && /(\.|->)\s*$/.test(text.slice(0, words[i].start));
        const found = isMember ? [] : spelling(names, words, i, text);
        if (found.length)
            return found.map(({ element }) => element);
    }
    return index < 0 ? [] : [words[index].element];
}

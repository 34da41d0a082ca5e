// Makes each figure a link to the list of its gaps. The links are not in the HTML, since the list
// needs scripts anyway, and they would double the size of the index.
/* global make, whenReady, addressOf */
/* exported linkRow, ownPage */

/** The key of the file whose page this is, or undefined. */
function ownPage() {
    return document.getElementById('own-gaps')?.dataset.page;
}

function linkFigure(cell, criterion, scope) {
    if (cell.textContent !== '–')
        cell.append(make('a', { class: 'figure', href: addressOf('gaps', { gaps: criterion, ...scope }), title: `List the gaps in ${criterion}` },
            ...cell.childNodes));
}

function scopeOf(row, name, path) {
    const [, file, line] = /([\w-]+)\.html(?:#L(\d+))?$/.exec(row.cells[0].querySelector('a')?.href) || [];
    return { directory: { directory: path }, file: { file }, function: { line, file, function: name }, class: { class: name } }[row.className];
}

/** For a row of a tree, with the names of its columns. */
function linkRow(row, name, path, columns) {
    const scope = scopeOf(row, name, path);
    [...row.cells].forEach((cell, i) => i > 0 && linkFigure(cell, columns[i], scope));
}

whenReady(() => {
    for (const cell of document.querySelectorAll('.cards dd, #totals td:nth-child(2), #baseline td:nth-child(3)'))
        linkFigure(cell, cell.parentElement.firstChild.textContent, { file: ownPage() });
    document.querySelector('.index .cards + .quiet')?.append(' Click a figure to list its gaps.');
});

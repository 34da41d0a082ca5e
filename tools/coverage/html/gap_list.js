// The page that lists the gaps of one criterion. Its address may narrow them to a directory, a file,
// a class, or a function by its file, line and name.
/* global make, button, whenReady, address, addressOf, changeAddress, followAddress, mark */
/* global loadGaps, gapsIn, gapAddress */

const GAPS_AT_A_TIME = 500;

/** As gap_page.c writes it. `homes` are the pages with the names of the file's functions. */
function readCatalogue(script) {
    const [criteria, ...files] = JSON.parse(script.text);
    return {
        criteria: criteria.map(([name, meaning, isPerLine, mostPaths], index) => ({ name, meaning, isPerLine, mostPaths, index })),
        files: files.map(([page, path, lacks, classes, homes]) => ({ page, path, lacks, classes, homes })),
    };
}

function chosenScope(files) {
    const { directory, file, line, function: name, class: className } = address;
    if (name)
        return {
            title: name, ofFunctions: true, hasFile: ({ homes }) => homes.includes(file),
            hasOwner: (owner) => owner.page === file && owner.line === line && owner.name === name,
        };
    if (className)
        return {
            title: className, ofFunctions: true, hasFile: ({ classes }) => classes.includes(className),
            hasOwner: (owner) => owner.className === className,
        };
    if (file)
        return { title: files.find(({ page }) => page === file)?.path || 'a file that this report lacks', hasFile: ({ page }) => page === file };
    return { title: directory || 'all files', hasFile: ({ path }) => path.startsWith(directory || '') };
}

/** Loads files until there are more than `most` gaps. Functions count a line that they share each on
 * their own, and a file counts it once. */
async function collectGaps(files, criterion, scope, most) {
    const found = { gaps: [], lost: [], isAll: true };
    for (const file of files.filter((each) => each.lacks[criterion.index] === '1' && scope.hasFile(each))) {
        if (found.gaps.length > most)
            return { ...found, isAll: false };
        if (!await loadGaps(file.page))
            found.lost.push(file.path);
        const named = new Set();
        for (const gap of gapsIn(file.page, criterion.name, scope.hasOwner)) {
            const key = `${gap.line} ${gap.message}`;
            if (!criterion.isPerLine || scope.ofFunctions || !named.has(key))
                found.gaps.push({ ...gap, file });
            named.add(key);
        }
    }
    return found;
}

function gapRows(gaps) {
    return gaps.flatMap((gap, i) => {
        const { file, owner, line, column, message, isInfeasible, path } = gap;
        const link = make('a', { class: `gap-row${isInfeasible ? ' infeasible' : ''}${path.length ? ' path' : ''}`,
            href: gapAddress(gap, file.path) },
            mark(isInfeasible ? 'infeasible' : 'missing'), make('b', {}, column ? `${line}:${column}` : `${line}`), make('span', {}, message));
        link.addEventListener('click', () => changeAddress({ at: `${i + 1}` }));
        return [
            ...(file === gaps[i - 1]?.file ? [] : [make('h3', {}, file.path)]),
            ...(owner === gaps[i - 1]?.owner ? [] : [make('h4', { title: owner.name }, owner.name)]), link];
    });
}

function gapCount({ gaps, isAll }, most) {
    const infeasible = gaps.filter(({ isInfeasible }) => isInfeasible).length;
    if (!isAll)
        return `More than ${most} gaps.`;
    return `${gaps.length || 'No'} gap${gaps.length === 1 ? '' : 's'}${infeasible ? `, ${infeasible} infeasible` : ''}.`;
}

/** Why the list can be shorter than the figure says. */
function remarkOn({ name, isPerLine, mostPaths }, scope) {
    if (mostPaths)
        return [` A function that lacks more than ${mostPaths} has only that many of its shortest here; `,
            make('code', {}, `--missing ${name} --all`), ' prints them all.'];
    return isPerLine && scope.ofFunctions ? ' A line that another function ran is not listed.' : '';
}

function criterionChooser(criteria, chosen) {
    const { directory, file, line, function: name, class: className } = address;
    const select = make('select', { 'aria-label': 'Criterion' }, criteria.map((each) => make('option', {}, each.name)));
    select.value = chosen.name;
    select.addEventListener('change', () =>
        location.assign(addressOf('gaps', { line, gaps: select.value, directory, file, function: name, class: className })));
    return select;
}

async function showGapList(list, { criteria, files }) {
    const asked = address;
    const criterion = criteria.find(({ name }) => name === address.gaps) || criteria[0];
    const scope = chosenScope(files);
    const most = Number(address.shown) || GAPS_AT_A_TIME;
    list.setAttribute('aria-busy', true);
    const found = await collectGaps(files, criterion, scope, most);
    if (asked !== address)
        return;
    const showMore = () => {
        changeAddress({ shown: `${most + GAPS_AT_A_TIME}`, at: `${most + 1}` });
        showGapList(list, { criteria, files });
    };
    const wasChoosing = document.activeElement.tagName === 'SELECT';
    document.title = `Gaps in ${criterion.name} of ${scope.title}`;
    list.replaceChildren(
        make('h2', {}, criterionChooser(criteria, criterion), 'in', make('code', { title: scope.title }, scope.title)),
        make('p', { class: 'quiet' }, make('b', {}, gapCount(found, most)), ` The figure counts ${criterion.meaning}.`,
            remarkOn(criterion, scope)),
        ...found.lost.map((path) => make('p', { class: 'notice bad' }, `The gaps of ${path} could not be loaded.`)),
        make('div', {}, gapRows(found.gaps.slice(0, most))),
        ...(found.gaps.length > most ? [button({ class: 'chip' }, showMore, 'Show more')] : []));
    list.setAttribute('aria-busy', false);
    (wasChoosing ? list.querySelector('select') : list.querySelectorAll('.gap-row')[address.at - 1])?.focus();
}

whenReady(() => {
    const list = document.getElementById('gap-list');
    const catalogue = list && readCatalogue(document.getElementById('catalogue'));
    if (list)
        followAddress(() => showGapList(list, catalogue));
});

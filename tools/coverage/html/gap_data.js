// The gaps of the files, which gap_data.c writes as one script for each.
/* global make, addressOf, placeOf, trailAddress */
/* exported addGaps, loadGaps, criteriaIn, gapsIn, gapAddress */

const gapFiles = new Map();

/**
 * Such a script calls this. A function is its name, place and class. `lists` has for each criterion
 * a list for each function with gaps: its index, and then the line, column and message of each. A
 * message is a text, or a list of that, whether it is infeasible, and the steps of its path.
 */
function addGaps(page, functions, lists, messages, steps) {
    const owners = functions.map(([name, line, , file, className]) => ({ name, line, page: file ? file[0] : page, className }));
    gapFiles.set(page, { owners, lists, messages, steps });
}

/** Resolves to whether the page's gaps are there. */
function loadGaps(page) {
    return new Promise((resolve) => {
        if (gapFiles.has(page))
            return resolve(true);
        const script = make('script', { src: addressOf(page, {}).replace(/html$/, 'js') });
        script.onload = script.onerror = () => resolve(gapFiles.has(page));
        document.head.append(script);
    });
}

function criteriaIn(page) {
    return Object.keys(gapFiles.get(page)?.lists || {});
}

/** The criterion's gaps in the file, by function; `wants` chooses those. A `line` narrows them. */
function gapsIn(page, criterion, wants = () => true, line = 0) {
    const gaps = [];
    if (!criteriaIn(page).includes(criterion))
        return gaps;
    const { owners, lists, messages } = gapFiles.get(page);
    for (const list of lists[criterion].filter(([owner]) => wants(owners[owner])))
        for (let i = 1; i < list.length; i += 3) {
            if (line && list[i] !== line)
                continue;
            const [message, isInfeasible, ...path] = [messages[list[i + 2]]].flat();
            gaps.push({ page, criterion, owner: owners[list[0]], line: list[i], column: list[i + 1], message, isInfeasible, path });
        }
    return gaps;
}

/** Where the gap is shown: at its place with the criterion's gaps marked, or as a trail. */
function gapAddress({ page, criterion, line, column, message, path }, fileName) {
    if (path.length === 0)
        return addressOf(page, { line, column, gaps: criterion });
    const steps = path.map((index) => gapFiles.get(page).steps[index])
        .map((step) => ({ page, fileName, ...placeOf(...step), text: step[3] }));
    return trailAddress(message, steps, { gaps: criterion });
}

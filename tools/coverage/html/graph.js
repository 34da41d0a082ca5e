// The picture of a function's flow graph.
/* global make, showDialog, layOut, lineText, offsetOf, LAYER_HEIGHT */
/* exported showGraph */

const MOST_NODES = 600;
const MOST_CHARACTERS = 34;
const CHARACTER_WIDTH = 7.3;
const HALF_HEIGHT = 20;

function shortened(text, most) {
    return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** A node shows the test that it ends with, or else how it starts. */
function boxOf(owner, node, index) {
    const out = owner.edges.filter(({ from }) => from === index);
    const tested = out.find(({ test }) => test);
    const text = tested ? `${tested.test} ?` : index === 0 ? 'entry' : lineText(node.line).slice(offsetOf(node.line, node.column)).trim();
    const lines = !node.line ? 'another file' : node.last > node.line ? `lines ${node.line}–${node.last}` : `line ${node.line}`;
    const labels = [shortened(text, MOST_CHARACTERS), `${lines} · ${node.times}`];
    const kind = node.state === 'missing' ? 'never' : !node.count ? 'out' : out.some(({ state }) => state === 'missing') ? 'partly' : 'ran';
    return { node, text, labels, kind, width: Math.max(...labels.map(({ length }) => length)) * CHARACTER_WIDTH + 16 };
}

/** The outcomes that lead from one node to another share an arrow. */
function linksOf(owner, boxes) {
    const links = new Map();
    for (const edge of owner.edges.filter(({ count, isImplicit }) => count || !isImplicit)) {
        const key = `${edge.from} ${edge.to}`;
        if (!links.has(key))
            links.set(key, { from: boxes[edge.from], to: boxes[edge.to], edges: [] });
        links.get(key).edges.push(edge);
    }
    return [...links.values()];
}

/** Where the link meets a box: the links on one side share its width, in their order. */
function portOf(box, side, neighbour, isBack) {
    const others = [...new Set(box[side])].sort((a, b) => a.x - b.x);
    return box.x + box.width * ((others.indexOf(neighbour) + 1) / (others.length + 1) - 0.5) + (isBack ? 14 : 0);
}

function route({ chain, from, isBack }) {
    if (!chain) {
        const x = from.x + from.width / 2;
        return { path: `M${x} ${from.y + 10}c40 14 40 -34 0 -20`, tip: `M${x} ${from.y - 10}l9 -6 1 8z`, x: x + 34, y: from.y };
    }
    const last = chain.length - 1;
    const points = [[portOf(chain[0], 'below', chain[1], isBack), chain[0].y + HALF_HEIGHT],
        ...chain.slice(1, last).flatMap(({ x, y }) => [[x, y - HALF_HEIGHT], [x, y + HALF_HEIGHT]]),
        [portOf(chain[last], 'above', chain[last - 1], isBack), chain[last].y - HALF_HEIGHT]];
    if (isBack)
        points.reverse();
    const curves = points.slice(1).map(([x, y], i) => {
        const middle = (points[i][1] + y) / 2;
        return `C${points[i][0]} ${middle} ${x} ${middle} ${x} ${y}`;
    });
    const [[x, y], [nextX, nextY]] = points;
    return {
        path: `M${x} ${y}${curves.join('')}`, tip: `M${points[points.length - 1].join(' ')}l-4 ${isBack ? 8 : -8}h8z`,
        x: (x + nextX) / 2 + 4, y: (y + nextY) / 2,
    };
}

function drawLink(link) {
    const { path, tip, x, y } = route(link);
    const label = link.edges.filter(({ outcome }) => outcome).map(({ outcome, times }) => `${outcome} ${times}`).join(', ');
    const kind = link.edges.some(({ state }) => state === 'missing') ? ' never' : link.edges.some(({ count }) => count) ? '' : ' out';
    return make('g', { class: `edge${kind}` },
        make('path', { d: path }), make('path', { d: tip, class: 'tip' }),
        make('text', { x, y: y + 3 }, shortened(label, MOST_CHARACTERS)), make('title', {}, label));
}

function drawBox({ x, y, width, labels, kind, text, node }) {
    return make('g', { class: `node ${kind}`, tabindex: 0, 'data-line': node.line }, make('title', {}, text),
        make('rect', { x: x - width / 2, y: y - HALF_HEIGHT, width, height: 2 * HALF_HEIGHT, rx: 6 }),
        make('text', { x, y: y - 3 }, labels[0]), make('text', { x, y: y + 13, class: 'quiet' }, labels[1]));
}

function drawGraph(owner) {
    const boxes = owner.nodes.map((node, index) => boxOf(owner, node, index));
    const links = linksOf(owner, boxes);
    const all = layOut(boxes, links);
    const left = all.reduce((least, box) => Math.min(least, box.x - box.width / 2), Infinity) - 10;
    const width = all.reduce((most, box) => Math.max(most, box.x + box.width / 2), -Infinity) + 110 - left;
    const height = Math.max(...boxes.map(({ y }) => y)) + LAYER_HEIGHT;
    return make('svg', { viewBox: `${left} ${-LAYER_HEIGHT / 2} ${width} ${height}`, width, height },
        links.map(drawLink), boxes.map(drawBox));
}

/** `goTo` gets the line of a node that the user picks. */
function showGraph(owner, line, goTo) {
    const count = owner.nodes.length;
    const excuse = count ? `Its ${count} nodes are too many to draw here; 'blkflow graph' lists them.` : 'It has no probes.';
    const dialog = showDialog(owner.name,
        make('p', { class: 'quiet' }, 'What never ran is dashed: orange if a test should run it, and otherwise grey. Pick a node to go to its line.'),
        make('div', { class: 'picture' }, count && count <= MOST_NODES ? drawGraph(owner) : excuse));
    const pick = ({ target, key }) => {
        const node = target.closest('.node');
        if (node && (!key || key === 'Enter')) {
            dialog.close();
            goTo(Number(node.dataset.line));
        }
    };
    dialog.addEventListener('click', pick);
    dialog.addEventListener('keydown', pick);
    const nearest = [...dialog.querySelectorAll('.node')].filter(({ dataset }) => dataset.line <= line)
        .sort((a, b) => b.dataset.line - a.dataset.line)[0] || dialog.querySelector('.node');
    if (nearest) {
        nearest.focus();
        nearest.scrollIntoView({ block: 'center', inline: 'center' });
    }
}

// Tables whose rows can be sorted, searched and folded. The address keeps all three.
/* global make, button, command, whenReady, address, changeAddress, followAddress, listIn, linkRow */

const MOST_ROWS_FOUND = 1000;
const MOST_ROWS_UNFOLDED = 200;

class Tree {
    /** The names of its values in the address start with `prefix`. */
    constructor(table, prefix) {
        this.prefix = prefix;
        this.body = table.tBodies[0];
        this.headings = [...table.tHead.rows[0].cells];
        this.columns = this.headings.map(({ textContent }) => textContent);
        this.roots = this.nest([...this.body.rows], '');
        this.search = make('input', { type: 'search', placeholder: 'Search by name  ( / )', 'aria-label': 'Search' });
        this.search.addEventListener('input', () => this.change('search', this.search.value));
        this.search.addEventListener('keydown', (event) => this.leaveSearch(event));
        this.body.addEventListener('keydown', (event) => this.move(event));
        this.headings.forEach((heading, column) =>
            heading.replaceChildren(button({}, () => this.sortBy(column), heading.textContent)));
        table.before(this.search);
        followAddress(() => {
            this.search.value = address[`${prefix}search`] || '';
            this.show();
        });
    }

    change(name, value) {
        changeAddress({ [this.prefix + name]: value });
        this.show();
    }

    /** Gives the rows of the least depth, each with its children. */
    nest(rows, path) {
        const roots = [];
        const above = [];
        for (const row of rows) {
            const cell = row.cells[0];
            const node = {
                row, children: [], name: cell.textContent, folded: cell.querySelector('template'),
                depth: Number(row.style.getPropertyValue('--depth')),
                startsOpen: row.className === 'directory' && rows.length <= MOST_ROWS_UNFOLDED,
            };
            while (above.length && above[above.length - 1].depth >= node.depth)
                above.pop();
            node.path = (above.length ? above[above.length - 1].path : path) + node.name;
            (above.length ? above[above.length - 1].children : roots).push(node);
            above.push(node);
            if (node.folded || row.className === 'directory') {
                node.toggle = button({ class: 'fold', 'aria-label': `Unfold ${node.name}` }, () => {
                    if (!this.flipped.delete(node.path))
                        this.flipped.add(node.path);
                    this.change('flipped', [...this.flipped].join('\n'));
                    node.toggle.focus();
                });
                cell.prepend(node.toggle);
            }
        }
        return roots;
    }

    childrenOf(node) {
        if (node.folded)
            node.children = this.nest([...node.folded.content.querySelectorAll('tr')], node.path);
        node.folded = null;
        return node.children;
    }

    /** A minus before the column's name turns the order round. */
    sortBy(column) {
        this.change('sort', (column === this.column && this.direction > 0 ? '-' : '') + this.columns[column]);
    }

    readAddress() {
        const [, minus, name] = /^(-?)(.*)/.exec(address[`${this.prefix}sort`] || '');
        this.column = this.columns.indexOf(name);
        this.direction = minus ? -1 : 1;
        this.flipped = new Set(listIn(`${this.prefix}flipped`));
        this.headings.forEach((heading) => heading.removeAttribute('aria-sort'));
        this.headings[this.column]?.setAttribute('aria-sort', minus ? 'descending' : 'ascending');
    }

    /** Of equal shares the larger gap comes first. Rows with no figure come last either way. */
    sorted(nodes) {
        if (this.column < 0)
            return nodes;
        if (this.column === 0)
            return [...nodes].sort((a, b) => this.direction * a.name.localeCompare(b.name));
        const keyed = nodes.map((node) => {
            const [, covered, total] = /(\d+)\/(\d+)/.exec(node.row.cells[this.column].textContent) || [];
            return { node, share: total > 0 ? this.direction * covered / total : 2, gap: total - covered };
        });
        return keyed.sort((a, b) => a.share - b.share || b.gap - a.gap).map(({ node }) => node);
    }

    /** Appends the rows to show: those whose path has all the words, and the ones above them. */
    collect(nodes, words, path, rows) {
        for (const node of this.sorted(nodes)) {
            if (words.length && rows.length >= MOST_ROWS_FOUND)
                return;
            const whole = path + node.name.toLowerCase() + (node.row.className === 'file' ? ' ' : '');
            const matches = words.every((word) => whole.includes(word));
            const count = rows.push(node);
            if (!matches || node.startsOpen !== this.flipped.has(node.path))
                this.collect(this.childrenOf(node), matches ? [] : words, whole, rows);
            if (node.toggle)
                node.toggle.setAttribute('aria-expanded', rows.length > count);
            if (!matches && rows.length === count)
                rows.pop();
        }
    }

    /** The style sheet cuts a long name short, so it becomes a title too. */
    finished(node) {
        if (!node.row.cells[0].title) {
            node.row.cells[0].title = node.name;
            linkRow(node.row, node.name, node.path, this.columns);
        }
        return node.row;
    }

    show() {
        const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
        const nodes = [];
        this.readAddress();
        this.collect(this.roots, words, '', nodes);
        const rows = nodes.map((node) => this.finished(node));
        const remark = rows.length === 0 ? 'Nothing matches.' : 'Only the first matches are shown.';
        if (words.length && (rows.length === 0 || rows.length >= MOST_ROWS_FOUND))
            rows.push(make('tr', {}, make('td', { colspan: this.headings.length, class: 'quiet' }, remark)));
        this.body.replaceChildren();
        rows.forEach((row) => this.body.append(row));
    }

    focus(row) {
        const target = row && (row.cells[0].querySelector('a') || row.querySelector('button, a'));
        if (target)
            target.focus();
    }

    leaveSearch(event) {
        if (event.key !== 'Enter' && event.key !== 'ArrowDown')
            return;
        event.preventDefault();
        this.focus(this.body.rows[0]);
    }

    move(event) {
        const row = event.target.closest('tr');
        const toggle = row.querySelector('.fold');
        if (event.key === 'ArrowDown' || event.key === 'ArrowUp')
            this.focus(event.key === 'ArrowDown' ? row.nextElementSibling : row.previousElementSibling);
        else if (toggle && event.key === (toggle.getAttribute('aria-expanded') === 'true' ? 'ArrowLeft' : 'ArrowRight'))
            toggle.click();
        else
            return;
        event.preventDefault();
    }
}

whenReady(() => {
    const [first] = [...document.querySelectorAll('.tree')].map((table, i) => new Tree(table, i ? `${table.rows[0].cells[0].textContent}-` : ''));
    if (!first)
        return;
    command('/', 'Search by name; the arrow keys then move and unfold', () => {
        const details = first.search.closest('details');
        if (details)
            details.open = true;
        first.search.focus();
    });
});

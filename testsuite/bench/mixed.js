/* Calls, loops, arrays, properties, strings, regular expressions, JSON and sorting. */
function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

function sieve(limit) {
    var composite = [], count = 0;
    for (var i = 0; i < limit; i++) composite.push(false);
    for (i = 2; i < limit; i++)
        if (!composite[i]) {
            count++;
            for (var j = i * i; j < limit; j += i) composite[j] = true;
        }
    return count;
}

function Point(x, y) { this.x = x; this.y = y; }
Point.prototype.plus = function (other) { return new Point(this.x + other.x, this.y + other.y); };

function walk(steps) {
    var at = new Point(0, 0);
    for (var i = 0; i < steps; i++) at = at.plus(new Point(i % 3, Math.sqrt(i)));
    return at.x + Math.floor(at.y);
}

function words(count) {
    var list = [], seen = {};
    for (var i = 0; i < count; i++) list.push('w' + (i * 7919 % 1009).toString(36));
    list.sort();
    list.join(' ').replace(/w(\w+)/g, function (all, word) { seen[word] = (seen[word] || 0) + 1; });
    return Object.keys(JSON.parse(JSON.stringify(seen))).length;
}

print([fibonacci(22), sieve(40000), walk(10000), words(2500)].join());

// A tour of Duktape: the compiler, the executor and most built-in objects. Errors and coroutines
// are in it because Duktape does them with longjmp. The output is the same on every run.

function show(value) {
    print(JSON.stringify(value));
}

function primes(limit) {
    var composite = new Uint8Array(limit), found = [];
    for (var i = 2; i < limit; i++) {
        if (composite[i])
            continue;
        found.push(i);
        for (var j = i * i; j < limit; j += i)
            composite[j] = 1;
    }
    return found;
}

function fibonacci(n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

function numbers() {
    show([primes(2000).length, fibonacci(15), 7 % -3, 1 << 30 >>> 3, ~5 ^ 9, 2 ** 10]);
    show([Math.PI.toFixed(7), (1e21).toString(7), (0.000123).toExponential(1), (255).toString(16)]);
    show([parseInt('0x1f'), parseFloat('2.5e-3x'), Math.max(1, 8, 3), Math.round(-2.5), 1 / 3]);
    show([null == undefined, '3' < 12, [] + {}, typeof show, void 0 === undefined, +'  7 ']);
}

function strings() {
    var text = 'Größe, 面积 and size: 12 by 345';
    show([text.toUpperCase(), text.toLowerCase(), text.slice(-6), text.lastIndexOf('e')]);
    show([text.split(/[ ,:]+/), text.match(/\d{2,}/g), /(\w+) (?=by)|^x/i.exec(text)]);
    show(text.replace(/(\d)(\d*)/g, function (all, first, rest) { return rest + first; }));
    show([encodeURIComponent(text), decodeURI('%C3%A4'), escape(text), '  x '.trim().repeat(3)]);
    show([Duktape.enc('base64', text), Duktape.enc('hex', text)]);
    show(new TextDecoder().decode(new TextEncoder().encode(text)));
}

function collections() {
    var list = primes(200).map(function (p) { return p * 37 % 101; });
    show(list.slice().sort(function (a, b) { return a - b; }).reverse().splice(3, 9));
    show(list.filter(function (n) { return n & 1; }).reduce(function (a, b) { return a + b; }));
    list.unshift(list.pop(), list.shift());
    show([list.indexOf(10), list.concat([1], 2).join('-')]);
    var view = new DataView(new ArrayBuffer(16));
    view.setFloat64(0, -1.5);
    view.setUint32(8, 0xdeadbeef, true);
    show([view.getInt16(0), view.getUint8(9), new Int32Array(view.buffer).subarray(1)[1]]);
}

function objects() {
    var base = { get twice() { return this.n * 2; }, set twice(v) { this.n = v / 2; } };
    var object = Object.create(base, { n: { value: 1, writable: true, enumerable: true } });
    object.twice = 42;
    for (var i = 0; i < 100; i++)
        object['key' + i] = i;
    for (var key in object)
        if (/[1-8]$/.test(key))
            delete object[key];
    show([Object.keys(Object.freeze(object)), object.twice]);
    show(['n' in object, object instanceof Object]);
    show(new Proxy({}, { get: function (target, name) { return name.length; } }).seven);
    var tree = JSON.parse('{"a": [1, -2.5e2, "\\u00e9\\n", null], "b": {"c": true}}');
    print(JSON.stringify(tree, null, 2));
    show([CBOR.decode(CBOR.encode(tree)), Duktape.enc('jx', tree), Symbol('s').toString()]);
    show([new Date(Date.UTC(2001, 1, 30, 4)).toISOString(), Date.parse('1999-12-31T23:59:59Z')]);
    object.cycle = tree.cycle = tree;
    tree = null;
    Duktape.gc();
}

function errors() {
    ['null.x', 'missing()', '1 +* 2', 'new Array(-1)', 'JSON.parse("{")', '/(/', 'throw 7']
        .forEach(function (source) {
            try {
                eval(source);
            } catch (error) {
                print(error);
            } finally {
                print('after ' + source);
            }
        });
}

function control() {
    var steps = [];
    rows: for (var i = 0; i < 5; i++) {
        switch (i) {
        case 1: continue rows;
        case 2: steps.push('two');
        default: with ({ i: -i }) steps.push(i);
        }
        do {
            if (i > 3)
                break rows;
        } while (false);
    }
    var counter = new Duktape.Thread(function (n) {
        for (;;)
            n += Duktape.Thread.yield(n);
    });
    for (i = 1; i < 5; i++)
        steps.push(Duktape.Thread.resume(counter, i));
    var sum = new Function('a', 'b', 'return a + b + arguments.length');
    show([steps, sum.bind(null, 1)(2), sum.apply(null, [3, 4, 5])]);
}

[numbers, strings, collections, objects, errors, control].forEach(function (part) { part(); });
print('done');

# The tables of `selecting`, from an array with an object for each mutant.
include "bench";

def percent: "\(. * 100 | fixed(1))%";
def count(condition): map(select(condition)) | length;
def share(tests): map((tests | length) / .tests) | add / length;

def by($method): .methods[] | select(.method == $method);
def missed($method): .changed - by($method).selected;
def fails: .changed != [];
def for_each_kind(row): (in_order(.kind)[] as $kind | map(select(.kind == $kind)) | [$kind, row]), ["all", row]
    | map(tostring);

def methods: ["Method", "Selected", "Changed tests missed", "Mutants with a miss", "Mutants unnoticed", "CPU time", "Longest"],
    (.[0].methods[].method as $method | (map(missed($method)[]) | length) as $missed | [$method,
        (share(by($method).selected) | percent),
        "\($missed) (\($missed / ([(map(.changed[]) | length), 1] | max) | percent))",
        "\(count(missed($method) != []))", "\(count(fails and missed($method) == .changed))",
        (map(by($method).seconds) | "\(median | fixed(2)) s", "\(max | fixed(2)) s")]);

def kinds: [.[0].methods[:2][].method] as $methods | ["Kind", "Mutants", "That fail a test", "Tests changed", $methods[]],
    for_each_kind(length, count(fails), (share(.changed) | percent),
        ($methods[] as $method | share(by($method).selected) | percent));

def suspects: ["Kind", "Mutants that fail", "Line is ranked", "Ties lost", "As printed", "Ties won"],
    for_each_kind(count(fails), count(.rank), (("last", "printed", "first") as $tie | count(.rank and .rank[$tie] <= 10)));

def updates: "--run gave the report of a full run for \(count(.updated)) of \(count(has("updated"))) mutants.";

def faults: (.[] | "\(.name), \(.change): " + (
        (missed("safe") | select(. != []) | "safe misses \(join(" "))"),
        (select(.updated == false) | "--run leaves another report"))),
    (select([.[0] | by("safe", "function")] | length == 2)
        | select(share(by("safe").selected) >= share(by("function").selected))
        | "safe selects no fewer tests than function");

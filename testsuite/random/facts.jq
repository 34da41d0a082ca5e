# Turns `blkflow-analyze --format json` into the lines that facts.c writes.

include "nodes";
include "truth";

def place: "\(.line):\(.column)";
def liveness: if .dead then "dead" else "live" end;
def text: .text | split(" ") | add;
def outcomes: [.outcomes[] | "\(.["label"])=\(.count)"] | sort | join(" ");
def pair_name: "\(.variable) \(.["def"] | place) \(.use | place) \(.outcome // "-")";

def criteria:
  "functions", "lines", "statements", "calls", "branches", "conditions", "sc0", "sc1", "sc1+", "j-coverage",
  "all-nodes", "all-edges", "all-defs", "all-c-uses", "all-p-uses", "all-uses",
  "all-c-uses-some-p-uses", "all-p-uses-some-c-uses", "all-du-paths", "prime-paths", "all-paths";

def criterion: {du: "all-du-paths", prime: "prime-paths", whole: "all-paths"}[.kind];

# The oracle writes no marks. This line is one that it never has.
def wrong_mark(is_covered): select(.infeasible and is_covered) | "infeasible but covered: \(.)";

.functions[] | node_numbers as $number | [.pairs[] | pair_name] as $pairs | .name + " " + (
  "calls \(.calls)",
  total(criteria),
  (.lines[] | "line \(.line) \(.count)"),
  (.conditions[] | "condition \(place) \(text) true=\(.true) false=\(.false)"),
  (.decisions[] | "decision \(text) \(.kind) \(outcomes)"),
  (.blocks[] | "block \(place) \(.kind) \(.count) \(liveness)", wrong_mark(.count > 0)),
  (.nodes | keys[] as $i | .[$i] | "node \($number[$i]) \(.count) \(liveness)"),
  (.edges[] | "edge \($number[.from]) \($number[.to]) \(.outcome // "-") \(.count)"),
  (.pairs[] | "pair \(pair_name) \(.covered | yes_or_no)", wrong_mark(.covered)),
  truth_facts([.conditions[] | "\(place):\(text)"] | join(";")),
  (.paths[] | wrong_mark(.covered),
    "\(criterion) \(if .pair then $pairs[.pair] else "-" end) "
    + "\([$number[.nodes[]]] | join(",")) \(.covered | yes_or_no)")
)

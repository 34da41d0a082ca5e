# Turns `blkflow-analyze --format json` into the lines that facts.c writes.

def place: "\(.line):\(.column)";
def liveness: if .dead then "dead" else "live" end;
def text: .text | split(" ") | add;
def outcomes: [.outcomes[] | "\(.["label"])=\(.count)"] | sort | join(" ");

def criteria:
  "functions", "lines", "branches", "conditions", "sc0", "sc1", "sc1+", "j-coverage",
  "all-nodes", "all-edges", "all-defs", "all-c-uses", "all-p-uses", "all-uses",
  "all-c-uses-some-p-uses", "all-p-uses-some-c-uses";

.functions[] | .name + " " + (
  "calls \(.calls)",
  (criteria as $name | .criteria[$name] | "total \($name) \(.covered)/\(.total)"),
  (.lines[] | "line \(.line) \(.count)"),
  (.conditions[] | "condition \(place) \(text) true=\(.true) false=\(.false)"),
  (.decisions[] | "decision \(text) \(.kind) \(outcomes)"),
  (.blocks[] | "block \(place) \(.kind) \(.count) \(liveness)"),
  (.nodes[] | "node \(.count) \(liveness)"),
  (.edges[] | "edge \(.outcome // "-") \(.count)"),
  (.pairs[] | "pair \(.variable) \(.["def"] | place) \(.use | place) \(.outcome // "-") "
    + if .covered then "yes" else "no" end)
)

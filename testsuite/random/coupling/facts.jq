# Turns `blkflow-analyze --format json` into the lines that facts.c writes.

def base: split("/")[-1];
def place($file): "\(.file // $file | base):\(.line):\(.column)";
def verdict: if .covered then "yes" else "no" end;

def criteria:
  "statements", "calls", "call-targets", "all-call-uses", "all-global-uses", "all-member-defs";

def pair($file):
  (if .kind == "argument" or .kind == "global" then "\(.kind) \(.name)" else .kind end)
  + " \(place($file)) \(.from | place($file)) \(verdict)";

(.missing[] | "missing \(.criterion) \(place(null))"),
(.functions[] | .file as $file |
  (criteria as $name | "total \($name) \($file | base) \(.name) "
    + (.criteria[$name] | "\(.covered)/\(.total)")),
  (.couplings[] | select(.kind != "member") | pair($file)),
  ([.couplings[] | select(.kind == "member") | "load \($file | base):\(.line) \(.from | place($file))"]
    | unique[]),
  (.stores[] | "store \(.member) \(place($file)) \(verdict)"),
  # The oracle writes no marks. This line is one that it never has.
  (.couplings[], .stores[] | select(.infeasible and .covered) | "infeasible but covered: \(.)"))

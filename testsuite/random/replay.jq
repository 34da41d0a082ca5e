# Replays `blkflow trace --format json` on the report $report of the same run. It prints the nodes
# of each call as facts.c does, and a line for each du-path whose verdict the trace contradicts.
#
# A du-path is covered only if one call passed its nodes in a row. It must be covered if the call
# also left the last of them, for a p-use by an edge that only the pair's outcome takes.

include "nodes";

def row: map("\(.),") | "," + add;

# Each call as {function, nodes}. A call that returned has null as its last node.
def calls:
  reduce .[] as $step ({open: [], closed: []};
    if $step.node == 0 then .open += [{function: $step.function, nodes: [0]}]
    elif $step.node then .open[-1].nodes += [$step.node]
    else .closed += [.open[-1] | .nodes += [null]] | .open |= .[:-1] end)
  | .closed + .open;

# Behind a decision inside a condition, the node of a p-use need not end with its test.
def has_nested_decision:
  any(.conditions[], (.decisions[] | select(.kind == "switch")); .text | test("&&|\\|\\||\\?"));

# The rows of nodes that prove the path, and whether it can be covered without them.
def proofs($function; $exits; $is_nested):
  $function.pairs[.pair].outcome as $outcome | ($exits[.nodes[-1]] // []) as $edges
  | if $outcome == null then {next: ([$edges[].to] + [null]), is_exact: true}
    elif $is_nested then {next: [], is_exact: false}
    else [$edges[] | select(.outcome == $outcome).to] as $to
      | if any($edges[]; .outcome != $outcome and .to == $to[0]) or $to == []
        then {next: [], is_exact: false} else {next: $to, is_exact: true} end
    end;

def check_paths($calls):
  . as $function | has_nested_decision as $is_nested
  | (reduce .edges[] as $edge ([]; .[$edge.from] += [$edge])) as $exits
  | ([$calls[].nodes | row] | unique | join(";")) as $passed
  | ([$calls[].nodes | select(.[-1]) | row + ";"] | join("")) as $cut_short
  | .paths[] | select(.kind == "du") | (.nodes | row) as $row
  | if ($passed | contains($row) | not) then
      if .covered then "covered but not passed: \(.)" else "checked" end
    else proofs($function; $exits; $is_nested) as $proofs
      | if any($proofs.next[]; . as $next | $passed | contains("\($row)\($next),")) then
          if .covered then "checked" else "passed but not covered: \(.)" end
        elif $proofs.is_exact and ($cut_short | contains($row + ";") | not) then
          if .covered then "covered without its outcome: \(.)" else "checked" end
        else empty end
    end;

.runs[].threads[]
| if .lost > 0 then "the ring is too small" else
    (.steps | calls) as $calls | $report[0].functions[] | .name as $name | node_numbers as $number
    | [$calls[] | select(.function == $name)] as $own
    | ($own[] | "\($name) call \([$number[.nodes[] | values]] | join(","))"), check_paths($own)
  end

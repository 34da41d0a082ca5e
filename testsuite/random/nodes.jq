# The numbers that nodes.c gives the nodes of a function, by blkflow's index; -1 for a dead one.

def node_numbers:
  (reduce (.edges | sort_by(.outcome))[] as $edge ([]; .[$edge.from] += [$edge.to])) as $next
  | def visit($node):
      if .numbers[$node] >= 0 then . else
        .numbers[$node] = .count | .count += 1 | reduce ($next[$node] // [])[] as $to (.; visit($to))
      end;
  {numbers: [.nodes[] | -1], count: 0} | visit(0) | .numbers | map(tostring);

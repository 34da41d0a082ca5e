# Prints each block of `blkflow graph cfg --format json` whose count is not that of the edges into
# it and out of it. That holds for a program in which every call returns.

.graphs[] | .function as $name | .edges as $edges | .nodes | keys[] as $i | .[$i]
| def sum(side): [$edges[] | select(side == $i).count] | add // 0;
  select((.kind != "entry" and sum(.to) != .count) or (.kind != "exit" and sum(.from) != .count))
| "\($name) B\($i) \(.kind) at line \(.line): \(sum(.to)) in, \(.count), \(sum(.from)) out"

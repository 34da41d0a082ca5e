# With $blind, a report that has marks and no counts, and the input, one that has the counts: what
# is marked and was covered all the same, and last the number of marks.
def records:
    (.lines[], .blocks[], .decisions[].outcomes[], .pairs[], .paths[]
        | {mark: .infeasible, covered: (.covered // false or (.count // 0) > 0), record: .}),
    (.conditions[]
        | {mark: .true_infeasible, covered: (.true > 0), record: .},
          {mark: .false_infeasible, covered: (.false > 0), record: .}),
    (.truth_tables[].evaluations[] | {mark: .infeasible, covered: .covered, record: .});
def key: "\(.file):\(.line):\(.column):\(.name)";

($blind[0].functions | group_by(key) | map({key: (.[0] | key), value: .}) | from_entries) as $marked
| [.functions | group_by(key)[] | to_entries[] | .key as $rank | .value
    | select(.calls > 0) | key as $key
    | [records] as $counted | [$marked[$key][$rank] | records] as $marks
    | if ($marks | length) != ($counted | length) then error("\($key) has other records")
      else range($marks | length) | select($marks[.].mark)
        | {function: $key, covered: $counted[.].covered, record: $marks[.].record} end]
| (.[] | select(.covered) | tojson), length

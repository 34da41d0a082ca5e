# For each function whose report differs between $good and $bad: whether a check of it has failed.
($good[0].functions | map(del(.file))) as $before
| def function_at($line): $before | map(select(.line <= $line)) | max_by(.line).name;
  [.rules[] | select(.program == $program).checks[] | select(.found and (.holds | not))
   | if .kind == "unfinished" then .found | splits(", ")
     elif .kind == "unbalanced" then function_at(.found | scan("[0-9]+") | tonumber)
     else function_at(.line) end] as $failed
| ($bad[0].functions | map(del(.file))) - $before | .[].name | select(. != "run")
| "\(if IN($failed[]) then "noticed" else "missed" end) \($program) \(.) \($number)"

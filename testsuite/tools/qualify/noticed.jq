# For each function whose report differs between $good and $bad: whether a check of it has failed.
($good[0].functions | map(del(.file))) as $before
| [.rules[] | select(.program == $program).checks[] | select(.found and (.holds | not))
   | if .kind == "unbalanced" then .found | scan("[0-9]+") | tonumber else .line end | . as $line
   | $before | map(select(.line <= $line)) | max_by(.line).name] as $failed
| ($bad[0].functions | map(del(.file))) - $before | .[].name | select(. != "run")
| "\(if IN($failed[]) then "noticed" else "missed" end) \($program) \(.) \($number)"

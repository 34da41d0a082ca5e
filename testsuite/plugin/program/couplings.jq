# From a JSON report and $comments, which are rows of file, line and comment: the lines whose
# requirements of the $kinds are not those that their comment lists. See couplings.bash.
def at($file): "\(.file // $file | sub(".*/"; "")):\(.line)";

($comments | split("\n") | map(select(. != "") | split("\t")
    | {at: "\(.[0]):\(.[1])", words: (.[2] | [splits(" +")] | map(select(. != "")))})) as $rows
| ($rows | map({key: .at, value: (.words[] | select(startswith("@"))[1:])}) | from_entries) as $labels
| ($rows | map({key: .at, value: (.words | map(select(startswith("@") | not)) | sort)}) | from_entries) as $wanted
| ([.functions[] | .file as $file
    | (.couplings[] | select(.kind | IN($kinds | splits(" ")))
        | {at: at($file), word: ((if .covered then "+" else "-" end) + (.from | at($file) | $labels[.] // .))}),
      (select($kinds | test("store")) | .stores[] | {at: at($file), word: (if .covered then "read" else "unread" end)})]
    | group_by(.at) | map({key: .[0].at, value: (map(.word) | sort)}) | from_entries) as $found
| ($wanted + $found | keys[]) as $at
| select(($wanted[$at] // []) != ($found[$at] // []))
| "\($at): wanted \($wanted[$at] // [] | join(" ")), found \($found[$at] // [] | join(" "))"

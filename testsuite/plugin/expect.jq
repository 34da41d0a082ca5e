# Compares a JSON report with the comments of $source, and prints each difference.
#
# A comment `//= KIND VALUE; KIND VALUE` says all that its line has of each kind that it names:
#   count 3                       the line's count, or `none`
#   cond a < 3 1/2, b 0/1         conditions: text, times true, times false
#   branch if 1/2, switch 1/0/4   decisions: kind, counts of the outcomes
#   text !(a && b)                the text of each decision
#   label case 1, default         the outcomes of a switch
#   block decision 3, no-else 1   blocks, sorted; `dead` in place of the count
#   use x:init + x:step -+        pairs: variable, definition, and + for each covered outcome
#   never x:init false, low-end   what is infeasible: pairs with their outcome, and blocks; sorted
#   why 'x' at 3:9 is true        the reasons given for that, each once
#   anomaly never-used x          anomalies: kind and variable
# A comment may start with `[init]`, which names the definitions on its line.

def listed: if length == 0 then "none" else join(", ") end;

($source | split("\n") | to_entries | map({line: (.key + 1)} + (.value | capture("//=(?<note>.*)"))))
as $notes
| ($notes | map({(.line | tostring): (.note | capture("^ *\\[(?<name>\\w+)\\]").name)}) | add // {})
as $names
| .functions as $functions | .anomalies as $anomalies
| def on($line; $key): [$functions[][$key][]? | select((.use // .).line == $line)];
  def actual($kind; $line):
    if $kind == "count" then on($line; "lines") | map(.count | tostring) | listed
    elif $kind == "cond" then on($line; "conditions") | sort_by(.column)
      | map("\(.text) \(.true)/\(.false)") | listed
    elif $kind == "branch" then on($line; "decisions") | sort_by(.column)
      | map(select(.outcomes != []) | "\(.kind) \(.outcomes | map(.count | tostring) | join("/"))")
      | listed
    elif $kind == "text" then on($line; "decisions") | sort_by(.column) | map(.text) | listed
    elif $kind == "label" then on($line; "decisions") | map(.outcomes[].label) | listed
    elif $kind == "block" then on($line; "blocks")
      | map("\(.kind) \(if .dead then "dead" else .count end)") | sort | listed
    elif $kind == "use" then on($line; "pairs")
      | group_by([.variable, .def.line, .def.column, .use.column])
      | map("\(.[0].variable):\($names[.[0].def.line | tostring] // .[0].def.line) "
            + (map(if .covered then "+" else "-" end) | join("")))
      | if length == 0 then "none" else join(" ") end
    elif $kind == "never" then
      (on($line; "pairs") | map(select(.infeasible)
        | "\(.variable):\($names[.def.line | tostring] // .def.line)\(" " + (.outcome | values) // "")"))
      + (on($line; "blocks") | map(select(.infeasible).kind)) | sort | listed
    elif $kind == "why" then on($line; "pairs") + on($line; "blocks") | map(.infeasible | values)
      | unique | listed
    elif $kind == "anomaly" then $anomalies | map(select(.line == $line)
      | .kind + (.message | capture("^'(?<name>\\w+)'") | " " + .name) // .kind) | sort | listed
    else error("line \($line): no such kind: \($kind)") end;
  [$notes[] | .line as $line | .note | sub("^ *\\[\\w+\\]"; "") | split(";")[]
   | capture("^ *(?<kind>\\w+) (?<value>.*)") | .line = $line]
| if length == 0 then "the source expects nothing" else
    .[] | actual(.kind; .line) as $actual | select($actual != .value)
    | "line \(.line): \(.kind) is '\($actual)', not '\(.value)'"
  end

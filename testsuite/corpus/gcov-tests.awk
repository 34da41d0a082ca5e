# Reads blkflow's counts as "line|entry|exit FILE:LINE COUNT", and then the sources of a test of
# gcov. For each `count(N)` comment it prints "FILE:LINE BY_HAND VERDICT". Unless BY_HAND is "-", the
# verdict holds only if a count of that line's statements by hand gives this number.

# The count as the comment would have it: `gcov -H` rounds.
function is_expected(count) {
    if (expected ~ /k$/)
        return sprintf("%.1fk", count / 1e3) == expected
    if (expected ~ /M$/)
        return sprintf("%.1fM", count / 1e6) == expected
    return count "" == expected
}

function judge_line_with_count(count,    copy) {
    copy = code
    if (is_expected(count))
        return "- agree"
    if (expected == "-" && count == 0)
        return count " code that nothing calls is there at 0"
    if (count == 0)
        return count " gcov credits a statement that did not run"
    if (gsub(/;/, "", copy) > 1 && code !~ /[{}]|for *\(/)
        return count " several statements: the largest count"
    if (code ~ /setjmp *\(/)
        return count " the second return of setjmp begins no statement"
    return "- FAIL: " count ", not " expected
}

# The text must show that no statement or condition starts here.
function judge_line_without_count() {
    if (expected == "-")
        return "- agree"
    if (("entry", place) in counts && code ~ /^[^;=]*\) *\{?$/)
        return is_expected(counts["entry", place]) ? "- a function's head: its calls agree" \
                                                   : "- FAIL: the calls are not " expected
    if (("exit", place) in counts && code ~ /^\{?\}$/)
        return is_expected(counts["exit", place]) ? "- a function's last brace: its exits agree" \
                                                  : "- FAIL: the exits are not " expected
    if (code ~ /^((case )?[A-Za-z0-9_]+:|catch \(.*\)|struct [A-Za-z0-9_]+ \{)$/)
        return "- a label, a catch or a type is no statement"
    return "- FAIL: no count, not " expected
}

FILENAME == ARGV[1] {
    if (!(($1, $2) in counts) || $3 + 0 > counts[$1, $2])
        counts[$1, $2] = $3 + 0
    next
}

# "#####" and "=====" are gcov's zeros, and "*" marks a line of which a part did not run.
match($0, /count *\([-0-9#=][0-9#=.kM*]*\)/) {
    expected = substr($0, RSTART, RLENGTH)
    gsub(/count|[ ()*]/, "", expected)
    sub(/^[#=]+$/, "0", expected)
    code = $0
    gsub(/^[ \t]+|[ \t]*(\/\*|\/\/).*/, "", code)
    place = FILENAME ":" FNR
    if (("line", place) in counts)
        print place, judge_line_with_count(counts["line", place])
    else
        print place, judge_line_without_count()
}

# Holds blkflow's lines against those on which gcov and clang agree, as run or as not run. Reads
# the files of peers.bash and then blkflow.lines, and prints "FILE:LINE<tab>VERDICT" for each such
# line. A rule of doc/criteria.md is applied only where clang's parser or regions bear it out.

function without_dots(path) {
    if (!(path in plain)) {
        plain[path] = path
        while (sub(/\/\.\//, "/", plain[path]) || sub(/\/[^\/]+\/\.\.\//, "/", plain[path]))
            continue
    }
    return plain[path]
}

# Whether the code at that place may have run, by clang's regions. Those of a file are in order.
function ran_at(file, line, column,    low, high, middle) {
    low = 0
    high = regions[file]
    while (low < high) {
        middle = int((low + high + 1) / 2)
        if (region_line[file, middle] < line ||
            (region_line[file, middle] == line && region_column[file, middle] <= column))
            low = middle
        else
            high = middle - 1
    }
    return low == 0 || region_ran[file, low]
}

# Whether a constant condition stands on this line, or on an earlier one of its statement.
function follows_constant(file, line) {
    for (; line > 0; line--) {
        if ((file ":" line) in has_constant)
            return 1
        if ((file ":" line) in has_statement)
            return 0
    }
}

function judge_missing(place,    parts) {
    if (!(place in started))
        return "no statement or condition starts there"
    split(place, parts, ":")
    if (!(place in has_statement) && !(place in branched) && follows_constant(parts[1], parts[2]))
        return "its conditions are constants, or ruled out by one"
    return "FAIL: it is missing"
}

function judge(place) {
    if (!(place in ours))
        return judge_missing(place)
    if (ours[place] == gcov[place])
        return "agree"
    if (!ours[place] && place in started && !started[place])
        return "what starts there did not run"
    return ours[place] ? "FAIL: it did not run" : "FAIL: it ran"
}

BEGIN { FS = OFS = "\t" }
{ file = without_dots($1); place = file ":" $2 }
FILENAME == "gcov.lines" { gcov[place] = gcov[place] || $3 > 0 }
FILENAME == "clang.lines" { clang[place] = clang[place] || $3 > 0 }
FILENAME == "blkflow.lines" { ours[place] = ours[place] || $3 > 0 }
FILENAME == "clang.regions" {
    at = ++regions[file]
    region_line[file, at] = $2 + 0
    region_column[file, at] = $3 + 0
    region_ran[file, at] = $4 > 0 || $5 == "false"
}
FILENAME == "clang.branches" && $3 == "constant" { has_constant[place] }
FILENAME == "clang.branches" && $3 == "taken" { branched[place] }
FILENAME == "clang.starts" && place in clang {
    started[place] = started[place] || ran_at(file, $2 + 0, $3 + 0)
    if ($4 == "statement")
        has_statement[place]
}

END {
    for (place in clang)
        if (place in gcov && gcov[place] == clang[place])
            print place, judge(place)
}

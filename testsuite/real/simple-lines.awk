# Reads preprocessed C, and prints "FILE:LINE return|other" for each line that holds one simple
# statement and nothing else. On such a line every tool must give the same count. Since macros are
# expanded, none can hide a branch. A system macro splits its line into pieces, which are joined.

function finish_line(    is_whole, is_plain) {
    gsub(/"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/, "0", text)
    is_whole = before ~ /[;{}] *$|^ *(case [^?]*|[A-Za-z0-9_]+ *): *$/ ||
        before ~ /^ *(if|else|for|while)[ (].*\) *$|else *$/
    is_plain = text !~ /[{}?:]|&&|\|\||[^A-Za-z0-9_](if|else|for|while|do|switch)[^A-Za-z0-9_]/
    if (is_whole && is_plain && text ~ /^[^;]*[^; ][^;]*; *$/)
        print place, (text ~ /^ *return[ (;]/ ? "return" : "other")
    if (text ~ /[^ ]/)
        before = text
    text = ""
}

/^# [0-9]+ "/ {
    line = $2
    file = $0
    sub(/"[^"]*$/, "", file)
    sub(/.*["\/]/, "", file)
    next
}

{
    if (place != file ":" line)
        finish_line()
    place = file ":" line++
    gsub(/\t/, " ")
    text = text " " $0
}

END { finish_line() }

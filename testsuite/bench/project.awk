# Writes a program into the current folder: main.c and `files` more, of 1,000 lines each. Given a
# number, it runs half of the functions in twenty files: ten that all runs share, and ten by chance.

function variable() { return substr("abcd", 1 + int(rand() * 4), 1) }
function small() { return 1 + int(rand() * 9) }
function assignment() { return variable() (rand() < 0.5 ? " += " : " = ") variable() " * " small() " + " variable() ";" }
function test() { return variable() " % " 1 + small() (rand() < 0.5 ? " > 1" : " == 0") }

# Each has 24 lines.
function write_function(name, callee, path) {
    print "static unsigned " name "(unsigned a, unsigned b)\n{" >path
    print "    unsigned c = a + " small() ", d = b;" >path
    print "    if (" test() ") {\n        " assignment() "\n        " assignment() "\n    }" >path
    print "    for (unsigned i = 0; i < b % 4; i++) {\n        " assignment() >path
    print "        if (" test() (rand() < 0.5 ? " && " : " || ") test() ")\n            break;\n    }" >path
    print "    " assignment() "\n    " assignment() >path
    print "    if (" test() ")\n        d = " callee "(c, d);\n    else\n        " assignment() >path
    print "    " assignment() "\n    " assignment() "\n    " assignment() >path
    print "    return a + b + c + d;\n}\n" >path
}

function write_file(number, path, i) {
    print "unsigned mix(unsigned a, unsigned b);" >path
    for (i = 0; i < 40; i++)
        write_function("f" i, "mix", path)
    print "static unsigned (*const functions[])(unsigned, unsigned) = {" >path
    for (i = 0; i < 40; i += 2)
        print "    f" i ", f" i + 1 "," >path
    print "};\n\n/* Each bit of the seed picks one of two. */" >path
    print "unsigned file" number "(unsigned seed)\n{\n    unsigned sum = seed;" >path
    print "    for (unsigned i = 0; i < 20; i++) {\n        unsigned picked = 2 * i + (seed >> i & 1);" >path
    print "        unsigned first = mix(seed, i);\n        unsigned second = mix(sum, i);" >path
    print "        sum += functions[picked](first, second);\n    }\n    return sum;\n}\n\n\n" >path
    close(path)
}

BEGIN {
    srand(1)
    print "#include <stdlib.h>" >"main.c"
    for (n = 0; n < files; n++) {
        write_file(n, "file" n ".c")
        print "unsigned file" n "(unsigned seed);" >"main.c"
        list = list "file" n ",\n"
    }
    print "static unsigned (*const files[])(unsigned) = {" (files ? list : 0) "};" >"main.c"
    print "unsigned mix(unsigned a, unsigned b) { a = (a ^ b) * 2654435761u; return a ^ a >> 15; }" >"main.c"
    print "int main(int argc, char **argv)\n{\n    unsigned seed = argc > 1 ? atoi(argv[1]) : 0;" >"main.c"
    print "    for (unsigned i = 0; i < " (files ? 20 : 0) " && seed; i++)" >"main.c"
    print "        files[(i < 10 ? i : mix(seed, i)) % (sizeof files / sizeof *files)](mix(seed, 99 + i));" >"main.c"
    print "    return 0;\n}" >"main.c"
}

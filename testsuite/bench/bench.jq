# Statistics on the output of race, as one array.

def quantile($share): sort | .[($share * (length - 1)) | round];
def median: quantile(0.5);
def fixed($digits): . * pow(10; $digits) | round | tostring
    | "0" * ([$digits + 1 - length, 0] | max) + . | .[:-$digits] + "." + .[-$digits:];

def in_order(field): reduce (.[] | field) as $name ([]; if index([$name]) then . else . + [$name] end);
def series($job; $variant; field): map(select(.job == $job and .variant == $variant) | field);

# A ratio for each round.
def ratios($job; $variant; $base; field):
    [series($job; $variant; field), series($job; $base; field)] | transpose | map(.[0] / .[1]);

# The geometric mean over several jobs, for each round.
def mean_ratios($jobs; $variant; $base):
    [ratios($jobs[]; $variant; $base; .time)] | transpose | map(map(log) | add / length | exp);

def spread: "\(median | fixed(2)) (\(quantile(0.25) | fixed(2))-\(quantile(0.75) | fixed(2)))";
def duration: median | if . < 0.1 then "\(. * 1000 | fixed(2)) ms" else "\(fixed(2)) s" end;
def megabytes: "\(median / 1024 | round) MB";

# Rows of cells, as a table of Markdown.
def table: (transpose | map(map(length) | max)) as $widths
    | (.[0], ($widths | map("-" * .)), .[1:][])
    | "| " + ([., $widths] | transpose | map(.[0] + " " * (.[1] - (.[0] | length))) | join(" | ")) + " |";

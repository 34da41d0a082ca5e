/* One walk serves both ways: it moves each number from the records to its column, or back. */
#include "plugin/common/columns.h"

#include <stdlib.h>
#include <string.h>

#include "plugin/common/digest.h"
#include "plugin/common/table.h"

/* A letter for each field of table.h, which tells the guess. Bytes past these are kept as they are.
 *
 *     n  none             d  the last in its column   z  the same, but likely 0
 *     r  the field before k  a VertexKind             s, c  a cell; one in a list
 *     L  a line           H  that of the head         l  the line before
 *     C  counters         v  a value                  B  one of a BLOCK     T  of a TRANSFER
 *     V  a value, likely the last on its line         N  the same for a node
 *     t  a text           x  one that tends to recur  R  records, with their size
 *     [] a count of groups   {} a group if the field before is 0
 *     *  the rest is a group that repeats
 */
static const char *const layouts[] = {
    [TAG_FUNCTION] = "dd[n]R",
    [TAG_SHARE] = "s[c]",
    [TAG_SYMBOL] = "nxn",
    [TAG_CODE] = "dnn[d]d*k{nd[d]}[nn]",
    [TAG_MACRO] = "nd",
    [TAG_DOUBT] = "ddx",
    [TAG_EFFECTS] = "*nnn",
    [TAG_HEAD] = "xxxnnHnnlnCnnnn[x]",
    [TAG_SUM] = "[v]",
    [TAG_NODE] = "nLnlVnz",
    [TAG_STATEMENT] = "nLnVNnzlnz",
    [TAG_BLOCK] = "nnLnlBnz",
    [TAG_OUTCOME] = "xnLnvnzx",
    [TAG_DECISION] = "nnLntdnnz",
    [TAG_CONDITION] = "dnLntVdnnnz",
    [TAG_EDGE] = "drzvn",
    [TAG_VARIABLE] = "xn",
    [TAG_DEF] = "dnLnNnz",
    [TAG_USE] = "dnLnNnz",
    [TAG_PAIR] = "ddznv",
    [TAG_CALL] = "xnLnNVnz",
    [TAG_EVALUATIONS] = "d[nv]",
    [TAG_STEP] = "zd",
    [TAG_PATH] = "ndzdn",
    [TAG_INFEASIBLE] = "x",
    [TAG_TRANSFER] = "drzT",
    [TAG_ANCHORS] = "[v][z][d][d][d]n",
    [TAG_EXPANSION] = "zxxdn",
    [TAG_EXPANSIONS] = "[d]",
    [TAG_END] = "nnnLnxnnnnz",
};

enum {
    TAG_COUNT = sizeof layouts / sizeof *layouts,
    /* Each tag has two more than its letters, for the size of the rest and for its bytes. */
    TAGS = 0,
    TEXTS,
    NAMES,
    FIRST_OF_TAGS,
    MOST_COLUMNS = 384,
    LINES = 4096,
    NAME_SLOTS = 1 << 14
};

#define UNLIKELY UINT64_MAX

/* It is read from `next` to `end`, or written at `next`. Only a column has a `start`, and grows. */
typedef struct {
    uint8_t *next, *end, *start;
} Stream;

typedef struct {
    const uint8_t *bytes;
    uint64_t size;
} Name;

typedef struct {
    bool packs, has_failed;
    Stream records, columns[MOST_COLUMNS];
    int first_column[TAG_COUNT + 1]; /* the last is that of unknown tags */
    int column_count;

    uint64_t last[MOST_COLUMNS][2];
    uint64_t before[3]; /* the latest fields, from the last */
    uint64_t line, head_line, counters, value;
    bool has_cell[2];
    uint32_t on_line[2][LINES]; /* a value and a node, plus 1 */
    uint32_t block_values[LINES], block_count;
    Name names[NAME_SLOTS]; /* the latest, by their numbers */
    uint64_t name_count;
    uint64_t name_numbers[NAME_SLOTS]; /* plus 1, by digest */
} Codec;

static inline uint64_t get(Codec *codec, Stream *in)
{
    uint64_t number = 0;
    for (int shift = 0; in->next < in->end && shift < 64; shift += 7) {
        number |= (uint64_t)(*in->next & 0x7f) << shift;
        if (*in->next++ < 0x80)
            return number;
    }
    codec->has_failed = true;
    return 0;
}

static bool grow(Codec *codec, Stream *out, uint64_t more)
{
    size_t size = (size_t)(out->next - out->start), room = 2 * size + more + 256;
    uint8_t *start = codec->packs ? realloc(out->start, room) : NULL;
    if (start)
        *out = (Stream){start + size, start + room, start};
    codec->has_failed |= !start;
    return start;
}

static inline bool has_room(Codec *codec, Stream *out, uint64_t more)
{
    return more <= (uint64_t)(out->end - out->next) || grow(codec, out, more);
}

static inline void put(Codec *codec, Stream *out, uint64_t number)
{
    for (; has_room(codec, out, 1); number >>= 7) {
        *out->next++ = (uint8_t)(number > 0x7f ? number | 0x80 : number);
        if (number <= 0x7f)
            return;
    }
}

static void put_bytes(Codec *codec, Stream *out, Name bytes)
{
    if (bytes.size > 0 && has_room(codec, out, bytes.size))
        out->next = mempcpy(out->next, bytes.bytes, bytes.size);
}

static Name get_bytes(Codec *codec, Stream *in, uint64_t size)
{
    codec->has_failed |= size > (uint64_t)(in->end - in->next);
    Name bytes = {in->next, codec->has_failed ? 0 : size};
    in->next += bytes.size;
    return bytes;
}

static inline Stream *source(Codec *codec, int column)
{
    return codec->packs ? &codec->records : &codec->columns[column];
}

static inline Stream *target(Codec *codec, int column)
{
    return codec->packs ? &codec->columns[column] : &codec->records;
}

static inline uint64_t move_number(Codec *codec, int column)
{
    uint64_t number = get(codec, source(codec, column));
    put(codec, target(codec, column), number);
    return number;
}

static Name move_bytes(Codec *codec, int column, uint64_t size)
{
    Name bytes = get_bytes(codec, source(codec, column), size);
    put_bytes(codec, target(codec, column), bytes);
    return bytes;
}

/* A number that the records hold only by their shape. Unpacking ignores `known`. */
static inline uint64_t note(Codec *codec, int column, uint64_t known)
{
    if (!codec->packs)
        return get(codec, &codec->columns[column]);
    put(codec, &codec->columns[column], known);
    return known;
}

static bool has_more(Codec *codec, int column)
{
    return note(codec, column, codec->records.next < codec->records.end) && !codec->has_failed;
}

static inline uint64_t fold(uint64_t distance)
{
    return distance << 1 ^ -(distance >> 63);
}

static inline uint64_t unfold(uint64_t folded)
{
    return folded >> 1 ^ -(folded & 1);
}

/* 0 stands for the likely number, if there is one. */
static inline uint64_t move_near(Codec *codec, int column, uint64_t guess, uint64_t likely)
{
    uint64_t number = get(codec, source(codec, column)), skip = likely != UNLIKELY;
    uint64_t other = codec->packs    ? (number == likely ? 0 : fold(number - guess) + skip)
                     : number < skip ? likely
                                     : guess + unfold(number - skip);
    put(codec, target(codec, column), other);
    return codec->packs ? number : other;
}

/* Numbers of two classes run apart, so each has its guess: those above `split`, or if that is
 * UNLIKELY, the odd ones. The low bit tells the class. */
static uint64_t move_classed(Codec *codec, int column, uint64_t guesses[2], uint64_t split,
                             uint64_t likely)
{
    uint64_t code = 0, number = 0, by_parity = split == UNLIKELY;
    uint64_t both[] = {guesses[0], by_parity || guesses[1] ? guesses[1] : split};
    if (codec->packs) {
        number = get(codec, &codec->records);
        uint64_t class = by_parity ? number & 1 : number > split;
        code = number == likely ? 0 : 2 * fold((number >> by_parity) - both[class]) + class + 1;
    }
    code = note(codec, column, code);
    if (!codec->packs) {
        uint64_t class = (code - 1) & 1;
        number = code ? (both[class] + unfold((code - 1) / 2)) << by_parity | (class & by_parity)
                      : likely;
        put(codec, &codec->records, number);
    }
    if (number)
        guesses[by_parity ? number & 1 : number > split] = number >> by_parity;
    return number;
}

/* The first cell of a class in a list is near the first in the list before; others follow it. */
static uint64_t move_cell(Codec *codec, int column)
{
    uint64_t *firsts = codec->last[column], *latest = codec->last[column + 1], guesses[2];
    for (int class = 0; class < 2; class ++)
        guesses[class] = codec->has_cell[class] ? latest[class] : firsts[class];
    uint64_t cell = move_classed(codec, column + codec->has_cell[0], guesses, UNLIKELY, UNLIKELY);
    latest[cell & 1] = cell / 2;
    if (!codec->has_cell[cell & 1])
        firsts[cell & 1] = cell / 2;
    codec->has_cell[cell & 1] = true;
    return cell;
}

/* 0 and the text, or else 1 + the number of an earlier one. */
static void move_name(Codec *codec, int column)
{
    uint64_t known = 0;
    if (codec->packs) {
        Stream ahead = codec->records;
        Name name = get_bytes(codec, &ahead, get(codec, &ahead));
        uint64_t *number =
            &codec->name_numbers[digest_add(DIGEST_START, name.bytes, name.size) % NAME_SLOTS];
        const Name *old = &codec->names[(*number - 1) % NAME_SLOTS];
        if (*number && old->size == name.size && memcmp(old->bytes, name.bytes, name.size) == 0) {
            known = (*number - 1) % NAME_SLOTS + 1;
            codec->records = ahead;
        } else {
            *number = codec->name_count + 1;
        }
    }
    known = note(codec, column, known);
    if (!known) {
        codec->names[codec->name_count++ % NAME_SLOTS] =
            move_bytes(codec, NAMES, move_number(codec, NAMES));
    } else if (!codec->packs) {
        put(codec, &codec->records, codec->names[(known - 1) % NAME_SLOTS].size);
        put_bytes(codec, &codec->records, codec->names[(known - 1) % NAME_SLOTS]);
    }
}

static uint64_t move_value(Codec *codec, int column, uint64_t likely)
{
    return move_classed(codec, column, codec->last[column], codec->counters, likely);
}

static uint64_t move_on_line(Codec *codec, int column, bool is_node)
{
    uint32_t *known = &codec->on_line[is_node][codec->line % LINES];
    uint64_t *last = codec->last[column];
    uint64_t number = is_node ? (*last = move_near(codec, column, *last, *known - UINT64_C(1)))
                              : move_value(codec, column, *known ? *known - 1 : codec->value);
    codec->value = is_node ? codec->value : number;
    *known = (uint32_t)number + 1;
    return number;
}

static void start_function(Codec *codec)
{
    int first = codec->first_column[TAG_SUM];
    memset(codec->last[first], 0, (size_t)(codec->column_count - first) * sizeof *codec->last);
    codec->head_line = codec->line;
    codec->block_count = 0;
}

static inline uint64_t move_field(Codec *codec, char letter, int column)
{
    uint64_t *last = codec->last[column], number;
    switch (letter) {
    case 'd':
        return *last = move_near(codec, column, *last, UNLIKELY);
    case 'z':
        number = move_near(codec, column, *last, 0);
        *last = number ? number : *last;
        return number;
    case 'r':
    case 'l':
        return move_near(codec, column, letter == 'r' ? codec->before[0] : codec->line, UNLIKELY);
    case 'k':
        last[0] = 0;
        return move_classed(codec, column, last, VERTEX_EMPTY, VERTEX_CODE);
    case 's':
        codec->has_cell[0] = codec->has_cell[1] = false;
        return move_classed(codec, column, last, UNLIKELY, UNLIKELY);
    case 'c':
        return move_cell(codec, column);
    case 'L':
    case 'H':
        codec->line = *last = move_near(codec, column, *last ? *last : codec->head_line, UNLIKELY);
        if (letter == 'H')
            start_function(codec);
        return codec->line;
    case 'C':
        return codec->counters = move_number(codec, column);
    case 'v':
        return move_value(codec, column, 0);
    case 'B':
        number = move_value(codec, column, 0);
        return codec->block_values[codec->block_count++ % LINES] = (uint32_t)number;
    case 'T':
        number = codec->block_values[codec->before[2] % LINES];
        last[number > codec->counters] = number;
        return move_value(codec, column, codec->block_values[codec->before[1] % LINES]);
    case 'V':
    case 'N':
        return move_on_line(codec, column, letter == 'N');
    case 't':
        return move_bytes(codec, TEXTS, move_number(codec, TEXTS)).size;
    case 'x':
        move_name(codec, column);
        return 0;
    default:
        return move_number(codec, column);
    }
}

static const char *end_of_group(const char *letter)
{
    for (int depth = 0;; letter++) {
        depth += (*letter == '[' || *letter == '{') - (*letter == ']' || *letter == '}');
        if (depth == 0)
            return letter;
    }
}

/* A size in the records stands before what it measures. When unpacking, it is put in afterwards. */
static uint8_t *open_sized(Codec *codec)
{
    Stream *records = &codec->records;
    if (!codec->packs)
        return has_room(codec, records, 1) ? records->next++ : records->next;
    uint8_t *end = records->end;
    uint64_t size = get(codec, records);
    codec->has_failed |= size > (uint64_t)(end - records->next);
    records->end = codec->has_failed ? records->next : records->next + size;
    return end;
}

static void close_sized(Codec *codec, uint8_t *mark)
{
    Stream *records = &codec->records;
    if (codec->packs)
        records->end = mark;
    if (codec->packs || codec->has_failed)
        return;
    size_t size = (size_t)(records->next - mark - 1), more = 0;
    while (size >> 7 * (more + 1))
        more++;
    if (more > 0 && has_room(codec, records, more)) {
        memmove(mark + 1 + more, mark + 1, size);
        records->next += more;
    }
    put(codec, &(Stream){mark, records->next, NULL}, size);
}

static void move_records(Codec *codec, bool is_body);

/* Up to the end of a group or of the layout. */
static void move_fields(Codec *codec, const char *letter, int column)
{
    for (; *letter && *letter != ']' && *letter != '}'; letter++, column++) {
        if (*letter == '*') {
            while (has_more(codec, column))
                move_fields(codec, letter + 1, column + 1);
            return;
        }
        if (*letter == '[' || *letter == '{') {
            uint64_t count = *letter == '[' ? move_number(codec, column) : codec->before[0] == 0;
            for (; count > 0 && !codec->has_failed; count--)
                move_fields(codec, letter + 1, column + 1);
            column += (int)(end_of_group(letter) - letter);
            letter = end_of_group(letter);
        } else if (*letter == 'R') {
            uint8_t *mark = open_sized(codec);
            move_records(codec, true);
            close_sized(codec, mark);
        } else {
            uint64_t number = move_field(codec, *letter, column);
            codec->before[2] = codec->before[1];
            codec->before[1] = codec->before[0];
            codec->before[0] = number;
        }
    }
}

/* The tag 0 ends them. */
static void move_records(Codec *codec, bool is_body)
{
    Stream *records = &codec->records;
    while (!codec->has_failed) {
        uint64_t tag = note(codec, TAGS,
                            codec->packs && records->next < records->end ? get(codec, records) : 0);
        if (!tag)
            return;
        if (!codec->packs)
            put(codec, records, tag);
        int kind = tag >= TAG_COUNT || (is_body && tag == TAG_FUNCTION) ? TAG_COUNT : (int)tag;
        int column = codec->first_column[kind];
        uint8_t *mark = open_sized(codec);
        if (kind < TAG_COUNT && layouts[kind])
            move_fields(codec, layouts[kind], column + 2);
        uint64_t rest = note(codec, column, (uint64_t)(records->end - records->next));
        if (rest)
            move_bytes(codec, column + 1, rest);
        close_sized(codec, mark);
    }
}

static Codec *codec_new(bool packs, const uint8_t *records, size_t size)
{
    Codec *codec = calloc(1, sizeof *codec);
    if (!codec)
        return NULL;
    codec->packs = packs;
    codec->records = (Stream){(uint8_t *)records, (uint8_t *)records + size, NULL};
    codec->column_count = FIRST_OF_TAGS;
    for (int tag = 0; tag <= TAG_COUNT; tag++) {
        codec->first_column[tag] = codec->column_count;
        codec->column_count +=
            2 + (tag < TAG_COUNT && layouts[tag] ? (int)strlen(layouts[tag]) : 0);
    }
    return codec;
}

static size_t size_of(const Stream *column)
{
    return (size_t)(column->next - column->start);
}

bool columns_pack(const uint8_t *records, size_t size, PieceTaker *take, void *data)
{
    Codec *codec = codec_new(true, records, size);
    if (!codec)
        return false;
    move_records(codec, false);
    Stream sizes = {0};
    size_t rest = 0;
    put(codec, &sizes, size);
    for (int i = 0; i < codec->column_count; i++) {
        put(codec, &sizes, size_of(&codec->columns[i]));
        rest += size_of(&codec->columns[i]);
    }
    bool has_worked = !codec->has_failed;
    for (int i = -1; i < codec->column_count; i++) {
        const Stream *piece = i < 0 ? &sizes : &codec->columns[i];
        rest -= i < 0 ? 0 : size_of(piece);
        if (has_worked && size_of(piece) > 0)
            take(piece->start, size_of(piece), rest, data);
        free(piece->start);
    }
    free(codec);
    return has_worked;
}

bool columns_unpack(const uint8_t *fields, size_t fields_size, uint8_t *records, size_t size)
{
    Codec *codec = codec_new(false, records, size);
    if (!codec)
        return false;
    Stream in = {(uint8_t *)fields, (uint8_t *)fields + fields_size, NULL};
    uint64_t sizes[MOST_COLUMNS];
    for (int i = 0; i < codec->column_count; i++)
        sizes[i] = get(codec, &in);
    for (int i = 0; i < codec->column_count; i++) {
        uint8_t *start = in.next;
        get_bytes(codec, &in, sizes[i]);
        codec->columns[i] = (Stream){start, in.next, NULL};
    }
    move_records(codec, false);
    bool is_whole = !codec->has_failed && codec->records.next == codec->records.end;
    free(codec);
    return is_whole;
}

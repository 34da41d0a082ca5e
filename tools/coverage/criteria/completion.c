/* The further evaluations that complete a decision's MC/DC.
 *
 * Take the rows as vertices, and a pair that shows an operand as an edge labelled with it. Wanted
 * are the fewest new vertices that give an edge for each label. A greedy choice comes first. For a
 * small table a search then tries each smaller number.
 *
 * Two rows of a pair agree on all operands before the one that they show. So edges with distinct
 * labels form no cycle: nothing else in it could change its first operand back. Hence n operands
 * need n + 1 rows, and k new rows show at most k - 1 operands among themselves.
 */
#include "tools/base/zeroed.h"
#include "tools/coverage/criteria/mcdc.h"

typedef struct {
    const TableView *table;
    bool *taken;    /* by row: seen or chosen */
    bool *wanted;   /* by operand: it matters and is not shown */
    bool *partners; /* by row and operand: it pairs with a taken row */
} Greedy;

static void take_row(Greedy *greedy, guint row)
{
    const TableView *table = greedy->table;
    greedy->taken[row] = true;
    for (guint other = 0; other < table->row_count; other++) {
        int operand = shown_operand(&table->rows[row], &table->rows[other]);
        if (operand < 0 || !is_possible(&table->rows[other]))
            continue;
        greedy->partners[other * table->operand_count + (guint)operand] = true;
        greedy->wanted[operand] &= !greedy->taken[other];
    }
}

/* The row that shows the most wanted operands, or -1 if none shows any. */
static int best_row(const Greedy *greedy)
{
    const TableView *table = greedy->table;
    int best = -1;
    guint most = 0;
    for (guint row = 0; row < table->row_count; row++) {
        guint gain = 0;
        for (guint i = 0; i < table->operand_count; i++)
            gain += greedy->wanted[i] && greedy->partners[row * table->operand_count + i];
        if (gain > most) {
            most = gain;
            best = (int)row;
        }
    }
    return best;
}

static bool has_partner(const TableView *table, const Evaluation *row, guint operand)
{
    for (guint other = 0; is_possible(row) && other < table->row_count; other++)
        if (is_possible(&table->rows[other]) &&
            shown_operand(row, &table->rows[other]) == (int)operand)
            return true;
    return false;
}

/* One of two that show the operand. The first guess spares a search of all pairs. */
static int first_half(const TableView *table, guint operand)
{
    g_autofree char *values = unmasking_values(table, operand, true);
    for (int is_guess = true; is_guess >= false; is_guess--)
        for (guint row = 0; row < table->row_count; row++)
            if ((!is_guess || g_str_equal(table->rows[row].values, values)) &&
                has_partner(table, &table->rows[row], operand))
                return (int)row;
    return -1;
}

static bool can_be_shown(const Verdict *verdict)
{
    return verdict->matters && !verdict->unshowable;
}

/* Marks the rows that are seen or chosen. */
static bool *choose_greedily(const TableView *table, const Verdict *verdicts)
{
    g_autofree bool *wanted = ZEROED(bool, table->operand_count);
    g_autofree bool *partners = ZEROED(bool, (gsize)table->row_count * table->operand_count);
    Greedy greedy = {table, ZEROED(bool, table->row_count), wanted, partners};
    for (guint i = 0; i < table->operand_count; i++)
        wanted[i] = can_be_shown(&verdicts[i]);
    for (guint row = 0; row < table->row_count; row++)
        if (table->rows[row].site.count > 0)
            take_row(&greedy, row);
    for (guint i = 0; i < table->operand_count; i++)
        while (wanted[i]) {
            int row = best_row(&greedy);
            row = row >= 0 ? row : first_half(table, i);
            if (row < 0 || greedy.taken[row])
                break;
            take_row(&greedy, (guint)row);
        }
    return greedy.taken;
}

/* The search. Sets of rows are bit masks. */

typedef struct {
    guint row_count;
    guint operand_count; /* of those that are wanted */
    /* For each of these operands and each row, the rows that it pairs with. */
    uint64_t partners[MOST_ROWS_SEARCHED][MOST_ROWS_SEARCHED];
    uint64_t found;
} Search;

/* The rows with which a step of the search can show one operand. */
typedef struct {
    uint64_t direct; /* each pairs with a taken row */
    uint64_t useful; /* each pairs with a row that is taken or open */
    bool shown;
} Options;

static uint64_t bit(guint row)
{
    return UINT64_C(1) << row;
}

static int size_of(uint64_t rows)
{
    return __builtin_popcountll(rows);
}

static guint first_of(uint64_t rows)
{
    return (guint)__builtin_ctzll(rows);
}

static Options options_for(const uint64_t *partners, uint64_t taken, uint64_t open)
{
    uint64_t direct = 0;
    uint64_t useful = 0;
    for (uint64_t rest = taken | open; rest; rest &= rest - 1) {
        guint row = first_of(rest);
        useful |= partners[row];
        direct |= taken & bit(row) ? partners[row] : 0;
    }
    return (Options){direct & open, useful & open, (direct & taken) != 0};
}

/* The most operands that `count` more rows can show, given what each shows with the taken ones. */
static int most_shown(const int *gains, guint row_count, int count)
{
    int tally[MOST_ROWS_SEARCHED + 1] = {0};
    for (guint row = 0; row < row_count; row++)
        tally[gains[row]]++;
    int shown = count - 1;
    for (int gain = MOST_ROWS_SEARCHED; gain > 0 && count > 0; gain--) {
        shown += gain * MIN(count, tally[gain]);
        count -= tally[gain];
    }
    return shown;
}

/* Can `count` of the open rows complete the taken ones? It branches on the operand with the fewest
 * useful rows, one of which must be among them. */
static bool search_rows(Search *search, uint64_t taken, uint64_t open, int count)
{
    int gains[MOST_ROWS_SEARCHED] = {0};
    int wanted = 0;
    Options fewest = {0};
    for (guint i = 0; i < search->operand_count; i++) {
        Options options = options_for(search->partners[i], taken, open);
        if (options.shown)
            continue;
        if (count == 1)
            options.useful = options.direct;
        if (wanted++ == 0 || size_of(options.useful) < size_of(fewest.useful))
            fewest = options;
        for (uint64_t rest = options.direct; rest; rest &= rest - 1)
            gains[first_of(rest)]++;
    }
    if (wanted == 0) {
        search->found = taken;
        return true;
    }
    if (count == 0 || most_shown(gains, search->row_count, count) < wanted)
        return false;
    for (uint64_t rest = fewest.useful; rest; rest &= open) {
        guint row = first_of(rest & fewest.direct ? rest & fewest.direct : rest);
        open &= ~bit(row);
        if (search_rows(search, taken | bit(row), open, count - 1))
            return true;
    }
    return false;
}

static void find_partners(Search *search, const TableView *table, int operand)
{
    uint64_t *partners = search->partners[search->operand_count++];
    for (guint row = 0; row < table->row_count; row++)
        for (guint other = 0; other < table->row_count; other++)
            if (shown_operand(&table->rows[row], &table->rows[other]) == operand)
                partners[row] |= bit(other);
}

static void shrink(const TableView *table, const Verdict *verdicts, bool *taken)
{
    g_autofree Search *search = ZEROED(Search, 1);
    uint64_t seen = 0;
    uint64_t open = 0;
    search->row_count = table->row_count;
    for (guint row = 0; row < table->row_count; row++) {
        if (is_possible(&table->rows[row]))
            *(table->rows[row].site.count ? &seen : &open) |= bit(row);
        search->found |= taken[row] ? bit(row) : 0;
    }
    int mattering = 0;
    for (guint i = 0; i < table->operand_count; i++) {
        mattering += can_be_shown(&verdicts[i]);
        if (can_be_shown(&verdicts[i]) && !verdicts[i].shown)
            find_partners(search, table, (int)i);
    }
    while (size_of(search->found) > MAX(mattering, size_of(seen)) + 1 &&
           search_rows(search, seen, open, size_of(search->found & open) - 1))
        ;
    for (guint row = 0; row < table->row_count; row++)
        taken[row] = search->found & bit(row);
}

GArray *complete_table(const TableView *table)
{
    g_autofree Verdict *verdicts = judge_operands(table);
    for (guint i = 0; table->wanted && i < table->operand_count; i++)
        verdicts[i].matters &= verdicts[i].shown || table->wanted[i];
    g_autofree bool *taken = choose_greedily(table, verdicts);
    if (table->row_count <= MOST_ROWS_SEARCHED)
        shrink(table, verdicts, taken);
    GArray *further = g_array_new(false, false, sizeof(guint));
    for (guint row = 0; row < table->row_count; row++)
        if (taken[row] && table->rows[row].site.count == 0)
            g_array_append_val(further, row);
    return further;
}

/* Rows that hold each pair of values, built a column at a time, the largest first.
 *
 * A new column gives each row the value that completes the most open pairs. Each pair that is still
 * open then goes into a free cell, or else into a new row.
 */
#include "tools/model/zeroed.h"
#include "tools/plan/read.h"

#define FREE G_MAXUINT

typedef struct {
    const guint *sizes;
    guint count;
    GArray *cells;
    guint *order;  /* of the columns */
    guint done;    /* how many of them are complete */
    bool **closed; /* for each of those, by its value and that of the new column */
} Grid;

static guint *row_at(const Grid *grid, guint row)
{
    return &g_array_index(grid->cells, guint, (gsize)row * grid->count);
}

static guint row_count(const Grid *grid)
{
    return grid->cells->len / grid->count;
}

static guint *add_row(Grid *grid)
{
    const guint cell = FREE;
    for (guint i = 0; i < grid->count; i++)
        g_array_append_val(grid->cells, cell);
    return row_at(grid, row_count(grid) - 1);
}

static bool *closed_at(const Grid *grid, guint earlier, guint its_value, guint value)
{
    return &grid->closed[earlier][its_value * grid->sizes[grid->order[grid->done]] + value];
}

static guint count_open(const Grid *grid, const guint *row, guint value)
{
    guint open = 0;
    for (guint i = 0; i < grid->done; i++)
        open += row[grid->order[i]] != FREE && !*closed_at(grid, i, row[grid->order[i]], value);
    return open;
}

static void widen_row(Grid *grid, guint index)
{
    guint *row = row_at(grid, index);
    guint column = grid->order[grid->done], size = grid->sizes[column], best = index % size;
    for (guint i = 1, most = count_open(grid, row, best); i < size; i++) {
        guint open = count_open(grid, row, (index + i) % size);
        best = open > most ? (index + i) % size : best;
        most = MAX(most, open);
    }
    row[column] = best;
    for (guint i = 0; i < grid->done; i++)
        if (row[grid->order[i]] != FREE)
            *closed_at(grid, i, row[grid->order[i]], best) = true;
}

static void place_pair(Grid *grid, guint other, guint its_value, guint value)
{
    guint column = grid->order[grid->done], index = 0;
    while (index < row_count(grid) &&
           (row_at(grid, index)[column] != value || row_at(grid, index)[other] != FREE))
        index++;
    guint *row = index < row_count(grid) ? row_at(grid, index) : add_row(grid);
    row[column] = value;
    row[other] = its_value;
}

static void add_column(Grid *grid)
{
    guint size = grid->sizes[grid->order[grid->done]];
    for (guint i = 0; i < grid->done; i++)
        grid->closed[i] = ZEROED(bool, (gsize)grid->sizes[grid->order[i]] * size);
    for (guint row = 0; row < row_count(grid); row++)
        widen_row(grid, row);
    for (guint i = 0; i < grid->done; i++) {
        for (guint pair = 0; pair < grid->sizes[grid->order[i]] * size; pair++)
            if (!grid->closed[i][pair])
                place_pair(grid, grid->order[i], pair / size, pair % size);
        g_free(grid->closed[i]);
    }
}

GArray *cover_pairs(const guint *sizes, guint count)
{
    g_autofree guint *order = ZEROED(guint, count);
    g_autofree bool **closed = ZEROED(bool *, count);
    for (guint i = 0; i < count; i++) {
        guint rank = 0;
        for (guint j = 0; j < count; j++)
            rank += sizes[j] > sizes[i] || (sizes[j] == sizes[i] && j < i);
        order[rank] = i;
    }
    Grid grid = {sizes, count, g_array_new(false, false, sizeof(guint)), order, 1, closed};
    for (guint value = 0; value < sizes[order[0]]; value++)
        add_row(&grid)[order[0]] = value;
    for (; grid.done < count; grid.done++)
        add_column(&grid);
    for (guint i = 0; i < grid.cells->len; i++)
        if (g_array_index(grid.cells, guint, i) == FREE)
            g_array_index(grid.cells, guint, i) = i / count % sizes[i % count];
    return grid.cells;
}

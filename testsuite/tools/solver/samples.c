/* Small functions that between them have most kinds of the IR's instructions, operands and names.
 */
#include <stdlib.h>

#define IS_BETWEEN(c, low, high) ((c) >= (low) && (c) <= (high))
#define IS_LETTER(c) (IS_BETWEEN(c, 'a', 'z') || IS_BETWEEN(c, 'A', 'Z'))

typedef enum {
    IDLE,
    BUSY,
    DONE = 7
} Mode;

typedef struct Node {
    struct Node *next;
    int size;
    unsigned flags : 3;
} Node;

int level, table[4];

int letter(char c)
{
    return IS_LETTER(c) ? c ^ ' ' : -c;
}

int choose(Mode mode, long n)
{
    int result = 0;
    switch (mode) {
    case IDLE:
        result = (int)(n / 3 % 5);
        break;
    case BUSY:
    case DONE:
        result = (int)(n << 2 | 1);
        break;
    default:
        abort();
    }
    if (mode == IDLE && result > 4)
        __builtin_unreachable();
    return n * 7 == 8638 ? ~result : result;
}

int walk(Node *node, unsigned short most)
{
    int sum = 0;
    for (unsigned i = 0; node && i < most; i++, node = node->next) {
        if (node->flags & 2)
            continue;
        node->size = sum;
        sum += table[i];
    }
    return sum > 9 ? sum - level : 0;
}

int point(int n, double scale)
{
    int own = n, *at = n > 3 ? &own : &level;
    *at = 1;
    if (at == &level && n > 5)
        srand((unsigned)scale);
    return at != &own && own >> 1 < level ? own : *at;
}

int main(int argc, char **argv)
{
    Node node = {NULL, argc, 0};
    return letter(*argv[0]) + choose(IDLE, 4) + walk(&node, 1) == 1000;
}

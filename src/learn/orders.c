/* Holds the orders of `learn`. */
#include "cuwhy/learn/orders.h"

#include <strings.h>

const Order order_table[ORDER_COUNT + 1] = {
    [ORDER_LIST] = {"list", .works_alone = true},
    [ORDER_PROGRESS] = {"progress", .works_alone = true},
    [ORDER_NEXT] = {"next", .works_alone = true},
    [ORDER_HINT] = {"hint", NEEDS_LESSON, .works_alone = true},
    [ORDER_ANSWER] = {"answer", NEEDS_LESSON, .works_alone = true},
    [ORDER_STOP] = {"stop", .works_alone = true},
    [ORDER_RESET] = {"reset", .works_alone = false},
    [ORDER_EDIT] = {"edit", NEEDS_CODE_LESSON, .works_alone = true},
    [ORDER_SUBMIT] = {"submit", NEEDS_CODE_LESSON, .takes_file = true},
    [ORDER_EXPORT] = {"export", .takes_file = true},
    [ORDER_HANDOUT] = {"handout", .takes_file = true},
};

OrderId order_find(const char *word)
{
    OrderId id = 0;
    while (id < ORDER_COUNT && strcasecmp(word, order_table[id].name) != 0)
        id++;
    return id;
}

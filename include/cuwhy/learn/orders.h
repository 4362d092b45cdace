/* The words that `learn` takes as orders, at the prompt and in a file of answers. */
#ifndef CUWHY_LEARN_ORDERS_H
#define CUWHY_LEARN_ORDERS_H

#include <stdbool.h>

typedef enum {
    ORDER_LIST,
    ORDER_PROGRESS,
    ORDER_NEXT,
    ORDER_HINT,
    ORDER_ANSWER,
    ORDER_STOP,
    ORDER_RESET,
    /* Stored courses may have lessons with the names of these. */
    ORDER_EDIT,
    ORDER_SUBMIT,
    ORDER_EXPORT,
    ORDER_HANDOUT,
    ORDER_COUNT
} OrderId;

typedef struct {
    const char *name;
    enum { NEEDS_NOTHING, NEEDS_LESSON, NEEDS_CODE_LESSON } needs;
    bool works_alone; /* without `learn` before it */
    bool takes_file;
} Order;

/* Row ORDER_COUNT is empty. */
extern const Order order_table[ORDER_COUNT + 1];

/* Ignores case. ORDER_COUNT if the word is no order. */
OrderId order_find(const char *word);

#endif

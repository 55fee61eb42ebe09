/* A look at one process and its descendants alone, on Linux. */
#ifndef STW_SUBTREE_H
#define STW_SUBTREE_H

#include "observe/balance.h"
#include "observe/tree.h"

/* `whole` is this look at the run. NULL if the look before was not at this subtree too. */
const struct look *subtree_look(const struct process_tree *tree, struct process *top,
                                const struct look *whole);

#endif

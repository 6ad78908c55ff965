/* The orders of `report --sort`. */
#ifndef GS_ORDER_H
#define GS_ORDER_H

#include "core/stats.h"

/* Sets the order of the rows. Says what is wrong and returns false. */
bool gs_order_choose(struct gs_stats *stats, const char *word);

#endif

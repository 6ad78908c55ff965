/* Gives the report's rows their share of the sampled counters, by overlap in time.
 *
 * A sample says nothing about one of several things that ran during it. So it goes to a row only if that
 * row's commands fill most of its interval and other commands little, and a row needs several such samples.
 */
#ifndef GS_ATTRIBUTION_H
#define GS_ATTRIBUTION_H

#include "cli/report/report.h"

/* Reads the traces once more if they have both samples and commands. False after saying why it could not. */
bool gs_attribute_samples(struct gs_report *report);

#endif

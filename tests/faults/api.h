/* What steps.c asks of Vulkan or OpenCL. Each dispatch adds one to a counter. */
#ifndef FAULTS_API_H
#define FAULTS_API_H

#include "samples/support/common.h"

void api_open(void);
/* Returns once they have finished. */
void api_run(uint32_t dispatches);
/* Returns once one more dispatch has finished, with another command blocked. Not to be followed by api_run.
 */
void api_run_beside_blocked(void);
/* Leaves no record. */
uint32_t api_counter(void);
void api_close(void);
/* Runs one dispatch, and exits from a callback for it: "event" or "destructor". OpenCL only. */
void api_exit_in_callback(const char *kind);

#endif

/* The findings in words, for the terminal and the page alike. */
#ifndef GS_SENTENCES_H
#define GS_SENTENCES_H

#include "cli/report/findings.h"

/* Fills `sentences` from the figures. What is unremarkable gets none. */
void gs_sentences_write(struct gs_findings *findings);

#endif

#include "layer/reasons.h"

#define REASON_TEXT(name, text) GS_TEXT(text),

const struct gs_text *reason_text(enum reason reason)
{
    static const struct gs_text texts[] = {REASONS(REASON_TEXT)};
    return reason ? &texts[reason - 1] : NULL;
}

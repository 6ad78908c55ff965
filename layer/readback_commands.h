/* The Vulkan commands behind a readback. */
#ifndef LAYER_READBACK_COMMANDS_H
#define LAYER_READBACK_COMMANDS_H

#include "layer/readback.h"

/* With an event and nothing else; NULL when out of memory. */
struct readback *readback_create(struct family *family);

/* Each of these records command buffers of the layer's into a new readback, and returns false on failure. */

/* `after` copies the recording's timestamps to the readback, and resets them. */
bool readback_record_copier(struct readback *readback, struct recording *recording);
/* `before` and `after` stamp, and `after` copies those two. */
bool readback_record_bracket(struct readback *readback, struct recording *recording);
/* `after` resets every range that the recording uses. */
bool readback_record_resetter(struct readback *readback, struct recording *recording);

#endif

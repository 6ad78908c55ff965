/* Nothing may be recorded between a suspended render pass and its resumption, even in another command buffer,
 * so queries written before cannot be copied or reset until the whole chain is over. No query may be written
 * twice meanwhile. */
#ifndef LAYER_SUSPENSION_H
#define LAYER_SUSPENSION_H

#include "layer/command_buffer.h"

/* Called before the driver sees a render pass begin, or a secondary that has passes. */
void suspension_note(struct command_buffer *buffer, bool resuming, bool suspending);

#endif

/* Pipeline statistics: one query around each dispatch and draw, carried in spans as timestamps are. */
#ifndef LAYER_STATISTICS_H
#define LAYER_STATISTICS_H

#include "layer/device.h"

/* What the family's queries of this kind count. */
VkQueryPipelineStatisticFlags statistics_of_pool(const struct family *family, enum query_kind kind);

/* Opens the buffer's `statistics` for its newest entry, if that has any. */
void statistics_begin(struct command_buffer *buffer, const struct entry *entry);

#endif

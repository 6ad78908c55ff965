/* uthash, set to survive a failed allocation: an element that could not be added has a null hh.tbl. */
#ifndef GS_HASH_TABLE_H
#define GS_HASH_TABLE_H

#include "core/text.h"

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)gs_hash(key, length))
#include <uthash.h>
#include <utlist.h>

#endif

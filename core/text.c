#include "core/text.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/hash_table.h"

struct interned {
    struct gs_text text;
    UT_hash_handle hh;
    _Alignas(uint64_t) char bytes[];
};

static pthread_mutex_t intern_lock = PTHREAD_MUTEX_INITIALIZER;
static struct interned *interned_texts;

static void lock_table(void)
{
    pthread_mutex_lock(&intern_lock);
}

static void unlock_table(void)
{
    pthread_mutex_unlock(&intern_lock);
}

/* A forked child must not inherit the lock from a thread that it does not have. */
__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(lock_table, unlock_table, unlock_table);
}

uint64_t gs_hash(const void *bytes, size_t length)
{
    uint64_t hash = XXH3_64bits(bytes, length);
    return hash ? hash : 1;
}

/* For eight bytes at once. Each term sets the top bit of some byte if there is one out of place. */
static bool are_plain(uint64_t bytes)
{
    const uint64_t ones = 0x0101010101010101u;
    uint64_t control = bytes - ones * ' ', beyond_ascii = bytes | (bytes + ones);
    uint64_t quote = (bytes ^ ones * '"') - ones, backslash = (bytes ^ ones * '\\') - ones;
    return !((control | beyond_ascii | quote | backslash) & ones << 7);
}

static bool is_plain(const char *bytes, size_t length)
{
    uint64_t word = 0x2020202020202020u;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (unsigned char)bytes[i];
        return are_plain(word);
    }
    bool plain = true;
    for (size_t at = 0; plain && at < length; at += sizeof word) {
        memcpy(&word, bytes + (at + sizeof word < length ? at : length - sizeof word), sizeof word);
        plain = are_plain(word);
    }
    return plain;
}

struct gs_text gs_text_view(const char *bytes, size_t length)
{
    return (struct gs_text){bytes, (uint32_t)length, is_plain(bytes, length), gs_hash(bytes, length)};
}

static struct interned *add_locked(const char *bytes, size_t length)
{
    struct interned *entry = malloc(sizeof *entry + length + 1);
    if (!entry)
        return NULL;
    memcpy(entry->bytes, bytes, length);
    entry->bytes[length] = '\0';
    entry->text = gs_text_view(entry->bytes, length);
    HASH_ADD_KEYPTR(hh, interned_texts, entry->bytes, (unsigned)length, entry);
    if (entry->hh.tbl)
        return entry;
    free(entry);
    return NULL;
}

const struct gs_text *gs_intern(const char *bytes, size_t length)
{
    struct interned *entry;
    lock_table();
    HASH_FIND(hh, interned_texts, bytes, (unsigned)length, entry);
    if (!entry)
        entry = add_locked(bytes, length);
    unlock_table();
    return entry ? &entry->text : NULL;
}

const struct gs_text *gs_intern_name(const char *name)
{
    return name && *name ? gs_intern(name, strnlen(name, GS_NAME_LIMIT)) : NULL;
}

const struct gs_text *gs_intern_hash(uint64_t hash)
{
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    return gs_intern_name(digits);
}

/* The C library's decoders follow the locale, which belongs to the profiled program. */
size_t gs_utf8_decode(const char *bytes, size_t available, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)bytes[0];
    *character = lead < 0x80 ? lead : 0xfffd;
    if (lead < 0xc0 || lead >= 0xf8)
        return 1;
    size_t length = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
    if (length > available)
        return 1;
    uint32_t value = lead & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 1;
        value = value << 6 | (uint32_t)(bytes[i] & 0x3f);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return 1;
    *character = value;
    return length;
}

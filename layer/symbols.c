#include "layer/symbols.h"

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

#include "core/demangle.h"
#include "core/elf_file.h"
#include "core/id_map.h"

#define SMALLEST_MODULE_BYTES 64

/* Files are read, not the loaded images: a library may be unloaded at any moment, and local symbols are not
 * loaded at all. None stays mapped, since an unloaded plugin may be rebuilt in place. */
struct object_file {
    const struct gs_text *path;
    uint64_t version;
};

/* Places are offsets in the file. */
struct candidate {
    struct object_file file;
    size_t name_at, words_at, count, body_words;
};

static struct {
    struct gs_id_map seen_versions;
    unsigned long long loads, latest_loads; /* as the dynamic linker counts them */
    struct gs_buffer candidates;
    struct gs_id_map answers; /* by the module's hash: a text, or NO_ANSWER */
} known;

#define NO_ANSWER 1

/* Changes whenever the file does; 0 if there is none. */
static uint64_t version_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    uint64_t facts[] = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
                        (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    return gs_hash(facts, sizeof facts);
}

static void add_symbol(const struct gs_mapped_file *file, const ElfW(Sym) * symbol,
                       const ElfW(Shdr) * section, const char *name)
{
    if (section->sh_type != SHT_PROGBITS || symbol->st_value < section->sh_addr)
        return;
    /* Byte arrays need not be aligned; those that are not could not be handed to Vulkan as they are. */
    const uint32_t *words = gs_file_part(file, section->sh_offset + (symbol->st_value - section->sh_addr),
                                         symbol->st_size, sizeof *words);
    size_t count = symbol->st_size / sizeof *words, body = words ? spirv_body_start(words, count) : 0;
    if (body)
        gs_buffer_append(&known.candidates,
                         &(struct candidate){{0},
                                             (size_t)(name - file->bytes),
                                             (size_t)((const char *)words - file->bytes),
                                             count,
                                             count - body},
                         sizeof(struct candidate));
}

static void add_table(const struct gs_mapped_file *file, const ElfW(Shdr) * sections, size_t section_count,
                      const ElfW(Shdr) * table)
{
    const ElfW(Shdr) *strings = table->sh_link < section_count ? &sections[table->sh_link] : NULL;
    const ElfW(Sym) *symbols = gs_file_part(file, table->sh_offset, table->sh_size, _Alignof(ElfW(Sym)));
    const char *names = strings ? gs_file_part(file, strings->sh_offset, strings->sh_size, 1) : NULL;
    if (!symbols || !names || !strings->sh_size || names[strings->sh_size - 1])
        return;
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const ElfW(Sym) *symbol = &symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_size >= SMALLEST_MODULE_BYTES &&
            symbol->st_shndx < section_count && symbol->st_name < strings->sh_size)
            add_symbol(file, symbol, &sections[symbol->st_shndx], names + symbol->st_name);
    }
}

static void add_symbols(const struct gs_mapped_file *file)
{
    const ElfW(Ehdr) *header = gs_elf_header(file);
    if (!header || header->e_shentsize != sizeof(ElfW(Shdr)))
        return;
    const ElfW(Shdr) *sections =
        gs_file_part(file, header->e_shoff, header->e_shnum * sizeof *sections, _Alignof(ElfW(Shdr)));
    const ElfW(Shdr) *table = NULL;
    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !table))
            table = &sections[i];
    }
    if (table)
        add_table(file, sections, header->e_shnum, table);
}

static void add_file(const char *path)
{
    struct object_file identity = {gs_intern_name(path), version_of(path)};
    uint64_t *seen =
        identity.path && identity.version ? gs_id_map_at(&known.seen_versions, identity.version) : NULL;
    if (!seen || (*seen)++)
        return;
    struct gs_mapped_file file = gs_file_map(path);
    size_t first = GS_ITEM_COUNT(&known.candidates, struct candidate);
    add_symbols(&file);
    for (size_t i = first; i < GS_ITEM_COUNT(&known.candidates, struct candidate); i++)
        GS_ITEMS(&known.candidates, struct candidate)[i].file = identity;
    gs_file_unmap(&file);
}

/* Only notes the path, since the dynamic linker's lock is held here. */
static int note_object(struct dl_phdr_info *info, size_t size, void *paths)
{
    (void)size;
    if (info->dlpi_adds == known.loads)
        return 1;
    const char *path = *info->dlpi_name ? info->dlpi_name : "/proc/self/exe";
    gs_buffer_append(paths, path, strlen(path) + 1);
    known.latest_loads = info->dlpi_adds;
    return 0;
}

static void add_new_objects(void)
{
    struct gs_buffer paths = {0};
    dl_iterate_phdr(note_object, &paths);
    known.loads = known.latest_loads;
    for (size_t at = 0; at < paths.length; at += strlen(paths.bytes + at) + 1)
        add_file(paths.bytes + at);
    gs_buffer_free(&paths);
}

static size_t without_suffix(const char *name, size_t length)
{
    static const char *const suffixes[] = {"_data", "_spv", "_spirv", "_code", "_bytes", "_bin"};
    for (size_t i = 0; i < GS_COUNT(suffixes); i++) {
        size_t size = strlen(suffixes[i]);
        if (length > size && strncasecmp(name + length - size, suffixes[i], size) == 0)
            return without_suffix(name, length - size);
    }
    return length;
}

/* "ns::blur_spv_data.3" becomes "blur". */
static const struct gs_text *tidy(const char *symbol)
{
    char *plain = strndup(symbol, strcspn(symbol, "."));
    const struct gs_text *full = plain ? gs_demangle(plain) : NULL;
    free(plain);
    if (!full)
        return NULL;
    const char *name = strrchr(full->bytes, ':') ? strrchr(full->bytes, ':') + 1 : full->bytes;
    return gs_intern(name, without_suffix(name, strlen(name)));
}

/* Returns the symbol's name and the hash of its whole module, if its functions are the key's. */
static const struct gs_text *compare(const struct candidate *candidate, const struct spirv_key *key,
                                     uint64_t *whole_hash)
{
    const char *path = candidate->file.path->bytes;
    if (candidate->body_words != key->body_words || version_of(path) != candidate->file.version)
        return NULL;
    struct gs_mapped_file file = gs_file_map(path);
    const uint32_t *words =
        gs_file_part(&file, candidate->words_at, candidate->count * sizeof *words, sizeof *words);
    const struct gs_text *name = NULL;
    if (words && candidate->name_at < file.size &&
        gs_hash(words + candidate->count - key->body_words, (size_t)key->body_words * sizeof *words) ==
            key->body_hash) {
        *whole_hash = gs_hash(words, candidate->count * sizeof *words);
        name = tidy(file.bytes + candidate->name_at);
    }
    gs_file_unmap(&file);
    return name;
}

/* An exact copy wins. Otherwise the functions must match, and only one module may: modules with equal
 * functions can still differ in their constants. */
static const struct gs_text *search(const struct spirv_key *key)
{
    const struct gs_text *match = NULL;
    uint64_t match_hash = 0, whole_hash = 0;
    bool ambiguous = false;
    GS_EACH (candidate, &known.candidates, const struct candidate) {
        const struct gs_text *name = compare(candidate, key, &whole_hash);
        if (name && whole_hash == key->whole_hash)
            return name;
        ambiguous |= name && match && whole_hash != match_hash;
        if (name && !match) {
            match = name;
            match_hash = whole_hash;
        }
    }
    return ambiguous ? NULL : match;
}

static const struct gs_text *answer_locked(const struct spirv_key *key)
{
    uint64_t *answer = key->body_words ? gs_id_map_at(&known.answers, key->whole_hash) : NULL;
    if (!answer)
        return NULL;
    if (!*answer) {
        add_new_objects();
        const struct gs_text *name = search(key);
        *answer = name ? (uintptr_t)name : NO_ANSWER;
    }
    return *answer == NO_ANSWER ? NULL : (const struct gs_text *)(uintptr_t)*answer;
}

const struct gs_text *symbols_name(const struct spirv_key *key)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const struct gs_text *name = answer_locked(key);
    pthread_mutex_unlock(&lock);
    return name;
}

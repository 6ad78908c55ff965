#include "layer/symbols.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/demangle.h"
#include "core/id_map.h"

#define SMALLEST_MODULE_BYTES 64

/* Files are read, not the loaded images: a library may be unloaded at any moment, and local symbols are not
 * loaded at all. A file that holds shaders stays mapped. */
struct file {
    const char *bytes;
    size_t size;
};

struct candidate {
    const char *name;
    const uint32_t *words;
    size_t count, body_words;
};

static struct {
    struct gs_id_map seen_paths;
    unsigned long long loads, latest_loads; /* as the dynamic linker counts them */
    struct gs_buffer candidates;
    struct gs_id_map answers; /* by the module's hash: a text, or NO_ANSWER */
} known;

#define NO_ANSWER 1

static const void *file_part(const struct file *file, uint64_t offset, uint64_t size, size_t alignment)
{
    bool inside = offset <= file->size && size <= file->size - offset && offset % alignment == 0;
    return inside ? file->bytes + offset : NULL;
}

static void add_symbol(const struct file *file, const ElfW(Sym) * symbol, const ElfW(Shdr) * section,
                       const char *name)
{
    if (section->sh_type != SHT_PROGBITS || symbol->st_value < section->sh_addr)
        return;
    /* Byte arrays need not be aligned; those that are not could not be handed to Vulkan as they are. */
    const uint32_t *words = file_part(file, section->sh_offset + (symbol->st_value - section->sh_addr),
                                      symbol->st_size, sizeof *words);
    size_t count = symbol->st_size / sizeof *words, body = words ? spirv_body_start(words, count) : 0;
    if (body)
        gs_buffer_append(&known.candidates, &(struct candidate){name, words, count, count - body},
                         sizeof(struct candidate));
}

static void add_table(const struct file *file, const ElfW(Shdr) * sections, size_t section_count,
                      const ElfW(Shdr) * table)
{
    const ElfW(Shdr) *strings = table->sh_link < section_count ? &sections[table->sh_link] : NULL;
    const ElfW(Sym) *symbols = file_part(file, table->sh_offset, table->sh_size, _Alignof(ElfW(Sym)));
    const char *names = strings ? file_part(file, strings->sh_offset, strings->sh_size, 1) : NULL;
    if (!symbols || !names || !strings->sh_size || names[strings->sh_size - 1])
        return;
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const ElfW(Sym) *symbol = &symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_size >= SMALLEST_MODULE_BYTES &&
            symbol->st_shndx < section_count && symbol->st_name < strings->sh_size)
            add_symbol(file, symbol, &sections[symbol->st_shndx], names + symbol->st_name);
    }
}

static void add_symbols(const struct file *file)
{
    const ElfW(Ehdr) *header = file_part(file, 0, sizeof *header, 1);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_shentsize != sizeof(ElfW(Shdr)))
        return;
    const ElfW(Shdr) *sections =
        file_part(file, header->e_shoff, header->e_shnum * sizeof *sections, _Alignof(ElfW(Shdr)));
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
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    struct stat status;
    void *bytes = fstat(fd, &status) == 0 ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                                          : MAP_FAILED;
    close(fd);
    if (bytes == MAP_FAILED)
        return;
    size_t before = known.candidates.length;
    add_symbols(&(struct file){bytes, (size_t)status.st_size});
    if (known.candidates.length == before)
        munmap(bytes, (size_t)status.st_size);
    else
        madvise(bytes, (size_t)status.st_size, MADV_DONTNEED);
}

/* Only notes the path, since the dynamic linker's lock is held here. */
static int note_object(struct dl_phdr_info *info, size_t size, void *paths)
{
    (void)size;
    if (info->dlpi_adds == known.loads)
        return 1;
    const char *path = *info->dlpi_name ? info->dlpi_name : "/proc/self/exe";
    uint64_t *seen = gs_id_map_at(&known.seen_paths, gs_hash(path, strlen(path)));
    if (seen && !(*seen)++)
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

/* An exact copy wins. Otherwise the functions must match, and only one module may: modules with equal
 * functions can still differ in their constants. */
static const struct gs_text *search(const struct spirv_key *key)
{
    const struct candidate *match = NULL;
    uint64_t match_hash = 0;
    bool ambiguous = false;
    GS_EACH (candidate, &known.candidates, const struct candidate) {
        if (candidate->body_words != key->body_words ||
            gs_hash(candidate->words + candidate->count - candidate->body_words,
                    candidate->body_words * sizeof(uint32_t)) != key->body_hash)
            continue;
        uint64_t whole_hash = gs_hash(candidate->words, candidate->count * sizeof(uint32_t));
        if (whole_hash == key->whole_hash)
            return tidy(candidate->name);
        ambiguous |= match && whole_hash != match_hash;
        if (!match) {
            match = candidate;
            match_hash = whole_hash;
        }
    }
    return match && !ambiguous ? tidy(match->name) : NULL;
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

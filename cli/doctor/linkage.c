#include "cli/doctor/linkage.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/elf_file.h"

#define SEARCH_PATH_BYTES 65536
#define MENTION_SEARCH_BYTES ((size_t)1 << 30)
#define LINKER_CACHE "/etc/ld.so.cache"

/* Texts point into the file. */
struct dynamic {
    bool is_static, has_soname;
    const char *needed[GS_NEEDED_LIMIT];
    size_t needed_count;
    const char *rpath, *runpath;
};

/* Through the segments, as the dynamic linker goes: sections may have been stripped. */
struct image {
    const struct gs_mapped_file *file;
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

static const ElfW(Phdr) * find_segment(const struct image *image, uint32_t type)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        if (image->segments[i].p_type == type)
            return &image->segments[i];
    }
    return NULL;
}

static struct gs_mapped_file part_at_address(const struct image *image, uint64_t address, uint64_t size)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        if (segment->p_type != PT_LOAD || address - segment->p_vaddr >= segment->p_filesz)
            continue;
        const char *bytes =
            gs_file_part(image->file, segment->p_offset + (address - segment->p_vaddr), size, 1);
        return (struct gs_mapped_file){bytes, bytes ? (size_t)size : 0};
    }
    return (struct gs_mapped_file){0};
}

static const char *string_at(const struct gs_mapped_file *strings, uint64_t offset, size_t byte_limit)
{
    const char *start = gs_file_part(strings, offset, 1, 1);
    return start && memchr(start, '\0', GS_MIN(strings->size - offset, byte_limit)) ? start : NULL;
}

/* All ones, which is no valid offset or size, if there is no such entry. */
static uint64_t find_value(const ElfW(Dyn) * entries, size_t count, int64_t tag)
{
    for (size_t i = 0; i < count; i++) {
        if (entries[i].d_tag == tag)
            return entries[i].d_un.d_val;
    }
    return UINT64_MAX;
}

static void read_entries(const struct image *image, const ElfW(Phdr) * segment, struct dynamic *dynamic)
{
    const ElfW(Dyn) *entries =
        gs_file_part(image->file, segment->p_offset, segment->p_filesz, _Alignof(ElfW(Dyn)));
    size_t count = 0;
    while (entries && count < segment->p_filesz / sizeof *entries && entries[count].d_tag != DT_NULL)
        count++;
    struct gs_mapped_file strings =
        part_at_address(image, find_value(entries, count, DT_STRTAB), find_value(entries, count, DT_STRSZ));
    dynamic->has_soname = find_value(entries, count, DT_SONAME) != UINT64_MAX;
    dynamic->rpath = string_at(&strings, find_value(entries, count, DT_RPATH), SEARCH_PATH_BYTES);
    dynamic->runpath = string_at(&strings, find_value(entries, count, DT_RUNPATH), SEARCH_PATH_BYTES);
    for (size_t i = 0; i < count && dynamic->needed_count < GS_NEEDED_LIMIT; i++) {
        const char *name =
            entries[i].d_tag == DT_NEEDED ? string_at(&strings, entries[i].d_un.d_val, PATH_MAX) : NULL;
        if (name)
            dynamic->needed[dynamic->needed_count++] = name;
    }
}

static struct dynamic read_dynamic(const struct gs_mapped_file *file)
{
    struct dynamic dynamic = {0};
    const ElfW(Ehdr) *header = gs_elf_header(file);
    if (!header || header->e_phentsize != sizeof(ElfW(Phdr)))
        return dynamic;
    struct image image = {
        file, gs_file_part(file, header->e_phoff, header->e_phnum * sizeof(ElfW(Phdr)), _Alignof(ElfW(Phdr))),
        header->e_phnum};
    if (!image.segments)
        return dynamic;
    const ElfW(Phdr) *segment = find_segment(&image, PT_DYNAMIC);
    if (segment)
        read_entries(&image, segment, &dynamic);
    /* The dynamic linker has no interpreter either, and may be run as a program. It has a name. */
    dynamic.is_static = !find_segment(&image, PT_INTERP) && !dynamic.has_soname;
    return dynamic;
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool is_native_library(const char *path)
{
    struct gs_mapped_file file = gs_file_map(path);
    bool native = gs_elf_header(&file) != NULL;
    gs_file_unmap(&file);
    return native;
}

struct search {
    const char *name;
    bool (*accepts)(const char *path);
    const char *program; /* whose folder $ORIGIN means; NULL where it means nothing */
    char found[PATH_MAX];
};

static size_t origin_length(const char *folder)
{
    static const char *const spellings[] = {"$ORIGIN", "${ORIGIN}"};
    for (size_t i = 0; i < GS_COUNT(spellings); i++) {
        if (strncmp(folder, spellings[i], strlen(spellings[i])) == 0)
            return strlen(spellings[i]);
    }
    return 0;
}

static bool search_folders(struct search *search, const char *folders)
{
    for (const char *at = folders; at; at = *at ? at + 1 : NULL) {
        size_t skipped = search->program ? origin_length(at) : 0, length = strcspn(at, ":");
        /* An empty item is the working folder. */
        const char *head = skipped ? search->program : length ? "" : ".";
        size_t head_length = skipped ? (size_t)(strrchr(head, '/') - head) : strlen(head);
        int written = snprintf(search->found, PATH_MAX, "%.*s%.*s/%s", (int)head_length, head,
                               (int)(length - skipped), at + skipped, search->name);
        if (written < PATH_MAX && search->accepts(search->found))
            return true;
        at += length;
    }
    return false;
}

/* Every version of the cache ends in a table of NUL-terminated paths. */
static bool search_cache(struct search *search, const struct gs_mapped_file *cache)
{
    char ending[PATH_MAX + 1];
    size_t size = (size_t)snprintf(ending, sizeof ending, "/%s", search->name) + 1;
    for (const char *at = cache->bytes;
         at && (at = memmem(at, cache->size - (size_t)(at - cache->bytes), ending, size)); at += size) {
        const char *before = memrchr(cache->bytes, '\0', (size_t)(at - cache->bytes));
        if (before && snprintf(search->found, PATH_MAX, "%s", before + 1) < PATH_MAX &&
            search->accepts(search->found))
            return true;
    }
    return false;
}

/* In the order that ld.so(8) gives. */
static bool find_library(struct search *search, const struct dynamic *user,
                         const struct gs_mapped_file *cache)
{
    if (strchr(search->name, '/'))
        return realpath(search->name, search->found) != NULL;
    return (!user->runpath && search_folders(search, user->rpath)) ||
           search_folders(search, getenv("LD_LIBRARY_PATH")) || search_folders(search, user->runpath) ||
           search_cache(search, cache);
}

static void add_links(struct gs_buffer *links, const struct dynamic *dynamic, const char *through)
{
    for (size_t i = 0; i < dynamic->needed_count; i++) {
        struct gs_link link;
        snprintf(link.library, sizeof link.library, "%s", basename(dynamic->needed[i]));
        snprintf(link.through, sizeof link.through, "%s", basename(through));
        gs_buffer_append(links, &link, sizeof link);
    }
}

static void add_indirect_links(struct gs_buffer *links, const struct dynamic *dynamic, const char *program)
{
    struct gs_mapped_file cache = gs_file_map(LINKER_CACHE);
    for (size_t i = 0; i < dynamic->needed_count; i++) {
        struct search search = {.name = dynamic->needed[i], .accepts = is_native_library, .program = program};
        if (!find_library(&search, dynamic, &cache))
            continue;
        struct gs_mapped_file file = gs_file_map(search.found);
        struct dynamic dependency = read_dynamic(&file);
        add_links(links, &dependency, search.name);
        gs_file_unmap(&file);
    }
    gs_file_unmap(&cache);
}

static void add_mentions(struct gs_buffer *mentions, const struct gs_mapped_file *file)
{
    const char *end = file->bytes + GS_MIN(file->size, MENTION_SEARCH_BYTES);
    for (const char *at = file->bytes; GS_ITEM_COUNT(mentions, struct gs_link) < GS_NEEDED_LIMIT &&
                                       (at = memmem(at, (size_t)(end - at), "lib", strlen("lib")));
         at++) {
        struct gs_link link = {0};
        size_t room = GS_MIN((size_t)(end - at), NAME_MAX), length = strnlen(at, room);
        memcpy(link.library, at, length);
        if (length < room && strstr(link.library, ".so") && !strpbrk(link.library, "/ "))
            gs_buffer_append(mentions, &link, sizeof link);
    }
}

struct gs_linkage gs_linkage_read(const char *path)
{
    struct gs_mapped_file file = gs_file_map(path);
    struct dynamic dynamic = read_dynamic(&file);
    unsigned other_class = GS_ELF_NATIVE_CLASS == ELFCLASS64 ? ELFCLASS32 : ELFCLASS64;
    struct gs_linkage linkage = {.other_word_size = gs_elf_class(&file) == other_class,
                                 .is_static = dynamic.is_static};
    add_links(&linkage.links, &dynamic, "");
    add_indirect_links(&linkage.links, &dynamic, path);
    if (gs_elf_header(&file))
        add_mentions(&linkage.mentions, &file);
    gs_file_unmap(&file);
    return linkage;
}

bool gs_find_program(const char *name, char path[PATH_MAX])
{
    struct search search = {.name = name, .accepts = is_program};
    if (strchr(name, '/'))
        return realpath(name, path) != NULL;
    return search_folders(&search, getenv("PATH")) && realpath(search.found, path);
}

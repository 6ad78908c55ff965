/* Bounds-checked access to an ELF file that is read, not loaded. The file may hold any bytes. */
#ifndef GS_ELF_FILE_H
#define GS_ELF_FILE_H

#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define GS_ELF_NATIVE_CLASS (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32)

struct gs_mapped_file {
    const char *bytes; /* NULL, with a size of 0, if the file could not be mapped */
    size_t size;
};

/* Only a regular file is opened: a FIFO would block, and opening a device can have effects. */
static inline struct gs_mapped_file gs_file_map(const char *path)
{
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return (struct gs_mapped_file){0};
    void *bytes = fstat(fd, &status) == 0 ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                                          : MAP_FAILED;
    close(fd);
    return bytes == MAP_FAILED ? (struct gs_mapped_file){0}
                               : (struct gs_mapped_file){bytes, (size_t)status.st_size};
}

static inline void gs_file_unmap(const struct gs_mapped_file *file)
{
    if (file->bytes)
        munmap((void *)file->bytes, file->size);
}

/* NULL unless the part is aligned and wholly inside the file. */
static inline const void *gs_file_part(const struct gs_mapped_file *file, uint64_t offset, uint64_t size,
                                       size_t alignment)
{
    bool inside =
        file->bytes && offset <= file->size && size <= file->size - offset && offset % alignment == 0;
    return inside ? file->bytes + offset : NULL;
}

/* ELFCLASSNONE for any other kind of file. */
static inline unsigned gs_elf_class(const struct gs_mapped_file *file)
{
    const unsigned char *identity = gs_file_part(file, 0, EI_NIDENT, 1);
    return identity && memcmp(identity, ELFMAG, SELFMAG) == 0 ? identity[EI_CLASS] : ELFCLASSNONE;
}

/* NULL unless the file has this process's word size. */
static inline const ElfW(Ehdr) * gs_elf_header(const struct gs_mapped_file *file)
{
    return gs_elf_class(file) == GS_ELF_NATIVE_CLASS ? gs_file_part(file, 0, sizeof(ElfW(Ehdr)), 1) : NULL;
}

#endif

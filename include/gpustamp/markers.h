/* Labels and frames for gpustamp's records. Header only, for C and C++; link with -ldl before glibc 2.34.
 *
 *     gpustamp_frame();
 *     gpustamp_push("attention");
 *     clEnqueueNDRangeKernel(...);    // "labels": ["attention"], "frame": 1
 *     gpustamp_pop();
 *
 * Labels belong to the calling thread, and apply to what it enqueues in OpenCL or submits in Vulkan. Frames
 * belong to the process. Without the profiler, a call costs one load once the first has looked for it. With
 * GPUSTAMP_NO_MARKERS defined, or on other systems than Linux, the calls compile to nothing. */
#ifndef GPUSTAMP_MARKERS_H
#define GPUSTAMP_MARKERS_H

/* Opens a label. The text is copied. */
static inline void gpustamp_push(const char *label);
/* Closes the thread's innermost label, if it has one. */
static inline void gpustamp_pop(void);
/* Starts the next frame. A record's `frame` is the number of these calls before it. */
static inline void gpustamp_frame(void);

/* The rest is how the calls reach the profiler. Programs that were built with it rely on these numbers. */

enum gpustamp_mark {
    GPUSTAMP_MARK_PUSH = 0,
    GPUSTAMP_MARK_POP = 1,
    GPUSTAMP_MARK_FRAME = 2
};

#define GPUSTAMP_MARK_FUNCTION "gpustampMark"
typedef void gpustamp_mark_function(int mark, const char *label);

#if defined(__linux__) && !defined(GPUSTAMP_NO_MARKERS)

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define GPUSTAMP_LIBRARY_NAME_ "libgpustamp.so"

/* Loads the first file in a list of paths that is the profiler's library. */
static inline void *gpustamp_open_listed_(const char *list)
{
    const size_t name_length = strlen(GPUSTAMP_LIBRARY_NAME_);
    char path[4096];
    for (size_t length; list && *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, ":\r\n");
        if (length >= name_length && length < sizeof path &&
            memcmp(list + length - name_length, GPUSTAMP_LIBRARY_NAME_, name_length) == 0) {
            memcpy(path, list, length);
            path[length] = '\0';
            return dlopen(path, RTLD_NOW);
        }
    }
    return NULL;
}

/* The first mark may come before the OpenCL loader has brought the profiler in, so this looks where that
 * will. */
static inline void *gpustamp_open_(void)
{
    void *library = dlopen(GPUSTAMP_LIBRARY_NAME_, RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        library = gpustamp_open_listed_(getenv("OPENCL_LAYERS"));
    const char *vendors = getenv("OCL_ICD_VENDORS");
    if (library || (!vendors && !getenv("GPUSTAMP_ENABLE")))
        return library;
    char text[4096];
    snprintf(text, sizeof text, "%.4000s/gpustamp.icd", vendors ? vendors : "/etc/OpenCL/vendors");
    FILE *file = fopen(text, "re");
    if (!file)
        return NULL;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return gpustamp_open_listed_(text);
}

static inline void gpustamp_ignore_(int mark, const char *label)
{
    (void)mark;
    (void)label;
}

static inline gpustamp_mark_function *gpustamp_find_(void)
{
    int saved_errno = errno;
    /* A set-uid program must not load what its caller's environment names. */
    void *library = getauxval(AT_SECURE) ? NULL : gpustamp_open_();
    void *address = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    gpustamp_mark_function *function = gpustamp_ignore_;
    if (address) {
        void *(*get_address)(const char *name);
        memcpy(&get_address, &address, sizeof address);
        address = get_address(GPUSTAMP_MARK_FUNCTION);
    }
    if (address)
        memcpy(&function, &address, sizeof address);
    dlerror();
    errno = saved_errno;
    return function;
}

static inline void gpustamp_mark_(int mark, const char *label)
{
    static gpustamp_mark_function *found;
    gpustamp_mark_function *function = __atomic_load_n(&found, __ATOMIC_ACQUIRE);
    if (!function) {
        function = gpustamp_find_();
        __atomic_store_n(&found, function, __ATOMIC_RELEASE);
    }
    if (function != gpustamp_ignore_)
        function(mark, label);
}

#else

#define gpustamp_mark_(mark, label) ((void)(label))

#endif

static inline void gpustamp_push(const char *label)
{
    gpustamp_mark_(GPUSTAMP_MARK_PUSH, label);
}

static inline void gpustamp_pop(void)
{
    gpustamp_mark_(GPUSTAMP_MARK_POP, "");
}

static inline void gpustamp_frame(void)
{
    gpustamp_mark_(GPUSTAMP_MARK_FRAME, "");
}

#endif

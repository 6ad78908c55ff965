/* The doctor's checks, in the order of their findings. `prefix` holds bin/, lib/ and share/. */
#ifndef GS_CHECKS_H
#define GS_CHECKS_H

#include "cli/doctor/finding.h"
#include "cli/doctor/trial.h"

/* False if nothing more should be tried. */
bool gs_check_privileges(void);
/* False if the library cannot be brought into a program. */
bool gs_check_installation(const char *prefix);
void gs_check_settings(void);
void gs_check_render_nodes(void);

/* Returns how many devices can be profiled. Unless `installed`, they are only listed. */
unsigned gs_check_api(const struct gs_trial_api *api, const char *prefix, bool installed);

/* Reports, at this level, the drivers that the OpenCL loader at that path cannot open. */
void gs_check_vendors(const char *loader, enum gs_level level);
/* Reads the library's name as loaders do. False, with errno set, if the file cannot be read. */
bool gs_read_icd_file(const char *path, char library[PATH_MAX]);

/* Repeats a trial that worked under the launcher by each route that does without it. */
void gs_check_routes(struct gs_trial trial);

#endif

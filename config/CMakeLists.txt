add_library(gs_config STATIC settings.c)

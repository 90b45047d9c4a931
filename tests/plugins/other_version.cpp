#include <skep/plugin.h>

uint32_t skep_plugin_version(void) { return SKEP_PLUGIN_VERSION + 1; }

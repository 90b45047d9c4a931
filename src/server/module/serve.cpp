#include "server/core.h"

/* Reads the value of one setting. */
#ifndef CUWHY_PARSE_VALUE_H
#define CUWHY_PARSE_VALUE_H

#include "cuwhy/model/launch.h"
#include "cuwhy/parse/expr.h"

/* Reads all that is left in `scan` into one setting, or one axis of it. */
bool value_read(Scan *scan, Part part, Launch *launch);

#endif

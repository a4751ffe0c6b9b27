/* The names of devices and series in headings and cells. */
#pragma once

#include "model/device.h"
#include "text/csv/spot.h"

/* Text that can be a name or a tag: UTF-8 without NUL, within the limit. */
char *csv_read_name(const Spot *cell, GError **error);

/* Whether it starts with "root.", in any case. */
bool csv_is_path(const char *name);

/* A whole path, or else one node below `prefix`, which may be NULL. */
Device *csv_read_device(const Spot *cell, const char *name, const char *prefix, GError **error);

/* A whole path. Gives the measurement in IoTDB's spelling. */
Device *csv_read_series(const Spot *cell, const char *name, char **measurement, GError **error);

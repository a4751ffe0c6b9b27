/* csv:FILE. The files are read whole when the source is opened, since any cell may decide a type or the precision. */
#pragma once

#include "source/source.h"

bool address_is_csv(const char *address);

Source *csv_source_open(const char *const *addresses, const SourceOptions *options, GError **error);

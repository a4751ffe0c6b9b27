/* The filter by which a reader skips a TsFile that lacks a series. */
#pragma once

#include "base/bytes.h"

typedef struct Bloom Bloom;

/* Sized for that many series, time columns included. */
Bloom *bloom_new(size_t series);
void bloom_free(Bloom *bloom);

void bloom_add(Bloom *bloom, const char *device, const char *measurement);

/* In the layout of a footer. At least one series was added. */
void bloom_write(const Bloom *bloom, GByteArray *out);

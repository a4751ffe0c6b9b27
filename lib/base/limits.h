/* Input beyond these is refused before anything is allocated for it. tspipe(7) states them for users. */
#pragma once

#include <stddef.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

#define LIMIT_FRAME_BYTES (1024 * MIB) /* a frame's payload, packed or not */
#define LIMIT_PAGE_BYTES (256 * MIB)   /* a page, stored or decompressed */
#define LIMIT_PAGE_ROWS (16 * MIB)
/* What a page may grow to, since repeats and nulls take no room until they are decoded. */
#define LIMIT_PAGE_TEXT_BYTES (1024 * MIB)
#define LIMIT_PAGE_CELLS (256 * MIB) /* the rows of an aligned device's page, times its columns */
#define LIMIT_NAME_BYTES (64 * KIB)  /* a device's path or a measurement's name */

#define LIMIT_LINE_BYTES (256 * MIB)      /* a line of text input */
#define LIMIT_LINE_ITEMS ((size_t)500000) /* the members and elements in a line of JSON */

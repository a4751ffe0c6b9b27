/* The tags and attributes of the series in one listing, made sure of by further questions. For this folder alone. */
#pragma once

#include "source/schema/look.h"

typedef struct Labels Labels;

Labels *labels_new(const Look *look);
void labels_free(Labels *labels);

/* Takes the two columns of each row that a pattern lists. `series` is the row's fresh Change, which gets them and is
 * borrowed until the next labels_settle(); or NULL. */
void labels_take_row(Labels *labels, const char *tags, const char *attributes, Change *series);

/* After the last row of a pattern: corrects the tags, and warns of what stays in doubt. */
bool labels_settle(Labels *labels, const char *pattern, GError **error);

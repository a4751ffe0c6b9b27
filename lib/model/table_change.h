/* What is particular to the Changes of the table model. */
#pragma once

#include "model/change.h"

/* `database` and `table` may be NULL, as the kind allows. */
Change *table_change_new(ChangeKind kind, const char *database, const char *table);

/* A CHANGE_DEVICE; or with the name of a column, CHANGE_VALUES. */
Change *device_change_new(const Device *device, const char *column);

/* The device of a table whose TAG columns have these values, in order. */
Device *table_device_new(const Change *table, const char *const *tags);

size_t table_count_columns(const Change *table, ColumnRole role);
const char *table_time_column(const Change *table);

/* A GArray with its FIELD columns. */
GArray *table_list_fields(const Change *table);

/* The FIELD column of that name, or NULL. */
const TableColumn *table_find_field(const Change *table, const char *name);

/* Whether the table has a TAG column for each of the device's tags that is not null. */
bool table_can_hold(const Change *table, const Device *device);

/* The device with the tags that the table has, in their order; NULL if the table cannot hold it. */
Device *device_in_table(const Change *table, const Device *device);

/* The name that change_describe() gives a database, or with `table` a table. */
char *table_describe(const char *database, const char *table);

/* Whether a grant is on all of a database, or with `table` on that. */
bool table_grant_covers(const Change *grant, const char *database, const char *table);

/* For change_describe() and change_fault(). */
char *table_change_describe(const Change *change);
const char *table_change_fault(const Change *change);

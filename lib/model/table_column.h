/* The columns of a table. */
#pragma once

#include "model/types.h"

#include <glib.h>

/* The values are stored in streams. */
typedef enum {
    COLUMN_TIME,
    COLUMN_TAG,
    COLUMN_ATTRIBUTE,
    COLUMN_FIELD,
    COLUMN_ROLES
} ColumnRole;

typedef struct {
    char *name;
    ColumnRole role;
    DataType type;
    char *comment; /* or NULL */
} TableColumn;

/* IoTDB's name for it; NULL for a number that is none. */
const char *column_role_name(unsigned role);
bool column_role_parse(const char *name, ColumnRole *role);

/* An empty GArray that owns its TableColumns. */
GArray *table_columns_new(void);

/* Copies the column's strings. */
void table_columns_add(GArray *columns, TableColumn column);

/* `columns` may be NULL. */
const TableColumn *table_columns_find(const GArray *columns, const char *name);

/* Statements in the table dialect. */
#pragma once

#include "iotdb/query.h"
#include "model/change.h"

/* The table-dialect session beside a connection of server_run(), for query_open(), statement_run() and show_rows(). It
 * is opened on first use, and lives as long as `connection`. Only servers from version 2 on have one. */
Connection *connection_tables(Connection *connection, GError **error);

/* As server_run(), with that session as the attempt's connection. */
bool server_run_tables(Server *server, ServerAttempt attempt, void *context, GError **error);

/* Whether it is 2.0.0 or 2.0.1, which can do less with tables. */
bool server_has_early_tables(const Server *server);

/* Each appends its argument so that it stays a name, or text, whatever it holds. A NULL text is NULL. */
void sql_append_name(GString *sql, const char *name);
void sql_append_table(GString *sql, const char *database, const char *table);
void sql_append_text(GString *sql, const char *text);

/* A statement that starts with `start` and the name of the change's table, or of its database without one. */
GString *statement_about(const char *start, const Change *change);

/* A column's definition, without its comment. */
void sql_append_column(GString *sql, const TableColumn *column);

/* A condition that just this device meets. It has all the tags of its table. */
void sql_append_device(GString *sql, const Device *device);

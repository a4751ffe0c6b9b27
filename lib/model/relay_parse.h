/* What the parsers of relayed requests share. */
#pragma once

#include "model/relay.h"

typedef struct {
    Relay *relay;
    Cursor in;
    size_t name_bytes; /* in all subjects, which repeat what a tree holds once */
} RelayParser;

/* Copies the names. Any may be NULL. */
Subject *parser_add(RelayParser *parser, SubjectKind kind, const char *path, const char *name, const char *member);

/* Reads one template. Returns its id. */
int32_t parser_template(RelayParser *parser);

/* Reads the Thrift struct of a database. Returns its name. */
char *parser_database(RelayParser *parser);

/* A database of either model. */
void parser_add_database(RelayParser *parser, const char *name);

void parser_skip_map(Cursor *in);

/* Each is false for a code that it does not know, and breaks the cursor on anything else that is wrong. */
bool parse_relayed_node(RelayParser *parser);
bool parse_relayed_plan(RelayParser *parser);
bool parse_relayed_snapshot(RelayParser *parser);

/* The scope of one of the codes in a config snapshot's "Type". */
ScopeFlag snapshot_code_scope(const Relay *relay, const char *code);

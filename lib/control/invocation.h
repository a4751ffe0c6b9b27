/* Command lines and environments, as a plan puts them together. */
#pragma once

#include "control/pairs.h"

typedef struct {
    char *label;            /* for messages */
    GPtrArray *argv;        /* of strings; the first is a path */
    GPtrArray *environment; /* of NAME=VALUE */
    GString *shown;         /* the environment for a shell, masked */
    bool is_plugin;         /* so it takes no --status-fd */
} Invocation;

Invocation *invocation_new(const char *label, const char *path);
void invocation_free(Invocation *invocation);

/* Adds the word, and then `value` unless that is NULL. */
void invocation_add(Invocation *invocation, const char *word, const char *value);

/* `shown` stands for the value wherever it is printed. */
void invocation_set(Invocation *invocation, const char *variable, const char *value, const char *shown);

/* As a shell would take it. */
char *invocation_describe(const Invocation *invocation);

/* This process's environment without the tools' secrets: each stage gets its own, and no others. */
GStrv environment_without_secrets(void);

/* Quoted only if it must be. */
char *shell_word(const char *word);

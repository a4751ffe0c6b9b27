/* The one error domain. A code is the exit status that the error ends a tool with. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PIPE_ERROR (pipe_error_quark())

typedef enum {
    PIPE_ERROR_USAGE = 64,
    PIPE_ERROR_DATA = 65,        /* bad, cut or refused data */
    PIPE_ERROR_NO_INPUT = 66,    /* no such file or series */
    PIPE_ERROR_UNREACHABLE = 69, /* the only kind that a retry may cure */
    PIPE_ERROR_IO = 74,
    PIPE_ERROR_BUSY = 75,   /* another run holds the checkpoint */
    PIPE_ERROR_DENIED = 77, /* login or rights */
    PIPE_ERROR_SIGNAL = 128 /* plus the signal's number */
} PipeError;

GQuark pipe_error_quark(void);

/* Sets `error` and is always false, so that a function can `return fail(...)`. */
#define fail(error, code, ...) (g_set_error(error, PIPE_ERROR, code, __VA_ARGS__), false)

/* Puts "CONTEXT: " before the message and is always false. `format` must be a literal. */
#define fail_within(error, format, ...) (g_prefix_error(error, format ": ", ##__VA_ARGS__), false)

/* Fails with "WHAT: strerror(errno)"; a missing file is PIPE_ERROR_NO_INPUT, all else PIPE_ERROR_IO. */
#define fail_errno(error, what) (error_set_errno(error, what), false)
void error_set_errno(GError **error, const char *what);

/* The exit status for an error of any domain. */
int error_status(const GError *error);

/* What every request to an HTTP target has, and the secrets in it that no message may. */
#pragma once

#include "sink/sink.h"

typedef struct {
    char *name; /* the scheme, host and port, since a path can be a secret too */
    char *identity;
    GString *url;       /* without the user */
    GPtrArray *headers; /* as libcurl takes them */
    char *proxy, *proxy_user, *proxy_password;
    GPtrArray *secrets;
} Request;

/* Reads no file. Errors are PIPE_ERROR_USAGE. */
bool request_check_usage(const char *url, const HttpOptions *options, GError **error);

Request *request_new(const char *url, const HttpOptions *options, GError **error);
void request_free(Request *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Request, request_free)

/* Adds it unless the user has given that header. */
void request_default_header(Request *request, const char *name, const char *value);

/* The start of a text from elsewhere, as part of one line and without the secrets. */
char *request_quote(const Request *request, const char *text, size_t size);

/* As Request.name; NULL if `url` is none. */
char *url_origin(const char *url);

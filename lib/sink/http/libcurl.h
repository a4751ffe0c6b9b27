/* libcurl is loaded at its first use: it and the thirty libraries under it would double the time that pipe-send takes
 * to start, whatever the target. */
#pragma once

#include "base/error.h"

#include <curl/curl.h>

typedef struct {
    CURL *(*init)(void);
    CURLcode (*setopt)(CURL *handle, CURLoption option, ...);
    CURLcode (*perform)(CURL *handle);
    CURLcode (*getinfo)(CURL *handle, CURLINFO info, ...);
    const char *(*strerror)(CURLcode code);
    void (*cleanup)(CURL *handle);
} Libcurl;

const Libcurl *libcurl_load(GError **error);

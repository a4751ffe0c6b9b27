/* The key and certificates with which a listener speaks TLS. */
#pragma once

#include "iotdb/trust.h"

/* A server context from a PKCS12 or PEM file. `password` may be NULL. */
SSL_CTX *key_store_context_new(const char *path, const char *password, GError **error);

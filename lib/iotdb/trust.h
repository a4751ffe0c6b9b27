/* The authorities that a TLS server's certificate must lead to. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <openssl/ssl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)

/* For either end: TLS 1.2 or later. */
SSL_CTX *tls_context_new(const SSL_METHOD *method, GError **error);

/* A client context that verifies its peer by the store at `path`, or by the system's if that is NULL. */
SSL_CTX *trust_context_new(const char *path, const char *password, GError **error);

/* Adds the certificates of a PEM, PKCS12 or JKS store, told apart by content. `password` may be NULL.
 * A wrong password is PIPE_ERROR_DENIED; a damaged or empty store is PIPE_ERROR_DATA. */
bool trust_add_store(X509_STORE *trusted, Bytes content, const char *password, GError **error);

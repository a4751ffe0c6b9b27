#include "iotdb/key_store.h"

#include <openssl/err.h>
#include <openssl/store.h>
#include <openssl/ui.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UI_METHOD, UI_destroy_method)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OSSL_STORE_CTX, OSSL_STORE_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OSSL_STORE_INFO, OSSL_STORE_INFO_free)

/* The first certificate is the key's own, and the rest are its chain. */
static void load_all(OSSL_STORE_CTX *store, SSL_CTX *context)
{
    for (;;) {
        g_autoptr(OSSL_STORE_INFO) item = OSSL_STORE_eof(store) ? NULL : OSSL_STORE_load(store);
        if (!item)
            return;
        int kind = OSSL_STORE_INFO_get_type(item);
        if (kind == OSSL_STORE_INFO_PKEY)
            SSL_CTX_use_PrivateKey(context, OSSL_STORE_INFO_get0_PKEY(item));
        else if (kind == OSSL_STORE_INFO_CERT && !SSL_CTX_get0_certificate(context))
            SSL_CTX_use_certificate(context, OSSL_STORE_INFO_get0_CERT(item));
        else if (kind == OSSL_STORE_INFO_CERT)
            SSL_CTX_add1_chain_cert(context, OSSL_STORE_INFO_get0_CERT(item));
    }
}

static bool load(SSL_CTX *context, const char *path, const char *password, GError **error)
{
    g_autoptr(BIO) file = BIO_new_file(path, "rb");
    if (!file)
        return fail_errno(error, path);
    /* An empty password, or OpenSSL would ask at the terminal. */
    g_autoptr(UI_METHOD) asking = UI_UTIL_wrap_read_pem_callback(PEM_def_callback, 0);
    g_autoptr(OSSL_STORE_CTX) store =
        OSSL_STORE_attach(file, NULL, NULL, NULL, asking, (void *)(password ? password : ""), NULL, NULL, NULL);
    if (store)
        load_all(store, context);
    bool usable = SSL_CTX_check_private_key(context);
    ERR_clear_error();
    return usable || fail(error, PIPE_ERROR_DATA,
                          "%s: no key with its certificate can be read: it must be a PKCS12 or PEM file, and %s", path,
                          password ? "the password must be its own" : "may need a password");
}

SSL_CTX *key_store_context_new(const char *path, const char *password, GError **error)
{
    g_autoptr(SSL_CTX) context = tls_context_new(TLS_server_method(), error);
    if (!context)
        return NULL;
    if (!load(context, path, password, error)) {
        g_prefix_error(error, "key store ");
        return NULL;
    }
    return g_steal_pointer(&context);
}

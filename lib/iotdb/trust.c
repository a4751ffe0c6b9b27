#include "iotdb/trust.h"

#include "base/cursor.h"
#include "base/io.h"
#include "base/limits.h"

#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>

#define STORE_LIMIT_BYTES (16 * MIB)
#define JKS_MAGIC 0xfeedfeedU

enum {
    JKS_PRIVATE_KEY = 1,
    JKS_CERTIFICATE = 2,
    SHA1_BYTES = 20,
    DER_SEQUENCE = 0x30
};

typedef STACK_OF(X509) Certificates;

static void certificates_free(Certificates *certificates)
{
    sk_X509_pop_free(certificates, X509_free);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Certificates, certificates_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PKCS12, PKCS12_free)

static bool read_pem(Bytes content, Certificates *found, GError **error)
{
    g_autoptr(BIO) in = BIO_new_mem_buf(content.data, (int)content.size);
    /* An empty password, or an encrypted block would make OpenSSL ask at the terminal. */
    for (X509 *certificate; (certificate = PEM_read_bio_X509_AUX(in, NULL, NULL, ""));)
        sk_X509_push(found, certificate);
    if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
        return fail(error, PIPE_ERROR_DATA, "a PEM certificate is damaged");
    return true;
}

static bool read_der_certificate(Bytes der, Certificates *found)
{
    X509 *certificate = der.size ? d2i_X509(NULL, &der.data, (long)der.size) : NULL;
    return certificate && sk_X509_push(found, certificate);
}

/* Older Javas encrypt certificates with RC2, which OpenSSL keeps in a provider of its own. */
static void *load_legacy_ciphers(G_GNUC_UNUSED void *unused)
{
    return OSSL_PROVIDER_try_load(NULL, "legacy", 1);
}

static bool read_pkcs12(Bytes content, const char *password, Certificates *found, GError **error)
{
    const uint8_t *next = content.data;
    g_autoptr(PKCS12) store = d2i_PKCS12(NULL, &next, (long)content.size);
    if (!store)
        return read_der_certificate(content, found) || fail(error, PIPE_ERROR_DATA, "the PKCS12 store is damaged");

    static GOnce legacy = G_ONCE_INIT;
    g_once(&legacy, load_legacy_ciphers, NULL);

    g_autoptr(EVP_PKEY) key = NULL;
    X509 *own = NULL;
    ERR_clear_error();
    if (PKCS12_parse(store, PKCS12_mac_present(store) ? password : NULL, &key, &own, &found))
        return !own || sk_X509_push(found, own);
    if (ERR_GET_REASON(ERR_peek_last_error()) != PKCS12_R_MAC_VERIFY_FAILURE)
        return fail(error, PIPE_ERROR_DATA, "the PKCS12 store is damaged, or uses an unknown cipher");
    return fail(error, PIPE_ERROR_DENIED, "%s", password ? "its password is wrong" : "it needs a password");
}

static bool jks_digest_matches(Bytes body, const char *password)
{
    glong length = 0;
    g_autofree gunichar2 *units = g_utf8_to_utf16(password, -1, NULL, &length, NULL);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    for (glong i = 0; units && i < length; i++)
        g_checksum_update(sum, (const guchar[]){ units[i] >> 8, units[i] & 0xff }, 2);
    g_checksum_update(sum, (const guchar *)"Mighty Aphrodite", -1);
    g_checksum_update(sum, body.data, (gssize)body.size);

    uint8_t digest[SHA1_BYTES];
    gsize size = sizeof digest;
    g_checksum_get_digest(sum, digest, &size);
    return memcmp(digest, body.data + body.size, sizeof digest) == 0;
}

static void skip_java_string(Cursor *in)
{
    cursor_bytes(in, (uint16_t)cursor_i16(in));
}

/* Of a key's chain, Java trusts the first certificate alone. */
static void read_jks_entry(Cursor *in, int32_t version, Certificates *found)
{
    int32_t kind = cursor_i32(in);
    skip_java_string(in); /* alias */
    cursor_i64(in);       /* date */

    size_t chain = 1;
    if (kind == JKS_PRIVATE_KEY) {
        cursor_sized_bytes(in);
        chain = cursor_count(in, cursor_i32(in), sizeof(int32_t));
    } else if (kind != JKS_CERTIFICATE) {
        cursor_break(in);
    }
    for (size_t i = 0; i < chain; i++) {
        if (version > 1)
            skip_java_string(in); /* "X.509" */
        Bytes der = cursor_sized_bytes(in);
        if (i == 0 && !read_der_certificate(der, found))
            cursor_break(in);
    }
}

/* As in Java, the password only vouches for the content, and may be left out. */
static bool read_jks(Bytes content, const char *password, Certificates *found, GError **error)
{
    Bytes body = { content.data, content.size - MIN(content.size, SHA1_BYTES) };
    Cursor in = cursor_over(body);
    cursor_i32(&in); /* magic */
    int32_t version = cursor_i32(&in);
    for (size_t left = cursor_count(&in, cursor_i32(&in), sizeof(int64_t)); left && !in.broken; left--)
        read_jks_entry(&in, version, found);

    if (!cursor_finished(&in))
        return fail(error, PIPE_ERROR_DATA, "the JKS store is damaged");
    if (password && !jks_digest_matches(body, password))
        return fail(error, PIPE_ERROR_DENIED, "its password is wrong, or it was altered");
    return true;
}

static bool read_any(Bytes content, const char *password, Certificates *found, GError **error)
{
    static const char pem_start[] = "-----BEGIN ";
    if (content.size >= sizeof(uint32_t) && load_be32(content.data) == JKS_MAGIC)
        return read_jks(content, password, found, error);
    if (content.size && memmem(content.data, content.size, pem_start, strlen(pem_start)))
        return read_pem(content, found, error);
    if (content.size && content.data[0] == DER_SEQUENCE)
        return read_pkcs12(content, password, found, error);
    return fail(error, PIPE_ERROR_DATA, "not a PEM, PKCS12 or JKS file");
}

bool trust_add_store(X509_STORE *trusted, Bytes content, const char *password, GError **error)
{
    if (content.size > STORE_LIMIT_BYTES)
        return fail(error, PIPE_ERROR_DATA, "larger than the limit of %zu MiB", STORE_LIMIT_BYTES / MIB);

    g_autoptr(Certificates) found = sk_X509_new_null();
    bool read = read_any(content, password, found, error);
    for (int i = 0; read && i < sk_X509_num(found); i++)
        X509_STORE_add_cert(trusted, sk_X509_value(found, i));
    ERR_clear_error();
    return read && (sk_X509_num(found) > 0 || fail(error, PIPE_ERROR_DATA, "it holds no certificate"));
}

static bool add_file(X509_STORE *trusted, const char *path, const char *password, GError **error)
{
    g_autofree uint8_t *content = g_malloc(STORE_LIMIT_BYTES + 1);
    size_t size = 0;
    return io_read_file(path, content, STORE_LIMIT_BYTES + 1, &size, error) &&
           (trust_add_store(trusted, (Bytes){ content, size }, password, error) || fail_within(error, "%s", path));
}

SSL_CTX *tls_context_new(const SSL_METHOD *method, GError **error)
{
    SSL_CTX *context = SSL_CTX_new(method);
    if (context)
        SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    else
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_IO, "OpenSSL cannot be set up: check its configuration");
    return context;
}

SSL_CTX *trust_context_new(const char *path, const char *password, GError **error)
{
    g_autoptr(SSL_CTX) context = tls_context_new(TLS_client_method(), error);
    if (!context)
        return NULL;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    /* As in Java, any certificate in the store is an anchor, self-signed or not. */
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);

    if (!path) {
        SSL_CTX_set_default_verify_paths(context);
    } else if (!add_file(SSL_CTX_get_cert_store(context), path, password, error)) {
        g_prefix_error(error, "trust store ");
        return NULL;
    }
    return g_steal_pointer(&context);
}

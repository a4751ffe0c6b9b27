#include "iotdb/trust.h"

/* One certificate, for "fixture", as keytool 17 stores it with the password "secret". */
static const char jks[] =
    "/u3+7QAAAAIAAAABAAAAAgABYQAAAaLL1eGmAAVYLjUwOQAAAOMwgeAwgZMCFDw8ieVm62x7TBYkDZNngx9Y7gJTMAUGAytlcDASMRAwDgYD"
    "VQQDDAdmaXh0dXJlMCAXDTI2MTIzMTExMjIwMVoYDzIxMjYxMjA3MTEyMjAxWjASMRAwDgYDVQQDDAdmaXh0dXJlMCowBQYDK2VwAyEAhsBF"
    "4LT2nSdHT0Y6l+mjdZ9xNbdSOJSfVgDJfF/s7LEwBQYDK2VwA0EApZmKRBtLYbdd12cqnMuTNIdFUOTgJR52N/GxzJCLptIhhtxcLsmfO4Gs"
    "qTaQWdJcG6n8GDPNL7f+e+mIx/kfBV3OV26oe4bxBcQR291i0gAnV21q";
static const char pkcs12[] =
    "MIICQgIBAzCCAewGCSqGSIb3DQEHAaCCAd0EggHZMIIB1TCCAdEGCSqGSIb3DQEHBqCCAcIwggG+AgEAMIIBtwYJKoZIhvcNAQcBMGYGCSqG"
    "SIb3DQEFDTBZMDgGCSqGSIb3DQEFDDArBBTDhRzHCCJhofWiMbBScYKOciOY9wICJxACASAwDAYIKoZIhvcNAgkFADAdBglghkgBZQMEASoE"
    "EBgAQEE517SHqJKLAV6nR2GAggFAr5j612+Co3RbCjMnzZuSqZggg1k7jRUzbB09PHKU3wBBeJFkBPsnkvCex/ulrZ1iPpmgTyUDg1EdSjGJ"
    "fgZTDb1g2KuwZq3t6jE8iEHmDEDI5qJqa/B/xj6ItL8kdNJdB9PAVqhdT0pfze/rNfS8WaAZfQvDUBrZJXNrguD2tignzQUa24dGhXSdkAI+"
    "MbBOtAX9rzqANdN9Pwp0EZPR/mbLnSvMjuQB1B4gq2nbTt9zZTEmHH8QHp0TyB65YH9RzpL8XA25fIII2uNBxQXc9xzbfzBa04TAxcxZJ2Nm"
    "6624IPsEpw8qXYutBPZNrQUsN7gF9sgXOfbrxnXWowBV27anoowlP1JDEokbYhKJ2PFpxNegedOvSaR2/Zz9iis2/+DR7vCvVp4xLSEBt3h/"
    "NxQA2ErACROYr5wlX4U5OkYwTTAxMA0GCWCGSAFlAwQCAQUABCAObxdiCBnp/5kz3IiYvJLjvWz0DaOqORpz1detrcvc1AQUSjL5HgVmaM53"
    "Bay5O4jqZy9F+3sCAicQ";
static const char legacy_pkcs12[] =
    "MIIB9gIBAzCCAa8GCSqGSIb3DQEHAaCCAaAEggGcMIIBmDCCAZQGCSqGSIb3DQEHBqCCAYUwggGBAgEAMIIBegYJKoZIhvcNAQcBMCkGCiqG"
    "SIb3DQEMAQYwGwQUuyTqdaIVYjWEFXytbS0rrps/TRECAwDDUICCAUA8uuSXOUrL4Oawtg5xzRGE+i+/e559uID+8UvYEJXwfmTeJoycVSjB"
    "Ox/wkggcpoiPqQ1ciP8vPj58jxxRxfyGWaMlO/LCgL88Ik1kST21itr40SHpuwBYK8DAbZQm0l0w6/Rwb+WL/blIMOfgoBaGMd2ZWyMflVGJ"
    "w0i4aqKlftLgRZ7BPevhN+I3plUz7NcGIdEvtl1i0LH5k2G/20v/g0ol6GTTKR5EYYetyP6PqE8YfEB7/f2XADmaaclNV2JFRda/In2MjPAx"
    "LQn52DGaIsLuIeY4JY0vgl3PuGL9qjExdvP9KX3Y8xohAKQMfMrtLiCJdE0sjAmrgnIMxkLiv3O+6zgtg6CYX97AshBM0tU8fIYO2IzqKFhS"
    "1kztebDK/xrzb9QKCflLJKmJ9p5VLy3rY3hNeJ5++tBuqZ0/ADA+MCEwCQYFKw4DAhoFAAQU4SwRvdG/FHjSK79WKA3bNTaR0cIEFKqgUktp"
    "zfld3wR+BbcBjLUIDcHxAgMBhqA=";
static const char pem[] =
    "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSGdNSUdUQWhROFBJbmxadXRzZTB3V0pBMlRaNE1mV080Q1V6QUZCZ01yWlhBd0VqRVFN"
    "QTRHQTFVRUF3d0gKWm1sNGRIVnlaVEFnRncweU5qRXlNekV4TVRJeU1ERmFHQTh5TVRJMk1USXdOekV4TWpJd01Wb3dFakVRTUE0RwpBMVVF"
    "QXd3SFptbDRkSFZ5WlRBcU1BVUdBeXRsY0FNaEFJYkFSZUMwOXAwblIwOUdPcGZwbzNXZmNUVzNVamlVCm4xWUF5WHhmN095eE1BVUdBeXRs"
    "Y0FOQkFLV1ppa1FiUzJHM1hkZG5LcHpMa3pTSFJWRGs0Q1VlZGpmeHNjeVEKaTZiU0lZYmNYQzdKbnp1QnJLazJrRm5TWEJ1cC9CZ3p6Uysz"
    "L252cGlNZjVId1U9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K";

static const char *const stores[] = { jks, pkcs12, legacy_pkcs12, pem };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509_STORE, X509_STORE_free)

static GBytes *decode(const char *base64)
{
    gsize size = 0;
    guchar *content = g_base64_decode(base64, &size);
    return g_bytes_new_take(content, size);
}

/* The exit status; on success the store must hold the certificate and no other. */
static int load(Bytes content, const char *password)
{
    g_autoptr(X509_STORE) trusted = X509_STORE_new();
    g_autoptr(GError) error = NULL;
    if (!trust_add_store(trusted, content, password, &error))
        return error->code;

    STACK_OF(X509_OBJECT) *objects = X509_STORE_get0_objects(trusted);
    g_assert_cmpint(sk_X509_OBJECT_num(objects), ==, 1);
    char name[64];
    X509_NAME_oneline(X509_get_subject_name(X509_OBJECT_get0_X509(sk_X509_OBJECT_value(objects, 0))), name,
                      sizeof name);
    g_assert_cmpstr(name, ==, "/CN=fixture");
    return 0;
}

static void test_passwords(void)
{
    static const int with_wrong[] = { PIPE_ERROR_DENIED, PIPE_ERROR_DENIED, PIPE_ERROR_DENIED, 0 };
    static const int with_none[] = { 0, PIPE_ERROR_DENIED, PIPE_ERROR_DENIED, 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(stores); i++) {
        g_autoptr(GBytes) store = decode(stores[i]);
        g_assert_cmpint(load(bytes_of(store), "secret"), ==, 0);
        g_assert_cmpint(load(bytes_of(store), "wrong"), ==, with_wrong[i]);
        g_assert_cmpint(load(bytes_of(store), NULL), ==, with_none[i]);
    }
}

static void test_cut_stores_are_refused(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stores); i++) {
        g_autoptr(GBytes) store = decode(stores[i]);
        for (size_t size = 0; size + 1 < g_bytes_get_size(store); size++) { /* PEM does without its last newline */
            g_autofree uint8_t *cut = g_memdup2(bytes_of(store).data, size);
            g_assert_cmpint(load((Bytes){ cut, size }, "secret"), ==, PIPE_ERROR_DATA);
        }
    }
}

static void test_a_missing_file_is_named(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(trust_context_new("/no/such.pem", NULL, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_NO_INPUT);
    g_assert_true(g_str_has_prefix(error->message, "trust store /no/such.pem: "));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trust/passwords", test_passwords);
    g_test_add_func("/trust/cut-stores-are-refused", test_cut_stores_are_refused);
    g_test_add_func("/trust/a-missing-file-is-named", test_a_missing_file_is_named);
    return g_test_run();
}

/* http:// and https:// post each batch. A status of 2xx is the acknowledgement. */
#include "base/limits.h"
#include "base/stop.h"
#include "iotdb/trust.h"
#include "sink/http/libcurl.h"
#include "sink/http/request.h"
#include "sink/kinds.h"
#include "sink/text_sink.h"

#include <openssl/pem.h>

#define CONNECT_TIMEOUT_MS 10000L
#define GRACE_AFTER_STOP_US (3 * G_TIME_SPAN_SECOND)
#define KEPT_REPLY_BYTES (128 * KIB) /* more than any secret, which could else be cut and go unrecognised */
#define LONGEST_WAIT_SECONDS 1000000000

typedef struct {
    Carrier carrier;
    Request *request;
    const Libcurl *curl;
    CURL *handle;
    struct curl_slist *headers;

    GString *reply;
    char fault[CURL_ERROR_SIZE];
    int64_t stopped_at;
} Poster;

static size_t keep_reply(char *data, G_GNUC_UNUSED size_t one, size_t size, void *reply)
{
    g_string_append_len(reply, data, (gssize)MIN(size, KEPT_REPLY_BYTES - ((GString *)reply)->len));
    return size;
}

static int heed_stop(void *context, G_GNUC_UNUSED curl_off_t to_receive, G_GNUC_UNUSED curl_off_t received,
                     G_GNUC_UNUSED curl_off_t to_send, G_GNUC_UNUSED curl_off_t sent)
{
    Poster *self = context;
    if (!self->stopped_at && !stop_check(NULL))
        self->stopped_at = g_get_monotonic_time();
    return self->stopped_at && g_get_monotonic_time() - self->stopped_at > GRACE_AFTER_STOP_US;
}

static long number_of(const Poster *self, CURLINFO info)
{
    long number = 0;
    self->curl->getinfo(self->handle, info, &number);
    return number;
}

static curl_off_t amount_of(const Poster *self, CURLINFO info)
{
    curl_off_t amount = 0;
    self->curl->getinfo(self->handle, info, &amount);
    return amount;
}

static bool fail_redirected(const Poster *self, long status, GError **error)
{
    const char *location = NULL;
    self->curl->getinfo(self->handle, CURLINFO_REDIRECT_URL, &location);
    g_autofree char *origin = location ? url_origin(location) : NULL;
    g_autofree char *shown = origin ? request_quote(self->request, origin, strlen(origin)) : g_strdup("another place");
    return fail(error, PIPE_ERROR_DATA,
                "%s answers %ld, and points to %s; no redirect is followed, so give the final URL as the target",
                self->request->name, status, g_str_equal(shown, self->request->name) ? "another path" : shown);
}

static bool fail_for_status(const Poster *self, const char *who, long status, Setback *setback, GError **error)
{
    const char *name = self->request->name;
    /* The reply to a refused login is the likeliest to repeat it. */
    if (status == 401 || status == 403 || status == 407)
        return fail(error, PIPE_ERROR_DENIED, "%s%s answers %ld: the login or its rights are refused",
                    status == 407 ? "the proxy for " : who, name, status);
    if (status / 100 == 3)
        return fail_redirected(self, status, error);

    setback->passing =
        status == 408 || status == 425 || status == 429 || (status >= 500 && status != 501 && status != 505);
    setback->wait_us = CLAMP(amount_of(self, CURLINFO_RETRY_AFTER), 0, LONGEST_WAIT_SECONDS) * G_USEC_PER_SEC;
    g_autofree char *reply = request_quote(self->request, self->reply->str, self->reply->len);
    return fail(error, PIPE_ERROR_DATA, "%s%s answers %ld%s%s%s", who, name, status, *reply ? ": " : "", reply,
                status == 413 ? "; lower --batch-size-bytes" : "");
}

static bool fail_for_transfer(const Poster *self, CURLcode code, Setback *setback, GError **error)
{
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return stop_check(error);
    /* libcurl may quote a proxy's address from the environment, password and all. */
    const char *text = *self->fault && !strchr(self->fault, '@') ? self->fault : self->curl->strerror(code);
    g_autofree char *cause = request_quote(self->request, text, strlen(text));
    bool untrusted = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    bool malformed = code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL;
    setback->passing = !untrusted && !malformed;
    setback->unconnected = amount_of(self, CURLINFO_SIZE_UPLOAD_T) == 0;
    return fail(error, untrusted ? PIPE_ERROR_DENIED : PIPE_ERROR_UNREACHABLE, "%s: %s", self->request->name, cause);
}

static bool post(Carrier *carrier, Bytes batch, Setback *setback, GError **error)
{
    Poster *self = (Poster *)carrier;
    g_string_truncate(self->reply, 0);
    self->fault[0] = '\0';
    self->curl->setopt(self->handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)batch.size);
    self->curl->setopt(self->handle, CURLOPT_POSTFIELDS, batch.data);
    CURLcode code = self->curl->perform(self->handle);

    long status = number_of(self, CURLINFO_RESPONSE_CODE), tunnel = number_of(self, CURLINFO_HTTP_CONNECTCODE);
    if (status >= 300)
        return fail_for_status(self, "", status, setback, error);
    if (code != CURLE_OK)
        return tunnel >= 400 ? fail_for_status(self, "the proxy for ", tunnel, setback, error)
                             : fail_for_transfer(self, code, setback, error);
    return (status / 100 == 2 && amount_of(self, CURLINFO_SIZE_UPLOAD_T) >= (curl_off_t)batch.size) ||
           fail(error, PIPE_ERROR_DATA, "%s answers %ld before it has the whole batch", self->request->name, status);
}

/* libcurl reads only PEM. */
static bool set_trust(const Poster *self, const ConnectOptions *connect, GError **error)
{
    g_autoptr(SSL_CTX) context = trust_context_new(connect->trust_store, connect->trust_store_password, error);
    if (!context)
        return false;
    STACK_OF(X509) *certificates = X509_STORE_get1_all_certs(SSL_CTX_get_cert_store(context));
    BIO *pem = BIO_new(BIO_s_mem());
    for (int i = 0; i < sk_X509_num(certificates); i++)
        PEM_write_bio_X509(pem, sk_X509_value(certificates, i));
    struct curl_blob blob = { .flags = CURL_BLOB_COPY };
    blob.len = (size_t)BIO_get_mem_data(pem, &blob.data);
    CURLcode code = self->curl->setopt(self->handle, CURLOPT_CAINFO_BLOB, &blob);
    self->curl->setopt(self->handle, CURLOPT_CAINFO, NULL);
    self->curl->setopt(self->handle, CURLOPT_CAPATH, NULL);
    BIO_free(pem);
    sk_X509_pop_free(certificates, X509_free);
    return code == CURLE_OK ||
           fail(error, PIPE_ERROR_IO, "this libcurl takes no --trust-store: %s", self->curl->strerror(code));
}

static void set_headers(Poster *self, const SinkOptions *options)
{
    Request *request = self->request;
    request_default_header(request, "Content-Type",
                           options->format == SEND_CSV    ? "text/csv; charset=utf-8"
                           : options->format == SEND_LINE ? "text/plain; charset=utf-8"
                                                          : "application/x-ndjson");
    request_default_header(request, "User-Agent", "tspipe/" TSPIPE_VERSION);
    request_default_header(request, "Expect", ""); /* which removes it, and saves a round trip */
    if (self->carrier.gzip)
        request_default_header(request, "Content-Encoding", "gzip");

    guint count = request->headers->len;
    self->headers = g_new(struct curl_slist, count);
    for (guint i = 0; i < count; i++)
        self->headers[i] =
            (struct curl_slist){ request->headers->pdata[i], i + 1 < count ? &self->headers[i + 1] : NULL };
    self->curl->setopt(self->handle, CURLOPT_HTTPHEADER, self->headers);
}

static void set_options(Poster *self, const SinkOptions *options)
{
#define SET(option, value) self->curl->setopt(self->handle, CURLOPT_##option, value)
    SET(URL, self->request->url->str);
    SET(PROXY, self->request->proxy);
    if (self->request->proxy_user) {
        SET(PROXYUSERNAME, self->request->proxy_user);
        SET(PROXYPASSWORD, self->request->proxy_password);
    }
    SET(NOSIGNAL, 1L);
    SET(TCP_KEEPALIVE, 1L);
    SET(TIMEOUT_MS, (long)options->connect.timeout_ms);
    SET(CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS);
    SET(SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    SET(ERRORBUFFER, self->fault);
    SET(WRITEFUNCTION, keep_reply);
    SET(WRITEDATA, self->reply);
    SET(XFERINFOFUNCTION, heed_stop);
    SET(XFERINFODATA, self);
    SET(NOPROGRESS, 0L);
}

static void poster_free(Carrier *carrier)
{
    Poster *self = (Poster *)carrier;
    if (self->handle)
        self->curl->cleanup(self->handle);
    g_free(self->headers);
    request_free(self->request);
    g_string_free(self->reply, true);
    g_free(self);
}

static bool prepare(Poster *self, const char *url, const SinkOptions *options, GError **error)
{
    if (!(self->request = request_new(url, &options->http, error)) || !(self->curl = libcurl_load(error)))
        return false;
    if (!(self->handle = self->curl->init()))
        return fail(error, PIPE_ERROR_IO, "libcurl cannot be set up");
    set_options(self, options);
    set_headers(self, options);
    return !options->connect.trust_store || set_trust(self, &options->connect, error);
}

Sink *http_sink_open(const char *url, const SinkOptions *options, GError **error)
{
    Poster *self = g_new(Poster, 1);
    *self = (Poster){ { post, poster_free, options->codecs.count > 0 }, .reply = g_string_new(NULL) };
    if (prepare(self, url, options, error))
        return text_sink_new(&self->carrier, g_strdup(self->request->name), g_strdup(self->request->identity), options,
                             error);
    poster_free(&self->carrier);
    return NULL;
}

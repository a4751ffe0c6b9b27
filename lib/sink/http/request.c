#include "sink/http/request.h"

#include "base/io.h"
#include "base/limits.h"
#include "cli/options.h"

#define LIMIT_HEADER_BYTES (64 * KIB)
#define BOM "\xef\xbb\xbf"
#define QUOTED_CHARACTERS 300
#define LEAST_SECRET_BYTES 4 /* hiding anything shorter would only garble the text */
#define SECRET_KEY "(^|&)(p|pwd|sig|[^=&]*(passw|secret|token|api.?key)[^=&]*)="

static GUri *parse_url(const char *url)
{
    GUri *uri = g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_HAS_PASSWORD, NULL);
    if (uri && (!g_uri_get_host(uri) || !*g_uri_get_host(uri) || strpbrk(url, " \t\r\n")))
        g_clear_pointer(&uri, g_uri_unref);
    return uri;
}

static char *origin_of(GUri *uri)
{
    return g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri), g_uri_get_port(uri), "",
                      NULL, NULL);
}

char *url_origin(const char *url)
{
    g_autoptr(GUri) uri = parse_url(url);
    return uri ? origin_of(uri) : NULL;
}

static GUri *parse_proxy(const char *proxy)
{
    g_autofree char *whole = g_strconcat(strstr(proxy, "://") ? "" : "http://", proxy, NULL);
    return parse_url(whole);
}

/* No text is repeated, since a mistyped address may hold a password. */
static const char *find_fault(const char *url, const HttpOptions *options)
{
    g_autoptr(GUri) uri = parse_url(url);
    if (!uri)
        return "the target is no URL: write http[s]://[USER@]HOST[:PORT][/PATH][?QUERY], with %20 for a blank";
    if (g_uri_get_password(uri))
        return "a password in the URL would show in the list of processes: give it with --password-file";
    if (g_uri_get_query(uri) && g_regex_match_simple(SECRET_KEY, g_uri_get_query(uri), G_REGEX_CASELESS, 0))
        return "a secret in the URL would show in the list of processes: put it into the --header-file, as a line "
               "?KEY=VALUE";
    if (g_uri_get_user(uri) && options->token_file)
        return "give one of a user in the URL and --token-file";
    if (!g_uri_get_user(uri) != !options->password)
        return "a user in the URL, as in https://USER@HOST, and --password-file go together";

    g_autoptr(GUri) proxy = options->proxy && *options->proxy ? parse_proxy(options->proxy) : NULL;
    if (options->proxy && *options->proxy &&
        !(proxy && g_regex_match_simple("^(https?|socks4a?|socks5h?)$", g_uri_get_scheme(proxy), 0, 0)))
        return "--proxy takes [http|https|socks5|socks5h://][USER@]HOST[:PORT]";
    if (proxy && g_uri_get_password(proxy))
        return "a password in --proxy would show in the list of processes: give it with --proxy-password-file";
    if (!(proxy && g_uri_get_user(proxy)) != !options->proxy_password_file)
        return "a user in --proxy and --proxy-password-file go together";
    return NULL;
}

bool request_check_usage(const char *url, const HttpOptions *options, GError **error)
{
    const char *fault = find_fault(url, options);
    return !fault || fail(error, PIPE_ERROR_USAGE, "%s", fault);
}

static void add_secret(Request *request, const char *secret)
{
    if (strlen(secret) >= LEAST_SECRET_BYTES)
        g_ptr_array_add(request->secrets, g_strdup(secret));
}

static bool has_header(const Request *request, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < request->headers->len; i++) {
        const char *header = request->headers->pdata[i];
        if (g_ascii_strncasecmp(header, name, length) == 0 && (header[length] == ':' || header[length] == ';'))
            return true;
    }
    return false;
}

void request_default_header(Request *request, const char *name, const char *value)
{
    if (!has_header(request, name))
        g_ptr_array_add(request->headers, g_strconcat(name, ": ", value, NULL));
}

static bool has_control(const char *text)
{
    for (; *text; text++)
        if (g_ascii_iscntrl(*text) && *text != '\t')
            return true;
    return false;
}

static bool add_parameter(Request *request, char *line, GError **error)
{
    char *equals = strchr(line, '=');
    if (!equals)
        return fail(error, PIPE_ERROR_USAGE, "write ?KEY=VALUE");
    *equals = '\0';
    g_autofree char *key = g_uri_escape_string(g_strstrip(line), NULL, false);
    g_autofree char *value = g_uri_escape_string(g_strstrip(equals + 1), NULL, false);
    g_string_append_printf(request->url, "%c%s=%s", strchr(request->url->str, '?') ? '&' : '?', key, value);
    add_secret(request, equals + 1);
    add_secret(request, value);
    return true;
}

static bool add_header(Request *request, char *line, GError **error)
{
    if (has_control(g_strstrip(line)))
        return fail(error, PIPE_ERROR_USAGE, "it has a control character");
    if (!*line || *line == '#')
        return true;
    if (*line == '?')
        return add_parameter(request, line + 1, error);
    if (!g_regex_match_simple("^[A-Za-z0-9!#$%&*+.^_|~-]+ *:", line, G_REGEX_RAW, 0))
        return fail(error, PIPE_ERROR_USAGE, "write Name: value");
    char *value = strchr(line, ':');
    *value++ = '\0';
    if (g_regex_match_simple("^(content-(length|encoding)|transfer-encoding|proxy-authorization)$", g_strchomp(line),
                             G_REGEX_CASELESS, 0))
        return fail(error, PIPE_ERROR_USAGE, "pipe-send sets %s itself", line);
    g_strstrip(value);
    g_ptr_array_add(request->headers, g_strconcat(line, *value ? ": " : ";", value, NULL));
    add_secret(request, value);
    if (strchr(value, ' ')) /* as after Bearer */
        add_secret(request, strrchr(value, ' ') + 1);
    return true;
}

static bool add_headers(Request *request, const HttpOptions *options, GError **error)
{
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n?|\\n", options->headers, G_REGEX_RAW, 0);
    for (size_t i = 0; lines[i]; i++)
        if (!add_header(request, lines[i], error))
            return fail_within(error, "%s: line %zu", options->header_file, i + 1);
    return true;
}

static bool read_header_file(const char *path, char **headers, GError **error)
{
    g_autofree char *text = g_malloc0(LIMIT_HEADER_BYTES + 2);
    size_t size;
    bool read = io_read_file(path, text, LIMIT_HEADER_BYTES + 1, &size, error);
    if (read && (size > LIMIT_HEADER_BYTES || !g_utf8_validate_len(text, size, NULL)))
        return fail(error, PIPE_ERROR_USAGE, "%s: a header file is at most 64 KiB of UTF-8", path);
    *headers = g_strdup(g_str_has_prefix(text, BOM) ? text + strlen(BOM) : text);
    return read;
}

bool http_options_read_files(HttpOptions *options, GError **error)
{
    return (!options->header_file || read_header_file(options->header_file, &options->headers, error)) &&
           (!options->token_file || secret_read(options->token_file, NULL, &options->token, error)) &&
           (!options->proxy_password_file ||
            secret_read(options->proxy_password_file, NULL, &options->proxy_password, error));
}

static bool authorize(Request *request, const char *scheme, const char *credentials, GError **error)
{
    if (has_header(request, "Authorization"))
        return fail(error, PIPE_ERROR_USAGE, "the --header-file has an Authorization already");
    g_ptr_array_add(request->headers, g_strconcat("Authorization: ", scheme, credentials, NULL));
    add_secret(request, strchr(credentials, ' ') ? strrchr(credentials, ' ') + 1 : credentials);
    return true;
}

/* A token with a blank in it names its own scheme. */
static bool add_token(Request *request, const HttpOptions *options, GError **error)
{
    g_autofree char *token = g_strdup(options->token);
    if (!*g_strstrip(token) || has_control(token) || !g_str_is_ascii(token))
        return fail(error, PIPE_ERROR_USAGE, "%s: the first line must be the token, in ASCII", options->token_file);
    return authorize(request, strchr(token, ' ') ? "" : "Bearer ", token, error);
}

static char *encode_login(Request *request, const char *user, const char *password)
{
    g_autofree char *login = g_strconcat(user, ":", password, NULL);
    add_secret(request, password);
    return g_base64_encode((const guchar *)login, strlen(login));
}

static char *user_of(GUri *uri)
{
    char *user = g_uri_unescape_string(g_uri_get_user(uri), NULL);
    return user ? user : g_strdup(g_uri_get_user(uri));
}

static bool add_login(Request *request, GUri *uri, const char *password, GError **error)
{
    g_autofree char *user = user_of(uri), *encoded = encode_login(request, user, password);
    return authorize(request, "Basic ", encoded, error);
}

static void add_proxy(Request *request, const HttpOptions *options)
{
    g_autoptr(GUri) uri = *options->proxy ? parse_proxy(options->proxy) : NULL;
    request->proxy = uri ? origin_of(uri) : g_strdup("");
    if (!uri || !options->proxy_password_file)
        return;
    request->proxy_user = user_of(uri);
    request->proxy_password = g_strdup(options->proxy_password);
    g_ptr_array_add(request->secrets, encode_login(request, request->proxy_user, request->proxy_password));
}

Request *request_new(const char *url, const HttpOptions *options, GError **error)
{
    if (!request_check_usage(url, options, error))
        return NULL;
    g_autoptr(GUri) uri = parse_url(url);
    g_autoptr(Request) request = g_new0(Request, 1);
    request->name = origin_of(uri);
    request->url = g_string_append(g_string_new(request->name), g_uri_get_path(uri));
    if (g_uri_get_query(uri))
        g_string_append_printf(request->url, "?%s", g_uri_get_query(uri));
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, request->url->str, -1);
    request->identity = g_strdup_printf("%s with the path and query #%.12s", request->name, digest);
    request->headers = g_ptr_array_new_with_free_func(g_free);
    request->secrets = g_ptr_array_new_with_free_func(g_free);

    bool sound = (!options->header_file || add_headers(request, options, error)) &&
                 (!options->token_file || add_token(request, options, error)) &&
                 (!options->password || add_login(request, uri, options->password, error));
    if (options->proxy)
        add_proxy(request, options);
    return sound ? g_steal_pointer(&request) : NULL;
}

void request_free(Request *request)
{
    if (!request)
        return;
    g_free(request->name);
    g_free(request->identity);
    g_string_free(request->url, true);
    g_ptr_array_unref(request->headers);
    g_ptr_array_unref(request->secrets);
    g_free(request->proxy);
    g_free(request->proxy_user);
    g_free(request->proxy_password);
    g_free(request);
}

char *request_quote(const Request *request, const char *text, size_t size)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)size);
    /* Marked first and hidden after, since one secret may lie within another. */
    g_autofree char *hidden = g_malloc0(strlen(valid) + 1);
    for (size_t i = 0; i < request->secrets->len; i++)
        for (const char *at = valid; (at = strstr(at, request->secrets->pdata[i])); at++)
            memset(hidden + (at - valid), 1, strlen(request->secrets->pdata[i]));

    GString *quoted = g_string_new(NULL);
    for (const char *next = valid; *next && quoted->len < QUOTED_CHARACTERS; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        if (!hidden[next - valid])
            g_string_append_unichar(quoted, g_unichar_isprint(character) ? character : ' ');
        else if (next == valid || !hidden[next - valid - 1])
            g_string_append(quoted, "******");
    }
    return g_strstrip(g_string_free(quoted, false));
}

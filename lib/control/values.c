#include "control/values.h"

#include "base/time_text.h"
#include "cli/tilde.h"
#include "model/path.h"
#include "model/rename.h"
#include "model/scope.h"
#include "model/selection.h"
#include "sink/sink.h"
#include "source/listen/listen.h"

#include <string.h>

static void replace(char **value, char *with)
{
    g_free(*value);
    *value = with;
}

GStrv value_split_at(const char *list, char separator, const char *quotes)
{
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    char quote = '\0';
    for (const char *start = list, *next = list;; next++) {
        if (*next && (quote ? *next == quote : strchr(quotes, *next) != NULL))
            quote = (char)(quote ? '\0' : *next);
        if (*next && (quote || *next != separator))
            continue;
        g_autofree char *item = g_strstrip(g_strndup(start, (size_t)(next - start)));
        g_strv_builder_add(items, item);
        if (!*next)
            return g_strv_builder_end(items);
        start = next + 1;
    }
}

GStrv value_split(const char *list)
{
    return value_split_at(list, ',', "`");
}

GStrv prefix_patterns(const char *prefix)
{
    if (strchr(prefix, '*'))
        return value_split(prefix);
    GStrv patterns = g_new0(char *, 3);
    bool root = g_str_equal(prefix, "root");
    if (root || g_str_has_suffix(prefix, ".")) {
        patterns[0] = g_strconcat(prefix, root ? ".**" : "**", NULL);
    } else {
        patterns[0] = g_strconcat(prefix, g_str_has_suffix(prefix, "`") ? "" : "*", NULL);
        patterns[1] = g_strconcat(patterns[0], ".**", NULL);
    }
    return patterns;
}

static bool check_patterns(const char *value, bool prefix, GError **error)
{
    g_auto(GStrv) texts = prefix ? prefix_patterns(value) : value_split(value);
    for (char **text = texts; *text; text++) {
        g_autoptr(Pattern) pattern = pattern_parse(*text, error);
        if (!pattern)
            return false;
    }
    return true;
}

static bool check_renames(const char *option, const char *value, GError **error)
{
    g_auto(GStrv) items = value_split(value);
    const char *const *texts = (const char *const *)items;
    g_autoptr(GPtrArray) renames = renames_parse(g_str_equal(option, "--rename") ? texts : NULL, error);
    return renames && renames_add_tables(renames, g_str_equal(option, "--rename-database") ? texts : NULL,
                                         g_str_equal(option, "--rename-table") ? texts : NULL, error);
}

static bool check_name_pattern(const char *option, const char *value, GError **error)
{
    const char *texts[] = { value, NULL };
    bool of_table = g_str_equal(option, "--table-name");
    g_autoptr(Selection) selection = selection_new(NULL, NULL, NULL, NULL, NULL, error);
    return selection && selection_add_tables(selection, of_table ? NULL : texts, of_table ? texts : NULL, error);
}

static bool check_scopes(const Parameter *parameter, const char *value, GError **error)
{
    Scopes scopes;
    bool exclusion = !parameter->option;
    return (exclusion && !*value) || scopes_parse(value, NULL, &scopes, error);
}

static bool read_bound(const char *text, GTimeZone *zone, int64_t now, Precision precision, bool end, int64_t *bound,
                       GError **error)
{
    TimeRange range;
    if (!time_text_parse(text, zone, now, precision, &range, error))
        return false;
    *bound = end ? range.last : range.first;
    return true;
}

static bool settle_time(char **value, const char *zone_name, bool end, GError **error)
{
    g_autoptr(GTimeZone) zone = time_zone_parse(zone_name, error);
    g_autoptr(GTimeZone) odd_zone = g_time_zone_new_offset(1);
    int64_t now = g_get_real_time(), ms, elsewhere, ns;
    if (!zone || !read_bound(*value, zone, now, PRECISION_MS, end, &ms, error) ||
        !read_bound(*value, odd_zone, now + G_TIME_SPAN_DAY, PRECISION_MS, end, &elsewhere, error) ||
        !read_bound(*value, zone, now, PRECISION_NS, end, &ns, error))
        return false;
    if (ms == elsewhere)
        return true;
    bool finer = ns != INT64_MIN && ns != INT64_MAX && ns % 1000000 != 0;
    replace(value, finer ? time_text_format(ns, PRECISION_NS) : time_text_format(ms, PRECISION_MS));
    return true;
}

static void settle_list(char **value)
{
    replace(value, g_utf8_normalize(*value, -1, G_NORMALIZE_NFKC)); /* full-width signs become plain ones */
    g_auto(GStrv) items = g_strsplit(*value, ",", 0);
    GString *list = g_string_new(NULL);
    for (char **item = items; *item; item++)
        if (*g_strstrip(*item))
            g_string_append_printf(list, "%s%s", list->len ? "," : "", *item);
    replace(value, g_string_free(list, false));
}

static bool settle_nodes(const Parameter *parameter, char **value, GError **error)
{
    settle_list(value);
    bool lone_host = parameter->rival;
    if (lone_host && strchr(*value, ':') && g_hostname_is_ip_address(*value))
        replace(value, g_strconcat("[", *value, "]", NULL));
    if (lone_host && (strchr(*value, ',') || (strchr(*value, ':') && !g_str_has_suffix(*value, "]"))))
        return fail(error, PIPE_ERROR_USAGE, "it takes one host, without a port");
    if (strpbrk(*value, "@/"))
        return fail(error, PIPE_ERROR_USAGE, "it takes HOST:PORT,...; the login has the keys user and password");
    g_autofree char *url = g_strconcat("iotdb://", *value, NULL);
    g_autoptr(Address) address = address_parse(url, error);
    return address;
}

/* The first `start` bytes are a scheme. */
static bool settle_file(char **value, size_t start, GError **error)
{
    if (!(*value)[start] || g_str_equal(*value + start, "-"))
        return fail(error, PIPE_ERROR_USAGE, "it needs a path");
    const char *path = tilde_expand(*value + start);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *absolute = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
    replace(value, g_strdup_printf("%.*s%s", (int)start, *value, absolute));
    return g_utf8_validate(*value, -1, NULL) || fail(error, PIPE_ERROR_USAGE, "the current folder's name is not UTF-8");
}

static size_t file_scheme_length(const char *url)
{
    return g_regex_match_simple("^(tsfile|file|jsonl|csv):", url, 0, 0) ? strcspn(url, ":") + 1 : 0;
}

static bool settle_source_url(char **value, GError **error)
{
    if (address_is_listener(*value)) {
        g_autoptr(Address) address = listen_address_parse(*value, error);
        return address;
    }
    if (address_is_server(*value)) {
        settle_list(value);
        g_autoptr(Address) address = address_parse(*value, error);
        return address;
    }
    bool text_file = g_str_has_prefix(*value, "jsonl:") || g_str_has_prefix(*value, "csv:");
    if (!text_file && g_regex_match_simple("^[^/]*:", *value, 0, 0))
        return fail(
            error, PIPE_ERROR_USAGE,
            "it takes iotdb://HOST:PORT, iotdbs://HOST:PORT, listen://HOST:PORT, csv:FILE, jsonl:FILE or a path");
    return settle_file(value, file_scheme_length(*value), error);
}

static bool settle_sink_url(char **value, GError **error)
{
    if (address_is_server(*value))
        settle_list(value);
    size_t scheme = file_scheme_length(*value);
    /* A URL is checked by the plan, with the keys that go with it. */
    return target_is_http(*value) ||
           (sink_check_usage(*value, &(SinkOptions){ 0 }, error) && (!scheme || settle_file(value, scheme, error)));
}

/* The spec writes a size as 16*1024*1024. */
static void multiply_out(char **value)
{
    if (!g_regex_match_simple("^[0-9]{1,10}( *\\* *[0-9]{1,10}){1,3}\\z", *value, 0, 0))
        return;
    g_auto(GStrv) factors = g_strsplit(*value, "*", 0);
    double product = 1;
    for (char **factor = factors; *factor; factor++)
        product *= g_ascii_strtod(*factor, NULL);
    replace(value, g_strdup_printf("%.0f", product));
}

static bool settle_plain(const Option *form, char **value, GError **error)
{
    if (form->type == OPTION_TEXT)
        return **value || fail(error, PIPE_ERROR_USAGE, "%s is empty", form->name);
    if (form->type == OPTION_BYTES)
        multiply_out(value);
    max_align_t unused;
    return option_store(form, "", &unused, *value, error);
}

static bool settle_special(const Parameter *parameter, char **value, const char *zone_name, GError **error)
{
    switch (parameter->kind) {
    case VALUE_FILE:
        return settle_file(value, 0, error);
    case VALUE_START:
    case VALUE_END:
        return settle_time(value, zone_name, parameter->kind == VALUE_END, error);
    case VALUE_ZONE: {
        g_autoptr(GTimeZone) zone = time_zone_parse(*value, error);
        return zone;
    }
    case VALUE_PATTERNS:
    case VALUE_PREFIX:
        return check_patterns(*value, parameter->kind == VALUE_PREFIX, error);
    case VALUE_RENAMES:
        return check_renames(parameter->option, *value, error);
    case VALUE_NAME_PATTERN:
        return check_name_pattern(parameter->option, *value, error);
    case VALUE_DATABASE: {
        g_autofree char *name = database_name_parse(*value, error);
        return name;
    }
    case VALUE_SHARD:
        return shard_parse(&(Shard){ 0 }, *value, error);
    case VALUE_SCOPES:
        settle_list(value);
        return check_scopes(parameter, *value, error);
    case VALUE_CODECS:
        settle_list(value);
        return codec_chain_parse(&(CodecChain){ 0 }, *value, error);
    case VALUE_NODES:
        return settle_nodes(parameter, value, error);
    case VALUE_SOURCE_URL:
        return settle_source_url(value, error);
    default:
        return settle_sink_url(value, error);
    }
}

bool value_settle(const Parameter *parameter, char **value, const char *zone, GError **error)
{
    if (parameter->kind == VALUE_SECRET)
        return !g_str_equal(*value, MASK) ||
               fail(error, PIPE_ERROR_USAGE, "%s is the mask that SHOW PIPES prints", parameter->form.name);
    g_strstrip(*value);
    if (parameter->kind == VALUE_PLAIN)
        return settle_plain(&parameter->form, value, error);
    return settle_special(parameter, value, zone, error) || fail_within(error, "%s", parameter->form.name);
}

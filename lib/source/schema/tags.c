#include "source/schema/tags.h"

#include <stdint.h>
#include <string.h>

#define AFTER_KEY "\":\""
#define AFTER_VALUE "\",\""
#define SEPARATOR_SIZE 3
#define MOST_QUESTIONS 2000 /* about one series */
#define USUAL_BUCKETS 16

/* Where the key that starts at `text` ends, or NULL. */
static const char *end_of_key(const char *text)
{
    const char *quote = strchr(text, '"');
    return quote && g_str_has_prefix(quote, AFTER_KEY) ? quote : NULL;
}

static const char *end_of_value(const char *text)
{
    for (const char *end = text; (end = strstr(end, AFTER_VALUE)); end++)
        if (end_of_key(end + SEPARATOR_SIZE))
            return end;
    return text + strlen(text);
}

static char *body_of(const char *shown)
{
    size_t length = strlen(shown);
    return length >= 4 && g_str_has_prefix(shown, "{\"") && g_str_has_suffix(shown, "\"}")
               ? g_strndup(shown + 2, length - 4)
               : NULL;
}

static bool repeats_last_key(const GPtrArray *pairs)
{
    for (size_t i = 0; i + 2 < pairs->len; i += 2)
        if (g_str_equal(pairs->pdata[i], pairs->pdata[pairs->len - 2]))
            return true;
    return false;
}

static void add_pair(GPtrArray *pairs, const char *key, const char *key_end, const char *value_end)
{
    g_ptr_array_add(pairs, g_strndup(key, (size_t)(key_end - key)));
    g_ptr_array_add(pairs, g_strndup(key_end + SEPARATOR_SIZE, (size_t)(value_end - key_end - SEPARATOR_SIZE)));
}

static GStrv take_pairs(GPtrArray *pairs)
{
    g_ptr_array_add(pairs, NULL);
    return (GStrv)g_ptr_array_steal(pairs, NULL);
}

GStrv tags_split(const char *shown, bool *doubtful)
{
    *doubtful = false;
    g_autofree char *body = body_of(shown);
    if (!body || !end_of_key(body))
        return NULL;

    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    for (const char *key = body, *end;; key = end + SEPARATOR_SIZE) {
        end = end_of_value(end_of_key(key) + SEPARATOR_SIZE);
        add_pair(pairs, key, end_of_key(key), end);
        const char *value = pairs->pdata[pairs->len - 1];
        /* The quote before a value can also be the first of a separator. */
        *doubtful |= strstr(value, AFTER_KEY) || strstr(value, AFTER_VALUE) || g_str_has_prefix(value, ":\"") ||
                     repeats_last_key(pairs);
        if (!*end)
            return take_pairs(pairs);
    }
}

GStrv tags_sole_reading(const char *shown)
{
    g_autofree char *body = body_of(shown);
    const char *key_end = body ? strstr(body, AFTER_KEY) : NULL;
    if (!key_end || strstr(key_end + 1, AFTER_KEY))
        return NULL;
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    add_pair(pairs, body, key_end, body + strlen(body));
    return take_pairs(pairs);
}

/* --- The server prints a Java HashMap, bucket by bucket --- */

static uint32_t java_hash(const char *key)
{
    g_autofree gunichar2 *units = g_utf8_to_utf16(key, -1, NULL, NULL, NULL);
    uint32_t hash = 0;
    for (const gunichar2 *unit = units; unit && *unit; unit++)
        hash = 31 * hash + *unit;
    return hash ^ (hash >> 16);
}

static bool ascends(GStrv pairs, size_t buckets)
{
    size_t last = 0;
    for (; *pairs; pairs += 2) {
        size_t bucket = java_hash(*pairs) % buckets;
        if (bucket < last)
            return false;
        last = bucket;
    }
    return true;
}

bool tags_are_in_printed_order(GStrv pairs)
{
    size_t count = g_strv_length(pairs) / 2;
    for (size_t buckets = 1; buckets <= MAX(USUAL_BUCKETS, 4 * count); buckets *= 2)
        if (4 * count <= 3 * buckets && ascends(pairs, buckets))
            return true;
    return false;
}

/* --- Asking --- */

typedef struct {
    TagOracle oracle;
    void *context;
    GPtrArray *pairs; /* confirmed so far */
    unsigned questions;
    bool found;
} Search;

static const char *next_value_end(const char *text)
{
    const char *end = strstr(text, AFTER_VALUE);
    return end ? end : text + strlen(text);
}

static bool is_over(const Search *search)
{
    return search->found || search->questions >= MOST_QUESTIONS;
}

/* Tries each pair that `rest` can start with. Distinct tags that make up the whole text are all that the series has. */
static bool search_from(Search *search, const char *rest, GError **error) // NOLINT(misc-no-recursion)
{
    GPtrArray *pairs = search->pairs;
    gint depth = (gint)pairs->len;
    for (const char *key_end = rest; !is_over(search) && (key_end = strstr(key_end, AFTER_KEY)); key_end++)
        for (const char *end = next_value_end(key_end + SEPARATOR_SIZE); !is_over(search);
             end = next_value_end(end + 1)) {
            add_pair(pairs, rest, key_end, end);
            search->questions++;
            bool holds = false;
            if ((!repeats_last_key(pairs) &&
                 !search->oracle(pairs->pdata[depth], pairs->pdata[depth + 1], &holds, search->context, error)) ||
                (holds && *end && !search_from(search, end + SEPARATOR_SIZE, error)))
                return false;
            search->found |= holds && !*end;
            if (!search->found)
                g_ptr_array_set_size(pairs, depth);
            if (!*end)
                break;
        }
    return true;
}

bool tags_resolve(const char *shown, TagOracle oracle, void *context, GStrv *exact, GError **error)
{
    g_autofree char *body = body_of(shown);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func(g_free);
    Search search = { oracle, context, pairs, 0, false };
    bool searched = !body || search_from(&search, body, error);
    *exact = search.found ? take_pairs(pairs) : NULL;
    return searched;
}

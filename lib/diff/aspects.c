#include "diff/aspects.h"

#include <inttypes.h>

typedef struct {
    GArray *aspects;
    GHashTable *places; /* from an aspect's what and key to its index */
    SideId side;
} Sheet;

static void clear_aspect(gpointer data)
{
    Aspect *aspect = data;
    g_free(aspect->key);
    g_free(aspect->values[SIDE_SOURCE]);
    g_free(aspect->values[SIDE_TARGET]);
}

static void put(Sheet *sheet, const char *what, const char *key, AspectNature nature, const char *value)
{
    if (!value)
        return;
    g_autofree char *name = g_strconcat(what, "\n", key, NULL);
    gpointer place = GUINT_TO_POINTER(sheet->aspects->len);
    if (!g_hash_table_lookup_extended(sheet->places, name, NULL, &place)) {
        place = GUINT_TO_POINTER(sheet->aspects->len);
        g_hash_table_insert(sheet->places, g_steal_pointer(&name), place);
        g_array_append_vals(sheet->aspects, &(Aspect){ what, g_strdup(key), nature, { NULL } }, 1);
    }
    char **slot = &g_array_index(sheet->aspects, Aspect, GPOINTER_TO_UINT(place)).values[sheet->side];
    g_free(*slot);
    *slot = g_strdup(value);
}

static void put_flag(Sheet *sheet, const char *what, AspectNature nature, bool flag)
{
    put(sheet, what, NULL, nature, flag ? "true" : "false");
}

static void put_pairs(Sheet *sheet, const char *what, GStrv pairs)
{
    for (; pairs && *pairs; pairs += 2)
        put(sheet, what, pairs[0], ASPECT_FREE, pairs[1]);
}

static void put_form(Sheet *sheet, const char *field, Form form)
{
    put(sheet, "type", field, ASPECT_CLASHING, type_name(form.type));
    put(sheet, "encoding", field, ASPECT_FIXED, encoding_name(form.encoding));
    put(sheet, "compression", field, ASPECT_FIXED, compression_name(form.compression));
}

/* The order is of the columns that both have, since the others are told of anyway. */
static void put_table(Sheet *sheet, const Change *table, const Change *other)
{
    put(sheet, "comment", NULL, ASPECT_FREE, table->comment);
    g_autoptr(GString) order = g_string_new(NULL);
    for (size_t i = 0; i < change_column_count(table); i++) {
        const TableColumn *column = change_column(table, i);
        g_autofree char *form = g_strconcat(type_name(column->type), " ", column_role_name(column->role), NULL);
        if (column->role == COLUMN_TIME)
            put(sheet, "time column", NULL, ASPECT_FIXED, column->name);
        else
            put(sheet, "column", column->name, ASPECT_CLASHING, form);
        put(sheet, "comment", column->name, ASPECT_FREE, column->comment);
        if (table_columns_find(other->columns, column->name))
            g_string_append_printf(order, "%s%s", order->len ? ", " : "", column->name);
    }
    put(sheet, "order", NULL, ASPECT_FIXED, order->str);
}

static void put_item(Sheet *sheet, const Change *item, const Change *other)
{
    ChangeKind kind = item->kind;
    if (kind == CHANGE_SERIES)
        put_form(sheet, NULL, item->form);
    if (kind == CHANGE_SERIES || kind == CHANGE_TEMPLATE)
        put_flag(sheet, "aligned", ASPECT_FIXED, item->aligned);
    for (size_t i = 0; i < change_field_count(item); i++)
        put_form(sheet, g_array_index(item->fields, Field, i).name, g_array_index(item->fields, Field, i).form);
    put(sheet, "alias", NULL, ASPECT_LASTING, item->alias);
    put_pairs(sheet, "tag", item->tags);
    put_pairs(sheet, "attribute", item->attributes);
    if (kind == CHANGE_TABLE)
        put_table(sheet, item, other);
    if (kind == CHANGE_GRANT || kind == CHANGE_TABLE_GRANT)
        put_flag(sheet, "grant option", ASPECT_LASTING, item->grant_option);
    if (change_scope(kind) == SCOPE_TTL) {
        g_autofree char *ms = g_strdup_printf("%" PRId64, item->ttl_ms);
        put(sheet, "ms", NULL, ASPECT_LASTING, item->ttl_ms == TTL_FOR_EVER ? "INF" : ms);
    }
}

GArray *aspects_compare(const Change *source, const Change *target)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *aspects = g_array_new(false, false, sizeof(Aspect));
    g_array_set_clear_func(aspects, clear_aspect);
    put_item(&(Sheet){ aspects, places, SIDE_SOURCE }, source, target);
    put_item(&(Sheet){ aspects, places, SIDE_TARGET }, target, source);
    for (guint i = aspects->len; i-- > 0;) {
        const Aspect *aspect = &g_array_index(aspects, Aspect, i);
        if (g_strcmp0(aspect->values[SIDE_SOURCE], aspect->values[SIDE_TARGET]) == 0)
            g_array_remove_index(aspects, i);
    }
    return aspects;
}

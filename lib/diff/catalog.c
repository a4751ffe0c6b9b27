#include "diff/catalog.h"

#include "base/notice.h"
#include "model/reach.h"
#include "model/rename.h"
#include "model/table_change.h"
#include "source/schema/mirror.h"

typedef struct {
    const CatalogOptions *options;
    const Selection *selection;
    Mirror *mirrors[SIDES];
    GPtrArray *listed[SIDES];
    GHashTable *expected; /* from a key to the source's item, as the target should have it */
    GHashTable *places;   /* a set of the source's devices, tables, users and roles, by name */
    GHashTable *inverse;  /* of the renames */
    char *login;          /* at the target */
    GPtrArray *reports;
} Catalogs;

static void catalogs_clear(Catalogs *catalogs)
{
    for (SideId id = 0; id < SIDES; id++) {
        mirror_free(catalogs->mirrors[id]);
        g_clear_pointer(&catalogs->listed[id], g_ptr_array_unref);
    }
    g_hash_table_unref(catalogs->expected);
    g_hash_table_unref(catalogs->places);
    g_hash_table_unref(catalogs->inverse);
    g_ptr_array_unref(catalogs->reports);
    g_free(catalogs->login);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Catalogs, catalogs_clear)

static void item_report_free(ItemReport *report)
{
    change_free(report->items[SIDE_SOURCE]);
    change_free(report->items[SIDE_TARGET]);
    g_clear_pointer(&report->aspects, g_array_unref);
    g_free(report);
}

static char *key_of(const Change *item)
{
    return item->device ? device_identity(item->device) : change_describe(item);
}

/* What an item lies in or belongs to, for Catalogs' `places`; NULL if there is no such thing. */
static char *place_of(const Change *item)
{
    if (item->user || item->role)
        return g_strconcat(item->user ? "user " : "role ", item->user ? item->user : item->role, NULL);
    if (item->kind == CHANGE_SERIES)
        return path_parent(item->path);
    return item->table ? table_describe(item->database, item->table) : NULL;
}

/* --- What the target should have --- */

/* Of two rules that come to one path, the one that was narrowed less wins. */
static void expect(Catalogs *catalogs, Change *part)
{
    char *key = key_of(part);
    Change *other = g_hash_table_lookup(catalogs->expected, key);
    if (other && other->inherited <= part->inherited) {
        other->grant_option |= part->grant_option;
        g_free(key);
        change_free(part);
    } else {
        g_hash_table_insert(catalogs->expected, key, part);
    }
}

static void expect_all(Catalogs *catalogs)
{
    const GPtrArray *items = catalogs->listed[SIDE_SOURCE];
    for (size_t i = 0; i < items->len; i++) {
        const Change *item = items->pdata[i];
        char *place = place_of(item);
        if (place)
            g_hash_table_add(catalogs->places, place);
        g_autoptr(GPtrArray) parts = g_ptr_array_new();
        if (!item->implied && !reach_rename(catalogs->options->renames, item, parts)) {
            g_autofree char *name = change_describe(item);
            notice(NOTICE_WARNING, "the %s is %s: " REACH_TOO_WIDE, name,
                   parts->len ? "compared only in part" : "not compared");
        }
        for (size_t p = 0; p < parts->len; p++)
            expect(catalogs, parts->pdata[p]);
    }
}

/* --- What else of the target counts --- */

static bool is_of_source(const Catalogs *catalogs, const Change *item)
{
    g_autofree char *place = place_of(item);
    return place && g_hash_table_contains(catalogs->places, place);
}

/* The login is the pipe's own affair, with its roles. */
static bool is_of_login(const Catalogs *catalogs, const Change *item)
{
    const GPtrArray *items = catalogs->listed[SIDE_TARGET];
    for (size_t i = 0; item->role && !item->user && i < items->len; i++) {
        const Change *other = items->pdata[i];
        if (other->kind == CHANGE_MEMBER && g_strcmp0(other->user, catalogs->login) == 0 &&
            g_str_equal(other->role, item->role))
            return true;
    }
    return g_strcmp0(item->user, catalogs->login) == 0;
}

/* Each item that the renames would turn into this one. */
static GPtrArray *list_origins(const GPtrArray *renames, GHashTable *inverse, const Change *item)
{
    GPtrArray *origins = change_list_new();
    if (item->path) {
        g_autofree char *stem = rule_stem(item->path);
        g_autoptr(GPtrArray) stems = renames_origins(renames, inverse, stem);
        for (size_t i = 0; i < stems->len; i++) {
            Change *origin = change_copy(item);
            g_free(origin->path);
            origin->path = g_strconcat(stems->pdata[i], item->path + strlen(stem), NULL);
            origin->renamed = !g_str_equal(origin->path, item->path);
            g_ptr_array_add(origins, origin);
        }
        return origins;
    }
    g_autoptr(GPtrArray) databases = renames_database_origins(renames, item->database);
    g_autoptr(GPtrArray) tables = item->table ? renames_table_origins(renames, item->table) : NULL;
    for (size_t d = 0; d < databases->len; d++)
        for (size_t t = 0; databases->pdata[d] && t < (tables ? tables->len : 1); t++) {
            Change *origin = table_change_new(item->kind, databases->pdata[d], tables ? tables->pdata[t] : NULL);
            origin->renamed =
                !g_str_equal(origin->database, item->database) || g_strcmp0(origin->table, item->table) != 0;
            g_ptr_array_add(origins, origin);
        }
    return origins;
}

static bool is_selected_whole(const Selection *selection, const Change *item)
{
    g_autoptr(GPtrArray) parts = change_list_new();
    return reach_select(selection, item, parts) && parts->len == 1 &&
           g_strcmp0(((const Change *)parts->pdata[0])->path, item->path) == 0;
}

/* What the item of the target would be at the source, or NULL if it is not this pipe's concern. A target that takes
 * selected or renamed items has others of its own. */
static Change *find_origin(const Catalogs *catalogs, const Change *item)
{
    const GPtrArray *renames = catalogs->options->renames;
    bool mirrors_all = renames->len == 0 && selection_covers(catalogs->selection, "root");
    bool of_principal = change_scope(item->kind) == SCOPE_AUTH;
    if (of_principal && (is_of_login(catalogs, item) || (!mirrors_all && !is_of_source(catalogs, item))))
        return NULL;
    if (!item->path && !item->database)
        return mirrors_all ? change_copy(item) : NULL;

    bool counts_unmoved = renames->len == 0 || selection_has_patterns(catalogs->selection) ||
                          (!of_principal && is_of_source(catalogs, item));
    g_autoptr(GPtrArray) origins = list_origins(renames, catalogs->inverse, item);
    for (guint i = origins->len; i-- > 0;) {
        const Change *origin = origins->pdata[i];
        if ((origin->renamed || counts_unmoved) && is_selected_whole(catalogs->selection, origin))
            return g_ptr_array_steal_index(origins, i);
    }
    return NULL;
}

/* --- Comparing --- */

/* Takes both over; either may be NULL. Without schema, a device counts only for its attribute values. */
static void report(Catalogs *catalogs, Change *source, Change *target, bool hidden)
{
    const Device *device = (source ? source : target)->device;
    if (device && !(catalogs->options->scopes & SCOPE_TIMESERIES)) {
        bool renamed = (source ? source : target)->renamed;
        source = source ? source : device_change_new(device, NULL);
        target = target ? target : device_change_new(device, NULL);
        source->renamed = renamed;
    }
    ItemReport *found = g_new(ItemReport, 1);
    *found = (ItemReport){ !target   ? FINDING_MISSING
                           : !source ? FINDING_EXTRA
                                     : FINDING_DIFFERENT,
                           { source, target },
                           source && target ? aspects_compare(source, target) : NULL,
                           hidden };
    if (found->aspects && found->aspects->len == 0)
        item_report_free(found);
    else
        g_ptr_array_add(catalogs->reports, found);
}

static void compare_item(Catalogs *catalogs, const Change *item)
{
    g_autofree char *key = key_of(item), *held_key = NULL;
    Change *expected = NULL;
    if (g_hash_table_steal_extended(catalogs->expected, key, (gpointer *)&held_key, (gpointer *)&expected)) {
        Change *held = change_copy(item);
        held->renamed = expected->renamed;
        report(catalogs, expected, held, false);
        return;
    }
    g_autoptr(Change) origin = find_origin(catalogs, item);
    if (!origin)
        return;
    Change *extra = change_copy(item);
    extra->renamed = origin->renamed;
    report(catalogs, NULL, extra, !mirror_would_list(catalogs->mirrors[SIDE_SOURCE], origin));
}

/* A database that is renamed into one of the target's needs none of its own. */
static bool is_housed(const Catalogs *catalogs, const Change *item)
{
    const GPtrArray *items = catalogs->listed[SIDE_TARGET];
    for (size_t i = 0; item->kind == CHANGE_DATABASE && item->renamed && i < items->len; i++) {
        const Change *other = items->pdata[i];
        if (other->kind == CHANGE_DATABASE && path_is_within(item->path, other->path))
            return true;
    }
    return false;
}

static void report_missing(G_GNUC_UNUSED void *key, void *item, void *catalogs)
{
    if (!is_housed(catalogs, item))
        report(catalogs, change_copy(item), NULL, false);
}

static int compare_reports(gconstpointer a, gconstpointer b)
{
    return change_compare(item_report_subject(*(ItemReport *const *)a), item_report_subject(*(ItemReport *const *)b));
}

static bool list_side(Catalogs *catalogs, SideId id, GError **error)
{
    const CatalogOptions *options = catalogs->options;
    const char *name = id == SIDE_SOURCE ? "source" : "target";
    catalogs->mirrors[id] =
        mirror_open(&(MirrorOptions){ options->addresses[id], options->sides[id], .scopes = options->scopes }, error);
    catalogs->listed[id] = catalogs->mirrors[id] ? mirror_list(catalogs->mirrors[id], name, error) : NULL;
    return catalogs->listed[id] || fail_within(error, "%s", name);
}

GPtrArray *catalog_compare(const CatalogOptions *options, bool *matched, GError **error)
{
    g_auto(Catalogs) catalogs = {
        options,
        options->sides[SIDE_SOURCE]->selection,
        .expected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)change_free),
        .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .inverse = renames_invert(options->renames),
        .reports = g_ptr_array_new_with_free_func((GDestroyNotify)item_report_free),
    };
    for (SideId id = 0; id < SIDES; id++)
        if (!mirror_is_needed(options->addresses[id], catalogs.selection, options->scopes))
            return g_ptr_array_ref(catalogs.reports);
    /* The target first: what a running pipe brings it meanwhile must not look extra. */
    if (!list_side(&catalogs, SIDE_TARGET, error) || !list_side(&catalogs, SIDE_SOURCE, error))
        return NULL;

    const GPtrArray *held = catalogs.listed[SIDE_TARGET];
    *matched = mirror_has_matched(catalogs.mirrors[SIDE_SOURCE]);
    g_autoptr(Address) target = address_parse(options->addresses[SIDE_TARGET], NULL);
    catalogs.login = g_strdup(target->user);
    expect_all(&catalogs);
    for (size_t i = 0; i < held->len; i++)
        if (!((const Change *)held->pdata[i])->implied)
            compare_item(&catalogs, held->pdata[i]);
    g_hash_table_foreach(catalogs.expected, report_missing, &catalogs);
    g_ptr_array_sort(catalogs.reports, compare_reports);
    return g_ptr_array_ref(catalogs.reports);
}

/* The changes that mend an item. They are forced: the user has asked for the source's word to count. */
#include "diff/catalog.h"
#include "model/table_change.h"

static Change *add_change(GPtrArray *changes, Change *change, bool drop)
{
    change->drop = drop;
    change->forced = true;
    change->inherited = 0;
    g_ptr_array_add(changes, change);
    return change;
}

/* Takes away what only the target's item has. */
static bool remove_aspect(const Change *item, const Aspect *aspect, GStrvBuilder *removed, GPtrArray *changes)
{
    if (aspect->nature == ASPECT_FREE) {
        g_strv_builder_add(removed, aspect->key ? aspect->key : "");
        return true;
    }
    const TableColumn *column = aspect->key ? table_columns_find(item->columns, aspect->key) : NULL;
    if (!column || column->role == COLUMN_TAG)
        return false;
    Change *drop = add_change(changes, table_change_new(CHANGE_COLUMN, item->database, item->table), true);
    drop->name = g_strdup(column->name);
    drop->renamed = item->renamed;
    return true;
}

static bool mend_aspects(const ItemReport *report, bool deletes, GPtrArray *changes)
{
    const Change *held = report->items[SIDE_TARGET];
    g_autoptr(GStrvBuilder) removed = g_strv_builder_new();
    bool whole = true, worth_sending = false, clashes = false;
    for (size_t i = 0; i < report->aspects->len; i++) {
        const Aspect *aspect = &g_array_index(report->aspects, Aspect, i);
        bool both = aspect->values[SIDE_SOURCE] && aspect->values[SIDE_TARGET];
        bool mended = aspect->values[SIDE_SOURCE] ? !both || aspect->nature < ASPECT_FIXED
                                                  : deletes && remove_aspect(held, aspect, removed, changes);
        whole &= mended;
        worth_sending |= mended;
        clashes |= both && aspect->nature == ASPECT_CLASHING;
    }
    if (clashes || !worth_sending)
        return false;

    Change *change = add_change(changes, change_copy(report->items[SIDE_SOURCE]), false);
    change->form = held->form;
    change->aligned = held->aligned;
    change->removed = g_strv_builder_end(removed);
    if (!change->removed[0])
        g_clear_pointer(&change->removed, g_strfreev);
    return whole;
}

bool item_report_mend(const ItemReport *report, bool deletes, GPtrArray *changes)
{
    deletes &= !report->hidden;
    if (report->kind == FINDING_DIFFERENT)
        return mend_aspects(report, deletes, changes);
    if (report->kind == FINDING_EXTRA && !deletes)
        return false;
    add_change(changes, change_copy(item_report_subject(report)), report->kind == FINDING_EXTRA);
    return true;
}

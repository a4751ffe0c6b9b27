/* What a stream holds, from its statistics alone. */
#include "base/time_text.h"
#include "text/dump.h"

#include <inttypes.h>
#include <xxhash.h>

typedef struct {
    Dump dump;
    GHashTable *devices, *series; /* sets of the names' hashes, which take far less room than the names */
    uint64_t frames, deletes, changes, size;
    Precision precision; /* of the stream that is being read */
    TimeRange times;     /* likewise */
} Summary;

static void add_hash(GHashTable *set, uint64_t hash)
{
    g_hash_table_add(set, (gpointer)(uintptr_t)hash);
}

static void take_header(Summary *summary, const Header *header)
{
    GString *text = summary->dump.text;
    g_string_append_printf(text, "source: %s\nprecision: %s\n", header->source ? header->source : "unknown",
                           precision_name(header->precision));
    for (size_t i = 0; i < header->steps->len; i++)
        g_string_append_printf(text, "step: %s\n", (char *)header->steps->pdata[i]);
    summary->precision = header->precision;
    summary->times = TIME_RANGE_EMPTY;
}

static void take_points(Summary *summary, const Points *points)
{
    uint64_t device = XXH3_64bits(points->device->key, strlen(points->device->key));
    for (size_t i = 0; i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        if (column_count(column) == 0)
            continue;
        add_hash(summary->devices, device);
        add_hash(summary->series, XXH3_64bits_withSeed(column->name, strlen(column->name), device));
        summary->times = range_join(summary->times, column_range(column));
    }
}

static void append_time(Summary *summary, const char *label, int64_t time)
{
    g_string_append_printf(summary->dump.text, "%s: %" PRId64, label, time);
    g_autofree char *date = time_text_format(time, summary->precision);
    if (!time_text_is_integer(date))
        g_string_append_printf(summary->dump.text, " (%s)", date);
    g_string_append_c(summary->dump.text, '\n');
}

static bool take(Dump *self, const Frame *frame, G_GNUC_UNUSED GError **error)
{
    Summary *summary = (Summary *)self;
    summary->frames++;
    summary->size += g_bytes_get_size(frame->payload);
    summary->deletes += frame->deletion != NULL;
    summary->changes += frame->change != NULL;
    if (frame->header)
        take_header(summary, frame->header);
    if (frame->points)
        take_points(summary, frame->points);
    if (frame->kind == FRAME_END && !range_is_empty(summary->times)) {
        append_time(summary, "first", summary->times.first);
        append_time(summary, "last", summary->times.last);
    }
    return true;
}

static bool finish(Dump *self, G_GNUC_UNUSED GError **error)
{
    const Summary *summary = (Summary *)self;
    g_string_append_printf(self->text,
                           "devices: %u\nseries: %u\npoints: %" PRIu64 "\ndeletes: %" PRIu64 "\nframes: %" PRIu64
                           "\nbytes: %" PRIu64 "\n",
                           g_hash_table_size(summary->devices), g_hash_table_size(summary->series), self->points,
                           summary->deletes, summary->frames, summary->size);
    if (summary->changes > 0)
        g_string_append_printf(self->text, "schema and auth changes: %" PRIu64 "\n", summary->changes);
    return true;
}

static void free_summary(Dump *self)
{
    Summary *summary = (Summary *)self;
    g_hash_table_unref(summary->devices);
    g_hash_table_unref(summary->series);
    g_free(summary);
}

Dump *dump_summary_new(void)
{
    Summary *summary = g_new(Summary, 1);
    *summary = (Summary){
        .dump = { .take = take, .finish = finish, .free = free_summary },
        .devices = g_hash_table_new(NULL, NULL),
        .series = g_hash_table_new(NULL, NULL),
    };
    return &summary->dump;
}

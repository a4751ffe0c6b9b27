/* One point a line: series,time,type,value. */
#include "text/dump.h"
#include "text/time_form.h"
#include "text/value.h"

typedef struct {
    Dump dump;
    TimeForm times;
    bool titled;
} PointsDump;

static bool write_rows(Rows *rows, void *context, GError **error)
{
    Dump *dump = context;
    for (size_t i = 0; i < rows->columns->len; i++) {
        const Vector *values = &rows_column(rows, i)->values;
        g_autofree char *series = device_series_name(rows->device, rows_column(rows, i)->name);
        g_autoptr(GString) start = g_string_new(NULL);
        text_append_csv_field(start, bytes_of_string(series));
        g_string_append_c(start, ',');
        g_autofree char *type = g_strconcat(",", type_name(values->type), ",", NULL);

        for (size_t row = 0; row < values->count; row++) {
            if (!values->present[row])
                continue;
            g_string_append_len(dump->text, start->str, (gssize)start->len);
            if (!time_form_append(&((PointsDump *)dump)->times, rows_times(rows)[row], dump->text, error)) {
                g_string_truncate(dump->text, dump->text->len - start->len);
                return fail_within(error, "%s", series);
            }
            g_string_append(dump->text, type);
            if (values->type == TYPE_TEXT || values->type == TYPE_STRING)
                text_append_csv_field(dump->text, vector_text(values, row));
            else
                text_append_value(dump->text, values, row);
            g_string_append_c(dump->text, '\n');
            if (!dump_drain(dump, error))
                return false;
        }
    }
    return true;
}

static bool take(Dump *self, const Frame *frame, GError **error)
{
    PointsDump *dump = (PointsDump *)self;
    if (!dump->titled)
        g_string_append(self->text, "series,time,type,value\n");
    dump->titled = true;

    if (frame->header)
        dump->times.precision = frame->header->precision;
    return dump_refuse_change(frame, "points", error) &&
           (!frame->points || points_decode(frame->points, write_rows, self, error));
}

static void free_dump(Dump *self)
{
    time_form_clear(&((PointsDump *)self)->times);
    g_free(self);
}

Dump *dump_points_new(const DumpOptions *options, GError **error)
{
    PointsDump *dump = g_new0(PointsDump, 1);
    dump->dump.take = take;
    dump->dump.free = free_dump;
    const char *format = options->time_format ? options->time_format : options->zone ? "iso" : "integer";
    if (time_form_init(&dump->times, format, options->zone, error))
        return &dump->dump;
    free_dump(&dump->dump);
    return NULL;
}

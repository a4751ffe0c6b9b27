#include "text/csv/spot.h"

#include <inttypes.h>

void spot_keep(Spot *kept, const Spot *spot)
{
    if (kept->line > 0)
        return;
    *kept = *spot;
    kept->text = bytes_of_string(csv_excerpt(spot->text));
}

void spot_clear(Spot *kept)
{
    g_free((void *)kept->text.data);
    *kept = (Spot){ 0 };
}

void spot_set_error(const Spot *spot, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = csv_excerpt(spot->text);
    bool named = spot->heading && *spot->heading;
    g_autofree char *heading = csv_excerpt(bytes_of_string(named ? spot->heading : ""));
    g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "%s: line %" PRIu64 ", column %zu%s%s%s: '%s' %s", spot->file,
                spot->line, spot->column + 1, named ? " (" : "", heading, named ? ")" : "", text, words);
}

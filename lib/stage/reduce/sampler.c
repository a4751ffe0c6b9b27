/* Samplers keep some of the points as they are. */
#include "stage/reduce/track.h"

#include <math.h>

void sample_set(Sample *sample, const int64_t *times, const Vector *values, size_t row)
{
    sample->time = times[row];
    sample->cell = values->cells[row];
    if (!values->heap)
        return;
    Bytes text = vector_text(values, row);
    g_bytes_unref(sample->text);
    sample->text = g_bytes_new(text.data, text.size);
}

void sample_append(const Sample *sample, Vector *values)
{
    Cell cell = values->heap ? vector_store_text(values, bytes_of(sample->text)) : sample->cell;
    *vector_grow(values, 1) = cell;
}

static void write_first(Track *track)
{
    if (!track->output) {
        track->output = rows_new(track->device, track->aligned);
        rows_add_column(track->output, track->name, track->type);
    }
    g_array_append_val(track->output->times, track->first.time);
    sample_append(&track->first, &rows_column(track->output, 0)->values);
    track->owing = false;
    track->least_slope = -INFINITY;
    track->most_slope = INFINITY;
}

static void keep(Track *track, const int64_t *times, const Vector *values, size_t row)
{
    sample_set(&track->first, times, values, row);
    write_first(track);
}

/* Only numbers are ever owed, so there is no text to move. */
void sampler_settle(Track *track)
{
    if (!track->owing)
        return;
    track->first.time = track->last.time;
    track->first.cell = track->last.cell;
    write_first(track);
}

static uint64_t gap_to(const Track *track, int64_t time)
{
    return (uint64_t)time - (uint64_t)track->first.time;
}

static bool has_changed(const Recipe *recipe, const Track *track, const Vector *values, size_t row)
{
    if (values->heap)
        return bytes_compare(vector_text(values, row), bytes_of(track->first.text)) != 0;
    if (!type_is_number(track->type))
        return values->cells[row] != track->first.cell;
    long double before = cell_exact(track->type, track->first.cell), now = cell_exact(track->type, values->cells[row]);
    return !isnan(before) != !isnan(now) || fabsl(now - before) > recipe->deviation;
}

static bool has_slope(const Track *track, Cell cell)
{
    return type_is_number(track->type) && isfinite(cell_number(track->type, cell)) &&
           isfinite(cell_number(track->type, track->first.cell));
}

static long double slope_to(const Track *track, int64_t time, Cell cell, double offset)
{
    long double rise = cell_exact(track->type, cell) - cell_exact(track->type, track->first.cell);
    return (rise + offset) / (long double)gap_to(track, time);
}

/* The doors hold the slopes of the lines from the kept point that pass every point since within the deviation. */
static bool is_between_doors(const Track *track, int64_t time, Cell cell)
{
    long double slope = slope_to(track, time, cell, 0);
    return track->least_slope <= slope && slope <= track->most_slope;
}

static void swing_doors(const Recipe *recipe, Track *track, int64_t time, Cell cell)
{
    long double least = slope_to(track, time, cell, -recipe->deviation);
    long double most = slope_to(track, time, cell, recipe->deviation);
    track->least_slope = MAX(track->least_slope, least);
    track->most_slope = MIN(track->most_slope, most);
    track->last.time = time;
    track->last.cell = cell;
    track->owing = true;
}

void sampler_take(const Recipe *recipe, Track *track, bool fresh, const int64_t *times, const Vector *values,
                  size_t start, size_t end)
{
    if (fresh)
        keep(track, times, values, start++);
    for (size_t row = start; recipe->method != METHOD_FIRST && row < end; row++) {
        if (!values->present[row])
            continue;
        Cell cell = values->cells[row];
        bool sloped = recipe->method == METHOD_SWINGING_DOOR && has_slope(track, cell);
        if (track->owing && !(sloped && is_between_doors(track, times[row], cell)))
            sampler_settle(track);

        uint64_t gap = gap_to(track, times[row]);
        if (gap <= recipe->least_gap)
            continue;
        if (gap >= recipe->most_gap || (!sloped && has_changed(recipe, track, values, row)))
            keep(track, times, values, row);
        else if (sloped)
            swing_doors(recipe, track, times[row], cell);
    }
}

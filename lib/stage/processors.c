#include "stage/processors.h"

#include "stage/chain.h"
#include "stage/filter.h"
#include "stage/retype.h"
#include "stage/shift.h"
#include "stage/substitute.h"
#include "stage/where/where.h"

#include <float.h>

#define AT(member) offsetof(ProcessorArguments, member)

const Option substitute_options[] = {
    { "rename-regex", OPTION_LIST, AT(path_rules), "REGEX=NEW",
      .help = "Replace the first match in each series' path; \\1 or $1 is a group. Repeats; the first that matches "
              "applies." },
    { "rename-table-regex", OPTION_LIST, AT(table_rules), "REGEX=NEW", .help = "The same in each table's name." },
    { 0 },
};

const Option value_options[] = {
    { "where", OPTION_LIST, AT(conditions), "CONDITION",
      .help = "Drop the points whose own values do not meet it: 'value > 0' judges all numbers, and 'temp between -40 "
              "and 150' one measurement. Repeats." },
    { "cast", OPTION_LIST, AT(casts), "SERIES=TYPE",
      .help = "Give this type to the series that match a pattern, or a measurement's name. A value that would change "
              "is an error. Repeats; the first that matches applies." },
    { "round", OPTION_FLAG, AT(rounds), .help = "Let --cast round a number to the nearest that its type holds." },
    { "shift", OPTION_TEXT, AT(shift), "LENGTH", .help = "Move every point in time, such as by 8h or -1d12h." },
    { 0 },
};

const Option reduce_options[] = {
    { "sample", OPTION_CHOICE, AT(reduce.sample), "first|change|swinging-door",
      .help = "Keep of each series the first point of each interval; the points that differ from the last one kept; or "
              "the corners of a line that stays near all its points." },
    { "aggregate", OPTION_TEXT, AT(reduce.aggregates), "LIST",
      .help = "Write for each interval any of min, max, avg, sum, count, first and last, parted by commas: as "
              "root.db.d.v.avg, or as a table's column v_avg." },
    { "aggregate-names", OPTION_TEXT, AT(reduce.names), "LIST", .help = "Other names for those, in their order." },
    { "interval", OPTION_TEXT, AT(reduce.intervals.length), "LENGTH",
      .help = "The length of the intervals, such as 10s or 1h. With --checkpoint or --follow, give it to pipe-extract "
              "too." },
    { "interval-origin", OPTION_TEXT, AT(reduce.intervals.origin), "TIME",
      .help = "A time at which an interval starts, such as a local midnight. Default: 1970-01-01T00:00Z." },
    { "deviation", OPTION_NUMBER, AT(reduce.deviation), "N", .most = DBL_MAX,
      .help = "How far a dropped number may be from the last point kept, or from the line. Default: 0." },
    { "min-gap", OPTION_TEXT, AT(reduce.least_gap), "LENGTH",
      .help = "Drop any point that is at most this long after the last one kept." },
    { "max-gap", OPTION_TEXT, AT(reduce.most_gap), "LENGTH",
      .help = "Keep any point that is at least this long after the last one kept." },
    { "refresh-seconds", OPTION_NUMBER, AT(reduce.open_seconds), "N", .most = 86400,
      .help = "When following, write the aggregates of an interval that is still open this often. Default: 30." },
    { "late", OPTION_CHOICE, AT(reduce.skip_late), "fail|skip",
      .help = "What to do with a point that comes out of time order, or a delete, unless pipe-extract has --interval. "
              "Default: fail." },
    { 0 },
};

/* Owns what the two halves of a split filter borrow. */
typedef struct {
    Stage stage;
    Stage *chain;
    Selection *everything;
    GPtrArray *no_renames;
} Processors;

static bool pass(Stage *self, Frame *frame, StreamWriter *out, GError **error)
{
    Stage *chain = ((Processors *)self)->chain;
    return chain->pass(chain, frame, out, error);
}

static bool end(Stage *self, StreamWriter *out, GError **error)
{
    Stage *chain = ((Processors *)self)->chain;
    return chain->end(chain, out, error);
}

static void processors_free(Stage *stage)
{
    Processors *self = (Processors *)stage;
    stage_free(self->chain);
    selection_free(self->everything);
    g_ptr_array_unref(self->no_renames);
    g_free(self);
}

/* False if `stage` is NULL. */
static bool add(Processors *self, Stage *stage)
{
    if (stage)
        chain_add(self->chain, stage);
    return stage;
}

/* Conditions and casts go by the input's names, so they come between selecting and renaming. */
static bool add_filters(Processors *self, const ProcessorArguments *arguments, const Selection *selection,
                        const GPtrArray *renames, GError **error)
{
    if (arguments->rounds && !arguments->casts)
        return fail(error, PIPE_ERROR_USAGE, "--round goes with --cast");
    if (!arguments->conditions && !arguments->casts)
        return add(self, filter_stage(filter_new(selection, renames)));

    add(self, filter_stage(filter_new(selection, self->no_renames)));
    for (const char **text = arguments->conditions; text && *text; text++)
        if (!add(self, where_new(*text, error)))
            return false;
    return (!arguments->casts || add(self, retype_new(arguments->casts, arguments->rounds, error))) &&
           (renames->len == 0 || add(self, filter_stage(filter_new(self->everything, renames))));
}

static bool add_reducer(Processors *self, const ReduceOptions *options, const char *zone, GError **error)
{
    if (options->sample >= 0 || options->aggregates)
        return add(self, reducer_new(options, zone, error));
    const Option *stray = options_first_given(reduce_options, NULL);
    return !stray || fail(error, PIPE_ERROR_USAGE, "--%s goes with --sample or --aggregate", stray->name);
}

Stage *processors_new(const ProcessorArguments *arguments, const Selection *selection, const GPtrArray *renames,
                      GError **error)
{
    Processors *self = g_new(Processors, 1);
    *self = (Processors){ { pass, end, processors_free },
                          chain_new(),
                          selection_new(NULL, NULL, NULL, NULL, NULL, NULL),
                          g_ptr_array_new() };
    g_autoptr(Stage) stage = &self->stage;
    bool substitutes = arguments->path_rules || arguments->table_rules;
    bool sound = add_filters(self, arguments, selection, renames, error) &&
                 (!substitutes || add(self, substitute_new(arguments->path_rules, arguments->table_rules, error))) &&
                 add_reducer(self, &arguments->reduce, selection->zone, error) &&
                 (!arguments->shift || add(self, shift_new(arguments->shift, error)));
    return sound ? g_steal_pointer(&stage) : NULL;
}

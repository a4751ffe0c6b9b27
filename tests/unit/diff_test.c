/* The comparison against a naive model, over sources in memory. */
#include "diff/diff.h"
#include "random_data.h"
#include "stream/reader.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define SERIES 4
#define SLOTS 240 /* half milliseconds; a side in ms has only the even ones */
#define FIRST_SLOT (-100)
#define SLOT_US 500

/* A point holds a meaning, which several types may be able to express. */
enum {
    NONE,
    ZERO,
    FIVE,
    HUGE_ODD,
    HUGE_EVEN,
    HALF,
    MINUS_ZERO,
    NOT_A_NUMBER,
    WORD,
    OTHER_WORD,
    YES,
    NO,
    MEANINGS
};

static const DataType types[] = {
    TYPE_INT32, TYPE_INT64, TYPE_FLOAT, TYPE_DOUBLE, TYPE_TEXT, TYPE_STRING, TYPE_BOOLEAN
};

static bool can_express(DataType type, int meaning)
{
    if (meaning >= WORD)
        return meaning >= YES ? type == TYPE_BOOLEAN : type_is_text(type);
    if (meaning >= HALF)
        return type_is_floating(type);
    if (meaning == HUGE_ODD)
        return type == TYPE_INT64;
    return type_is_number(type) && (meaning != HUGE_EVEN || type != TYPE_INT32);
}

static Cell express(Vector *vector, int meaning)
{
    static const double numbers[] = { 0, 0, 5, 0x1p53, 0x1p53, 0.5, -0.0, NAN };
    if (meaning >= YES)
        return meaning == YES;
    if (meaning >= WORD)
        return vector_store_text(vector, bytes_of_string(meaning == WORD ? "open" : "opeN"));
    if (!type_is_floating(vector->type))
        return (Cell)numbers[meaning] + (meaning == HUGE_ODD);
    Cell payload = meaning == NOT_A_NUMBER ? random_below(2) : 0;
    return payload |
           (vector->type == TYPE_FLOAT ? cell_from_float((float)numbers[meaning]) : cell_from_double(numbers[meaning]));
}

static int random_meaning(DataType type)
{
    for (;;) {
        int meaning = 1 + (int)random_below(MEANINGS - 1);
        if (can_express(type, meaning))
            return meaning;
    }
}

typedef struct {
    Source source;
    const char *device;
    DataType types[SERIES];
    int meanings[SERIES][SLOTS];
    Rows *rows[SERIES];
    size_t batch; /* rows in one delivery */
    bool exact;   /* its summaries */
    int64_t first_alive;
    size_t reads;
    size_t failing_read; /* from 1; 0 for none */
    bool loses_file;     /* in that read, in place of a failure */
} Memory;

static const char *const names[SERIES] = { "s0", "s1", "s2", "s3" };

static int64_t time_of(Precision precision, int slot)
{
    return (int64_t)(slot + FIRST_SLOT) * SLOT_US * precision_per_ms(precision) / 1000;
}

static bool memory_look(Source *source, G_GNUC_UNUSED GError **error)
{
    source->matched = true;
    return true;
}

static TimeRange clip(const Memory *memory, size_t series, TimeRange range, size_t *start, size_t *end)
{
    const int64_t *times = rows_times(memory->rows[series]);
    *end = times_first_after(times, rows_count(memory->rows[series]), range.last);
    *start = times_first_from(times, *end, MAX(range.first, memory->first_alive));
    return *start < *end ? (TimeRange){ times[*start], times[*end - 1] } : TIME_RANGE_EMPTY;
}

static bool memory_next_period(Source *source, TimeRange range, TimeRange *period, G_GNUC_UNUSED GError **error)
{
    TimeRange times = TIME_RANGE_EMPTY;
    for (size_t i = 0, start, end; i < SERIES; i++)
        times = range_join(times, clip((Memory *)source, i, range, &start, &end));
    *period = range_is_empty(times) ? times : partition_of(source->partitioning, times.first);
    return true;
}

static GPtrArray *memory_survey(Source *source, TimeRange range, G_GNUC_UNUSED GError **error)
{
    const Memory *memory = (Memory *)source;
    GPtrArray *devices = device_list_new();
    DeviceSeries *entry = device_series_new(memory->rows[0]->device, false);
    g_ptr_array_add(devices, entry);
    for (size_t i = 0, start, end; i < SERIES; i++) {
        TimeRange times = clip(memory, i, range, &start, &end);
        Summary summary = { memory->exact ? times : range, end - start + !memory->exact, .exact = memory->exact };
        if (start < end || !memory->exact)
            device_series_add(entry, names[i], memory->types[i], range)->summary = summary;
    }
    return devices;
}

static bool memory_read(Source *source, const GPtrArray *devices, Receiver *receiver, GError **error)
{
    Memory *memory = (Memory *)source;
    if (++memory->reads == memory->failing_read) {
        if (memory->loses_file)
            g_ptr_array_add(source->bad_files, g_error_new(PIPE_ERROR, PIPE_ERROR_DATA, "a file is damaged"));
        return memory->loses_file || fail(error, PIPE_ERROR_UNREACHABLE, "the link is cut");
    }
    const DeviceSeries *entry = devices->pdata[0];
    for (size_t i = 0, start, end; i < entry->series->len; i++) {
        size_t series = (size_t)(series_at(entry, i)->name[1] - '0');
        for (clip(memory, series, series_at(entry, i)->wanted, &start, &end); start < end; start += memory->batch) {
            g_autoptr(Rows) rows = rows_new_like(memory->rows[series]);
            rows_append(rows, memory->rows[series], start, MIN(memory->batch, end - start));
            if (!receiver_take_rows(receiver, rows, error))
                return false;
        }
    }
    return true;
}

static int64_t memory_first_alive(const Source *source, G_GNUC_UNUSED const Device *device)
{
    return ((const Memory *)source)->first_alive;
}

static void memory_release(Source *source)
{
    for (size_t i = 0; i < SERIES; i++)
        rows_free(((Memory *)source)->rows[i]);
}

static void memory_clear(Memory *memory)
{
    source_free(&memory->source);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Memory, memory_clear)

static void memory_init(Memory *memory, const char *device, Precision precision)
{
    static const SourceOps ops = { memory_look, memory_next_period, memory_survey,
                                   memory_read, memory_release,     .first_alive = memory_first_alive };
    *memory = (Memory){
        .device = device, .batch = 1 + random_below(40), .exact = g_test_rand_bit(), .first_alive = INT64_MIN
    };
    source_init(&memory->source, &ops, device);
    memory->source.identity = g_strdup(device);
    memory->source.precision = precision;
    memory->source.partitioning = (Partitioning){ 0, time_from_ms(7 + (int64_t)random_below(200), precision) };
}

/* Makes rows of the meanings. */
static void memory_store(Memory *memory)
{
    g_autoptr(Device) device = device_new_tree(memory->device);
    for (size_t i = 0; i < SERIES; i++) {
        Rows *rows = memory->rows[i] = rows_new(device, false);
        Vector *values = rows_add_column(rows, names[i], memory->types[i]);
        for (int slot = 0; slot < SLOTS; slot++) {
            if (memory->meanings[i][slot] == NONE)
                continue;
            int64_t time = time_of(memory->source.precision, slot);
            g_array_append_val(rows->times, time);
            Cell cell = express(values, memory->meanings[i][slot]);
            *vector_grow(values, 1) = cell;
        }
    }
}

static void put(Memory *memory, size_t series, int slot, int meaning)
{
    if (meaning != NONE && !can_express(memory->types[series], meaning))
        meaning = random_meaning(memory->types[series]);
    memory->meanings[series][slot] = slot % 2 == 0 || memory->source.precision > PRECISION_MS ? meaning : NONE;
}

/* The target is the source with a few runs of damage, or none. */
static void make_series(Memory *source, Memory *target, size_t series)
{
    source->types[series] = types[random_below(G_N_ELEMENTS(types))];
    target->types[series] = g_test_rand_bit() ? source->types[series] : types[random_below(G_N_ELEMENTS(types))];
    size_t sparseness = 1 + random_below(4), step = 1 + random_below(2);
    for (int slot = 0; slot < SLOTS; slot += (int)step) {
        put(source, series, slot, random_below(sparseness) ? NONE : random_meaning(source->types[series]));
        put(target, series, slot, source->meanings[series][slot]);
    }
    for (size_t runs = random_below(5); runs > 0; runs--) {
        Memory *side = g_test_rand_bit() ? source : target;
        bool erases = g_test_rand_bit();
        int slot = (int)random_below(SLOTS), end = slot + 1 + (int)random_below(g_test_rand_bit() ? 2 : SLOTS);
        for (; slot < MIN(end, SLOTS); slot++)
            put(side, series, slot, erases ? NONE : random_meaning(side->types[series]));
    }
}

static void make_sides(Memory *source, Memory *target, const char *target_device)
{
    memory_init(source, "root.a.d", PRECISION_MS + random_below(3));
    memory_init(target, target_device, g_test_rand_bit() ? source->source.precision : PRECISION_MS + random_below(3));
    for (size_t i = 0; i < SERIES; i++)
        make_series(source, target, i);
    memory_store(source);
    memory_store(target);
}

/* With a `stream`, it repairs and deletes. Returns NULL after a failure. */
static Report *compare(Memory *source, Memory *target, bool quick, FILE *stream, GError **error)
{
    g_autoptr(Selection) selection = selection_new(NULL, NULL, NULL, NULL, NULL, NULL);
    g_autoptr(GPtrArray) renames = g_ptr_array_new();
    if (!g_str_equal(source->device, target->device)) {
        g_ptr_array_add(renames, (gpointer)source->device);
        g_ptr_array_add(renames, (gpointer)target->device);
    }
    g_autoptr(StreamWriter) out = stream ? stream_writer_new(fileno(stream), "stream") : NULL;
    DiffOptions options = {
        selection,
        renames,
        quick,
        out,
        stream != NULL,
        1 + random_below(30),
        random_below(800),
        .progress = &(DiffProgress){ 0 },
    };
    g_autoptr(Report) report = report_new(1 + random_below(SLOTS));
    return diff_run(&source->source, &target->source, &options, report, error) ? g_steal_pointer(&report) : NULL;
}

static FindingKind kind_at(const Memory *source, const Memory *target, size_t series, int slot)
{
    int ours = source->meanings[series][slot], theirs = target->meanings[series][slot];
    if (ours == theirs)
        return FINDING_KINDS;
    return !theirs ? FINDING_MISSING : !ours ? FINDING_EXTRA : FINDING_DIFFERENT;
}

static const SeriesReport *find_series(const Report *report, const Memory *target, size_t series)
{
    static const SeriesReport clean = { 0 };
    g_autofree char *key = g_strconcat(target->device, ".", names[series], NULL);
    const SeriesReport *found = g_hash_table_lookup(report->series, key);
    return found ? found : &clean;
}

static void check_findings(const SeriesReport *found, const Memory *source, const Memory *target, size_t series)
{
    Finding runs[SLOTS];
    uint64_t counts[FINDING_KINDS] = { 0 };
    size_t run_count = 0;
    FindingKind previous = FINDING_KINDS;
    for (int slot = 0; slot < SLOTS; slot++) {
        if (!source->meanings[series][slot] && !target->meanings[series][slot])
            continue;
        FindingKind kind = kind_at(source, target, series, slot);
        int64_t time = time_of((kind == FINDING_EXTRA ? target : source)->source.precision, slot);
        if (kind != FINDING_KINDS) {
            if (kind != previous || run_count == 0)
                runs[run_count++] = (Finding){ .kind = kind, .times = { time, time } };
            runs[run_count - 1].times.last = time;
            runs[run_count - 1].count++;
            counts[kind]++;
        }
        previous = kind;
    }

    g_assert_cmpmem(found->counts, sizeof counts, counts, sizeof counts);
    size_t listed = found->findings ? found->findings->len : 0;
    g_assert_cmpuint(listed + found->more_findings, ==, run_count);
    g_assert_cmpuint(listed, ==, MIN(run_count, found->most_findings));
    for (size_t i = 0; i < MIN(listed, run_count); i++) {
        const Finding *finding = &g_array_index(found->findings, Finding, i);
        g_assert_cmpint(finding->kind, ==, runs[i].kind);
        g_assert_cmpint(finding->times.first, ==, runs[i].times.first);
        g_assert_cmpint(finding->times.last, ==, runs[i].times.last);
        g_assert_cmpuint(finding->count, ==, runs[i].count);
    }
}

static void test_findings(void)
{
    for (int round = 0; round < 300; round++) {
        g_auto(Memory) source, target;
        make_sides(&source, &target, g_test_rand_bit() ? "root.a.d" : "root.b.c.d");
        g_autoptr(Report) report = compare(&source, &target, false, NULL, NULL);
        g_assert_nonnull(report);
        for (size_t i = 0; i < SERIES; i++)
            check_findings(find_series(report, &target, i), &source, &target, i);
    }
}

typedef struct {
    const Memory *source, *target;
    Precision precision;
    bool written[SERIES][SLOTS], deleted[SERIES][SLOTS];
} Mending;

static bool note_written(Rows *rows, void *context, G_GNUC_UNUSED GError **error)
{
    Mending *mending = context;
    g_assert_cmpstr(rows->device->name, ==, mending->target->device);
    size_t series = (size_t)(rows_column(rows, 0)->name[1] - '0'), row = 0;
    const Vector *values = &rows_column(rows, 0)->values;
    for (int slot = 0; slot < SLOTS && row < rows_count(rows); slot++) {
        int meaning = mending->source->meanings[series][slot];
        if (!meaning || time_of(mending->precision, slot) != rows_times(rows)[row])
            continue;
        g_auto(Vector) expected = { 0 };
        vector_init(&expected, values->type);
        if (!type_is_text(values->type) && meaning != NOT_A_NUMBER)
            g_assert_cmphex(values->cells[row], ==, express(&expected, meaning));
        g_assert_false(mending->written[series][slot]);
        mending->written[series][slot] = true;
        row++;
    }
    g_assert_cmpuint(row, ==, rows_count(rows));
    return true;
}

static void note_deleted(Mending *mending, const Deletion *deletion)
{
    g_assert_cmpstr(deletion->device->name, ==, mending->target->device);
    size_t series = (size_t)(deletion->measurement[1] - '0');
    for (int slot = 0; slot < SLOTS; slot++) {
        int64_t time = time_of(mending->precision, slot);
        bool kept = false;
        for (size_t i = 0; i < deletion->kept->len; i++)
            kept |= g_array_index(deletion->kept, int64_t, i) == time;
        bool occupied = mending->source->meanings[series][slot] || mending->target->meanings[series][slot];
        mending->deleted[series][slot] |= occupied && range_holds(deletion->times, time) && !kept;
    }
}

/* Returns whether the stream is whole. */
static bool read_repair(FILE *stream, Mending *mending)
{
    g_assert_cmpint(lseek(fileno(stream), 0, SEEK_SET), ==, 0);
    g_autoptr(StreamReader) reader = stream_reader_new(fileno(stream), "stream");
    for (Frame *next; stream_read(reader, &next, NULL);) {
        g_autoptr(Frame) frame = next;
        if (!frame)
            return true;
        if (frame->header)
            mending->precision = frame->header->precision;
        if (frame->points)
            g_assert_true(points_decode(frame->points, note_written, mending, NULL));
        if (frame->deletion)
            note_deleted(mending, frame->deletion);
    }
    return false;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Even a run that is cut short by a fault must write nothing wrong. */
static void test_repair(void)
{
    for (int round = 0; round < 300; round++) {
        g_auto(Memory) source, target;
        make_sides(&source, &target, g_test_rand_bit() ? "root.a.d" : "root.b.c.d");
        Memory *faulty = g_test_rand_bit() ? &source : &target;
        faulty->failing_read = g_test_rand_bit() ? 0 : 1 + random_below(10);
        faulty->loses_file = g_test_rand_bit();

        g_autoptr(FILE) stream = tmpfile();
        g_autoptr(GError) error = NULL;
        g_autoptr(Report) report = compare(&source, &target, false, stream, &error);
        bool whole = faulty->failing_read == 0 || faulty->reads < faulty->failing_read;
        g_assert_cmpint(report != NULL, ==, whole);
        if (!whole)
            g_assert_error(error, PIPE_ERROR, (faulty->loses_file ? PIPE_ERROR_DATA : PIPE_ERROR_UNREACHABLE));

        Mending mending = { .source = &source, .target = &target };
        g_assert_cmpint(read_repair(stream, &mending), ==, whole);
        for (size_t i = 0; i < SERIES; i++)
            for (int slot = 0; slot < SLOTS; slot++) {
                FindingKind kind = kind_at(&source, &target, i, slot);
                bool wrong = kind == FINDING_MISSING || kind == FINDING_DIFFERENT, extra = kind == FINDING_EXTRA;
                g_assert_true(mending.written[i][slot] ? wrong : !wrong || !whole);
                g_assert_true(mending.deleted[i][slot] ? extra : !extra || !whole);
            }
    }
}

static void test_quick(void)
{
    for (int round = 0; round < 300; round++) {
        g_auto(Memory) source, target;
        make_sides(&source, &target, "root.a.d");
        g_autoptr(Report) report = compare(&source, &target, true, NULL, NULL);
        g_assert_nonnull(report);
        for (size_t i = 0; i < SERIES; i++) {
            const SeriesReport *found = find_series(report, &target, i);
            if (memcmp(source.meanings[i], target.meanings[i], sizeof source.meanings[i]) == 0)
                g_assert_null(found->findings);
            if (rows_count(source.rows[i]) != rows_count(target.rows[i]))
                g_assert_nonnull(found->findings);
        }
    }
}

static void make_fives(Memory *memory, bool filled)
{
    memory_init(memory, "root.a.d", PRECISION_MS);
    memory->exact = true;
    memory->source.partitioning = (Partitioning){ INT32_MIN, UINT32_MAX };
    for (size_t i = 0; i < SERIES; i++) {
        memory->types[i] = TYPE_INT32;
        for (int slot = 0; filled && slot < SLOTS; slot++)
            put(memory, i, slot, FIVE);
    }
    memory_store(memory);
}

static void test_reads_are_shared(void)
{
    g_auto(Memory) source, equal, empty;
    make_fives(&source, true);
    make_fives(&equal, true);
    make_fives(&empty, false);

    g_autoptr(Report) clean = compare(&source, &equal, false, NULL, NULL);
    g_assert_true(report_is_clean(clean));
    g_assert_cmpuint(source.reads, ==, 1);
    g_assert_cmpuint(equal.reads, ==, 1);

    g_autoptr(FILE) stream = tmpfile();
    g_autoptr(Report) missing = compare(&source, &empty, false, stream, NULL);
    g_assert_cmpuint(report_total(missing, FINDING_MISSING), ==, SERIES * SLOTS / 2);
    g_assert_cmpuint(source.reads, ==, 2);
    g_assert_cmpuint(empty.reads, ==, 0);
}

/* The source's TTL passes every point just as it is first read. */
static bool read_and_expire(Source *source, const GPtrArray *devices, Receiver *receiver, GError **error)
{
    ((Memory *)source)->first_alive = time_of(PRECISION_MS, SLOTS);
    return memory_read(source, devices, receiver, error);
}

static void test_expiry_during_the_run(void)
{
    g_auto(Memory) source, target;
    make_fives(&source, true);
    make_fives(&target, true);
    SourceOps expiring = *source.source.ops;
    expiring.read = read_and_expire;
    source.source.ops = &expiring;

    g_autoptr(FILE) stream = tmpfile();
    g_autoptr(Report) report = compare(&source, &target, false, stream, NULL);
    g_assert_true(report_is_clean(report));
    Mending mending = { .source = &source, .target = &target };
    g_assert_true(read_repair(stream, &mending));
    g_assert_null(memchr(mending.deleted, true, sizeof mending.deleted));
    source.source.ops = target.source.ops;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/diff/findings", test_findings);
    g_test_add_func("/diff/repair", test_repair);
    g_test_add_func("/diff/quick", test_quick);
    g_test_add_func("/diff/reads-are-shared", test_reads_are_shared);
    g_test_add_func("/diff/expiry-during-the-run", test_expiry_during_the_run);
    return g_test_run();
}

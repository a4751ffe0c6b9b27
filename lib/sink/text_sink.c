#include "sink/text_sink.h"

#include "base/notice.h"
#include "base/stop.h"
#include "sink/rate.h"
#include "text/dump.h"
#include "text/jsonl/writer.h"

#define DEFAULT_RETRY_SECONDS 60
#define FIRST_CONTACT_SECONDS 3
#define FIRST_PAUSE_MICROSECONDS 100000
#define LONGEST_PAUSE_MICROSECONDS ((int64_t)5 * G_USEC_PER_SEC)
#define TIME_TEXT_BYTES 36
#define VALUE_TEXT_BYTES 28

typedef struct {
    Sink sink;
    const SinkOptions *options;
    Carrier *carrier;
    Rate rate;
    SharedRate *shared_rate; /* or NULL */
    bool answered;           /* the target has, at some time */
    bool broken;             /* a batch was lost, so no later one may go */

    GString *text; /* for JSON lines, the header's line and then the batch */
    size_t header_size;
    JsonlWriter writer;
    Dump *dump;       /* NULL for JSON lines */
    size_t held_size; /* a guess at the text of the points that the dump holds back */

    uint64_t points, deletes;
    int64_t begun_at;          /* 0 while the batch is empty */
    uint64_t written, durable; /* tickets; all lines of the first are in this batch or an earlier one */
} TextSink;

static bool pace(TextSink *self, size_t size, GError **error)
{
    int64_t pause = rate_book(&self->rate, size, g_get_monotonic_time());
    for (;;) {
        if (pause > 0 && !stop_sleep(pause, error))
            return false;
        if (!self->shared_rate || size == 0)
            return true;
        pause = shared_rate_book(self->shared_rate, &size, g_get_monotonic_time());
    }
}

static double patience_us(const TextSink *self)
{
    double asked = self->options->connect.retry_seconds;
    double usual = self->answered ? DEFAULT_RETRY_SECONDS : FIRST_CONTACT_SECONDS;
    return (asked == RETRY_DEFAULT ? usual : asked) * G_USEC_PER_SEC;
}

static bool carry_patiently(TextSink *self, Bytes batch, GError **error)
{
    int64_t since = 0;
    for (int64_t pause = FIRST_PAUSE_MICROSECONDS;; pause = MIN(2 * pause, LONGEST_PAUSE_MICROSECONDS)) {
        g_autoptr(GError) fault = NULL;
        Setback setback = { 0 };
        if (!pace(self, batch.size, error))
            return false;
        bool carried = self->carrier->carry(self->carrier, batch, &setback, &fault);
        self->answered |= !setback.unconnected;
        self->sink.totals.bytes += setback.unconnected ? 0 : batch.size;
        if (carried)
            return true;
        if (!setback.passing)
            return fail(error, fault->code, "%s", fault->message);

        since = since ? since : g_get_monotonic_time();
        double left = patience_us(self) - (double)(g_get_monotonic_time() - since);
        if (left <= 0)
            return fail(error, PIPE_ERROR_UNREACHABLE, "%s, and the time for retries is over", fault->message);
        if ((double)setback.wait_us > left)
            return fail(error, PIPE_ERROR_UNREACHABLE,
                        "%s, and asks for a pause of %.0f s, which --retry-seconds does not allow", fault->message,
                        (double)setback.wait_us / G_USEC_PER_SEC);
        notice(NOTICE_RETRY, "%s", fault->message);
        self->sink.totals.retrying = 1;
        if (!stop_sleep(MAX((int64_t)MIN((double)pause, left), setback.wait_us), error))
            return false;
    }
}

static bool carry_batch(TextSink *self, GError **error)
{
    if (!self->dump)
        jsonl_write_end(&self->writer, false);
    else if (!dump_finish(self->dump, error))
        return false;
    Bytes batch = { (const uint8_t *)self->text->str, self->text->len };
    if (batch.size == 0)
        return true;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    if (self->carrier->gzip)
        codec_compress(CODEC_GZIP, 0, batch, packed);
    bool carried = carry_patiently(self, self->carrier->gzip ? bytes_of_array(packed) : batch, error);
    self->sink.totals.retrying = 0;
    self->sink.totals.requests += carried;
    return carried;
}

static bool send_batch(TextSink *self, GError **error)
{
    self->broken = self->begun_at && !carry_batch(self, error);
    if (self->broken)
        return false;
    g_string_truncate(self->text, self->header_size);
    self->sink.totals.points += self->points;
    self->sink.totals.deletes += self->deletes;
    self->points = self->deletes = self->held_size = 0;
    self->begun_at = 0;
    self->durable = self->written;
    return true;
}

static size_t room_left(const TextSink *self)
{
    size_t size = self->text->len + self->held_size, most = sink_batch_bytes(self->options, self->shared_rate);
    return most - MIN(size, most);
}

static bool after_text(void *context, uint64_t points, GError **error)
{
    TextSink *self = context;
    self->points += points;
    if (!self->begun_at)
        self->begun_at = g_get_monotonic_time();
    return room_left(self) > 0 || (send_batch(self, error) && stop_check(error));
}

/* On the safe side, since targets refuse a request that is too large. */
static size_t guess_row_size(const Rows *rows)
{
    const Device *device = rows->device;
    size_t size = TIME_TEXT_BYTES + strlen(device->name);
    for (size_t i = 0; i < device->tag_count; i++)
        size += strlen(device->tag_names[i]) + 1;
    for (size_t i = 0; i < rows->columns->len; i++) {
        const Vector *values = &rows_column(rows, i)->values;
        size_t longest = 0;
        for (size_t row = 0; values->heap && row < values->count; row++)
            longest = MAX(longest, vector_text(values, row).size);
        size += strlen(rows_column(rows, i)->name) + VALUE_TEXT_BYTES + 2 * longest;
    }
    return size;
}

static bool dump_piece(TextSink *self, Points *piece, size_t guessed_size, GError **error)
{
    size_t before = self->text->len;
    if (!dump_take(self->dump, &(Frame){ .kind = FRAME_POINTS, .points = piece }, error)) {
        g_string_truncate(self->text, before);
        return false;
    }
    self->held_size += self->text->len == before ? guessed_size : 0;
    return after_text(self, points_count(piece), error);
}

/* `page` holds just the `rows`, and is cut only if it does not fit a batch. */
static bool dump_page(TextSink *self, Points *page, const Rows *rows, GError **error)
{
    size_t row_size = guess_row_size(rows), total = rows_count(rows);
    g_assert(row_size > 0);
    for (size_t start = 0, count; start < total; start += count) {
        size_t wanted = MIN((total - start) * row_size, sink_batch_bytes(self->options, self->shared_rate) / 2);
        if (room_left(self) < MAX(wanted, row_size) && !send_batch(self, error))
            return false;
        count = CLAMP(room_left(self) / row_size, 1, total - start);
        g_autoptr(Points) part = count < total ? points_new_like(page) : NULL;
        if (part)
            points_encode(part, rows, start, count);
        if (!dump_piece(self, part ? part : page, count * row_size, error))
            return false;
    }
    return true;
}

static bool dump_points(TextSink *self, const Points *points, GError **error)
{
    for (size_t row = 0; points->time_pages && row < points->time_pages->len; row++) {
        g_autoptr(Points) page = points_new_like(points);
        points_append_row(page, points, row);
        g_autoptr(Rows) rows = points_decode_row(points, row, error);
        if (!rows || !dump_page(self, page, rows, error))
            return false;
    }
    for (size_t i = 0; !points->time_pages && i < points->columns->len; i++) {
        const Column *column = points_column(points, i);
        for (size_t index = 0; index < column->pages->len; index++) {
            g_autoptr(Points) page = points_new(points->device, false);
            page_append_copy(points_add_column(page, column->name, column->type)->pages, page_at(column->pages, index));
            g_autoptr(Rows) rows = points_decode_page(points, i, index, error);
            if (!rows || !dump_page(self, page, rows, error))
                return false;
        }
    }
    return true;
}

/* Each batch of JSON lines is a stream of its own that ends, and has no marks for a checkpoint to rest on. */
static bool take_header(TextSink *self, const Frame *frame, GError **error)
{
    if (!send_batch(self, error))
        return false;
    if (self->dump)
        return dump_take(self->dump, frame, error);
    Header plain = *frame->header;
    plain.run = plain.generation = NULL;
    plain.following = false;
    g_string_truncate(self->text, 0);
    jsonl_write_header(&self->writer, &plain);
    self->header_size = self->text->len;
    return true;
}

static bool text_check(Sink *sink, const Frame *frame, G_GNUC_UNUSED GPtrArray *clashes,
                       G_GNUC_UNUSED SinkTotals *found, GError **error)
{
    const TextSink *self = (TextSink *)sink;
    return !self->dump || frame->kind != FRAME_CHANGE ||
           dump_refuse_change(frame, text_sink_format(self->options), error);
}

static bool text_write(Sink *sink, Frame *frame, uint64_t ticket, GError **error)
{
    TextSink *self = (TextSink *)sink;
    if (!text_check(sink, frame, NULL, NULL, error) || (frame->header && !take_header(self, frame, error)))
        return false;
    if (self->dump ? frame->points && !dump_points(self, frame->points, error)
                   : (frame->points || frame->kind == FRAME_CHANGE) && !jsonl_write_frame(&self->writer, frame, error))
        return false;
    self->deletes += frame->deletion != NULL;
    self->written = ticket;
    return true;
}

static bool text_poll(Sink *sink, uint64_t *durable, GError **error)
{
    TextSink *self = (TextSink *)sink;
    const SinkOptions *options = self->options;
    bool due = !self->begun_at || !options->batch ||
               (double)(g_get_monotonic_time() - self->begun_at) >= options->batch_seconds * G_USEC_PER_SEC;
    bool sound = self->broken || !due || send_batch(self, error);
    *durable = self->durable;
    return sound;
}

static bool text_finish(Sink *sink, G_GNUC_UNUSED bool whole, GError **error)
{
    TextSink *self = (TextSink *)sink;
    return self->broken ? fail(error, PIPE_ERROR_DATA, "%s: an earlier batch failed", sink->name)
                        : send_batch(self, error);
}

static void text_free(Sink *sink)
{
    TextSink *self = (TextSink *)sink;
    self->carrier->free(self->carrier);
    dump_free(self->dump);
    g_string_free(self->text, true);
    g_clear_pointer(&self->shared_rate, shared_rate_free);
    g_free(self);
}

const char *text_sink_format(const SinkOptions *options)
{
    return options->format == SEND_CSV ? "csv" : options->format == SEND_LINE ? "line" : "jsonl";
}

/* A batch of CSV is for any program, and must name its table. */
static Dump *make_dump(const SinkOptions *options, GError **error)
{
    DumpOptions text = options->text ? *options->text : (DumpOptions)DUMP_OPTIONS_DEFAULT;
    if (options->format == SEND_CSV && text.quoting == CSV_QUOTING_UNSET)
        text.quoting = CSV_QUOTING_RFC4180;
    if (options->format == SEND_CSV && text.header_types < 0)
        text.header_types = true;
    return dump_new(text_sink_format(options), &text, error);
}

bool text_sink_check_usage(const SinkOptions *options, GError **error)
{
    if (options->rejects)
        return fail(error, PIPE_ERROR_USAGE, "this target takes or refuses whole batches, so it has no --rejects");
    if (options->format == SEND_TSFILE || options->format == SEND_TABLET)
        return fail(error, PIPE_ERROR_USAGE, "this target takes --format jsonl, csv or line");
    g_autoptr(Dump) dump = make_dump(options, error);
    return dump;
}

Sink *text_sink_new(Carrier *carrier, char *name, char *identity, const SinkOptions *options, GError **error)
{
    static const SinkOps OPS = {
        .check = text_check, .write = text_write, .poll = text_poll, .finish = text_finish, .free = text_free
    };
    TextSink *self = g_new0(TextSink, 1);
    self->sink = (Sink){ .ops = &OPS, .name = name, .identity = identity };
    self->options = options;
    self->carrier = carrier;
    self->rate.bytes_per_second = options->rate_limit;
    self->text = g_string_new(NULL);
    self->writer = (JsonlWriter){ .text = self->text, .after_line = after_text, .context = self };

    g_autoptr(Sink) sink = &self->sink;
    if (options->format == SEND_CSV || options->format == SEND_LINE) {
        if (!(self->dump = make_dump(options, error)))
            return NULL;
        dump_into(self->dump, self->text);
    }
    if (options->shared_rate && !(self->shared_rate = shared_rate_open(options->shared_rate, error)))
        return NULL;
    return g_steal_pointer(&sink);
}

#include "text/jsonl/reader.h"

#include "base/io.h"
#include "base/limits.h"
#include "text/jsonl/parse.h"
#include "text/jsonl/writer.h"
#include "text/lines.h"

#include <inttypes.h>
#include <sys/stat.h>

/* Rows from a pipe are sent on after a pause this long, and this often if there is none. */
#define PAUSE_MS 20
#define HOLD_MICROSECONDS G_USEC_PER_SEC

typedef enum {
    BEFORE_ANY,
    INSIDE,    /* after a header */
    BARE_ROWS, /* in a file that has no other lines */
    AWAITING,  /* after an end that promised more */
    AFTER_END,
    FINISHED
} State;

struct JsonlReader {
    char *name;
    Lines lines;
    bool regular_file;
    Precision precision;

    State state;
    bool tracked; /* a checkpoint rests on this stream's marks */
    int64_t marks;
    Speller *speller;
    Gather *gather; /* NULL outside a stream */
    int64_t flushed_at;

    GQueue ready;    /* of Frame */
    GError *failure; /* comes after them */
    End failed;
};

JsonlReader *jsonl_reader_new(int fd, const char *name, Precision precision)
{
    JsonlReader *reader = g_new0(JsonlReader, 1);
    struct stat input;
    reader->name = g_strdup(name);
    reader->regular_file = fstat(fd, &input) == 0 && S_ISREG(input.st_mode);
    reader->precision = precision;
    reader->speller = speller_new();
    lines_init(&reader->lines, fd, reader->name);
    return reader;
}

void jsonl_reader_free(JsonlReader *reader)
{
    if (!reader)
        return;
    end_clear(&reader->failed);
    g_clear_error(&reader->failure);
    g_queue_clear_full(&reader->ready, (GDestroyNotify)frame_free);
    gather_free(reader->gather);
    speller_free(reader->speller);
    lines_clear(&reader->lines);
    g_free(reader->name);
    g_free(reader);
}

/* Takes the members of `frame` over. */
static void queue_frame(JsonlReader *reader, Frame frame)
{
    if (!frame.payload) {
        GByteArray *payload = g_byte_array_new();
        if (frame.header)
            stream_header_write(frame.header, payload);
        if (frame.points)
            points_write(frame.points, payload);
        if (frame.mark)
            mark_write(frame.mark, payload);
        frame.payload = g_byte_array_free_to_bytes(payload);
    }
    g_queue_push_tail(&reader->ready, g_memdup2(&frame, sizeof frame));
}

static bool queue_points(Points *points, void *reader, G_GNUC_UNUSED GError **error)
{
    queue_frame(reader, (Frame){ .kind = FRAME_POINTS, .points = points });
    return true;
}

static bool flush_rows(JsonlReader *reader, GError **error)
{
    reader->flushed_at = g_get_monotonic_time();
    return !reader->gather || gather_flush(reader->gather, error);
}

/* Takes the header over. */
static void begin_stream(JsonlReader *reader, Header *header, State state)
{
    if (header->precision == PRECISION_UNKNOWN)
        header->precision = reader->precision;
    reader->state = state;
    reader->tracked = header->run != NULL;
    reader->marks = 0;
    reader->gather = gather_new(partitioning_default(header->precision), queue_points, reader);
    queue_frame(reader, (Frame){ .kind = FRAME_HEADER, .header = header });
}

static void end_stream(JsonlReader *reader, State state)
{
    reader->state = state;
    g_clear_pointer(&reader->gather, gather_free);
    queue_frame(reader, (Frame){ .kind = FRAME_END });
}

static bool take_header(JsonlReader *reader, Fields *fields, GError **error)
{
    if (reader->state == INSIDE)
        return fail(error, PIPE_ERROR_DATA, "a header, though the stream before it has no end line");
    g_autoptr(Header) header = parse_header(fields, error);
    if (!header)
        return false;
    if (header->precision && reader->precision && header->precision != reader->precision)
        return fail(error, PIPE_ERROR_USAGE, "--precision %s: the header says that the times are in %s",
                    precision_name(reader->precision), precision_name(header->precision));
    begin_stream(reader, g_steal_pointer(&header), INSIDE);
    return true;
}

static bool take_row(JsonlReader *reader, Fields *fields, GError **error)
{
    return parse_row(fields, reader->speller, reader->gather, error);
}

static bool take_change(JsonlReader *reader, Fields *fields, GError **error)
{
    Frame frame = { .kind = FRAME_CHANGE };
    if (!flush_rows(reader, error) || !parse_change(fields, reader->speller, &frame, error))
        return false;
    queue_frame(reader, frame);
    return true;
}

static bool check_marks(const JsonlReader *reader, int64_t stated, GError **error)
{
    return !reader->tracked || stated == reader->marks ||
           fail(error, PIPE_ERROR_DATA,
                "marks were dropped, added or moved (this line counts %" PRId64 ", and %" PRId64
                " have come), and the checkpoint needs each in its place",
                stated, reader->marks);
}

static bool take_mark(JsonlReader *reader, Fields *fields, GError **error)
{
    int64_t number;
    g_autoptr(Mark) mark = parse_mark(fields, &number, error);
    reader->marks++;
    if (!mark || !check_marks(reader, number, error) || !flush_rows(reader, error))
        return false;
    queue_frame(reader, (Frame){ .kind = FRAME_MARK, .mark = g_steal_pointer(&mark) });
    return true;
}

static bool take_end(JsonlReader *reader, Fields *fields, GError **error)
{
    int64_t marks;
    bool more;
    if (!parse_end(fields, &marks, &more, error) || !check_marks(reader, marks, error) || !flush_rows(reader, error))
        return false;
    end_stream(reader, more ? AWAITING : AFTER_END);
    return true;
}

static bool take_failure(JsonlReader *reader, Fields *fields, GError **error)
{
    if (parse_failure(fields, &reader->failed, error))
        return fail(error, reader->failed.status, "%s", reader->failed.reason);
    end_clear(&reader->failed);
    return false;
}

/* A pipe that is cut between two lines looks whole, and so does a dump from which all but the rows were dropped. So
 * only a file may go without a header, and only if its rows lack the "kind" that pipe-dump gives them. */
static bool take_line_without_kind(JsonlReader *reader, Fields *fields, GError **error)
{
    if (reader->state == BEFORE_ANY && reader->regular_file) {
        Header *header = header_new();
        header->source = g_strdup(reader->name);
        begin_stream(reader, header, BARE_ROWS);
    }
    if (reader->gather)
        return take_row(reader, fields, error);
    if (reader->state != BEFORE_ANY)
        return fail(error, PIPE_ERROR_DATA, "a row after the end line");
    return fail(error, PIPE_ERROR_DATA,
                "no header: rows from a pipe go between {\"kind\":\"header\"} and {\"kind\":\"end\"}, so that a cut "
                "shows");
}

static bool take_object(JsonlReader *reader, Fields *fields, GError **error)
{
    static const struct {
        const char *name;
        bool (*take)(JsonlReader *reader, Fields *fields, GError **error);
        bool needs_header;
    } kinds[] = {
        { "row", take_row, true },        { "mark", take_mark, true }, { "change", take_change, true },
        { "header", take_header, false }, { "end", take_end, true },   { "failure", take_failure, false },
    };
    const json_t *kind = fields_get(fields, "kind");
    if (!kind)
        return take_line_without_kind(reader, fields, error);
    if (reader->state == BARE_ROWS)
        return fail(error, PIPE_ERROR_DATA, "a line with a \"kind\", in a file that began without a header");

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_strcmp0(jsonl_word(kind), kinds[i].name) != 0)
            continue;
        if (!kinds[i].needs_header || reader->state == INSIDE)
            return kinds[i].take(reader, fields, error);
        return fail(error, PIPE_ERROR_DATA, "a line of kind %s %s", kinds[i].name,
                    reader->state == BEFORE_ANY ? "before any header; a program must pass on the lines that are no rows"
                                                : "after the end line");
    }
    return jsonl_fail_value(kind, "a kind of line: header, row, change, mark, end or failure", error);
}

/* A parsed item takes a hundred times the room of its text. */
static bool check_items(Bytes line, GError **error)
{
    size_t items = 0;
    bool quoted = false;
    for (size_t i = 0; line.size > LIMIT_LINE_ITEMS && i < line.size; i++) {
        uint8_t byte = line.data[i];
        i += quoted && byte == '\\';
        quoted ^= byte == '"';
        items += !quoted && (byte == ',' || byte == '[' || byte == '{');
    }
    return items <= LIMIT_LINE_ITEMS ||
           fail(error, PIPE_ERROR_DATA, "it has %zu items, over the limit of %zu", items, LIMIT_LINE_ITEMS);
}

static json_t *load_object(Bytes line, GError **error)
{
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_ANY;
    json_error_t fault;
    g_autoptr(json_t) json = json_loadb((const char *)line.data, line.size, flags, &fault);
    /* jq writes a double such as 1.2345e20 in full, as an integer that 64 bits cannot hold. */
    if (!json && json_error_code(&fault) == json_error_numeric_overflow)
        json = json_loadb((const char *)line.data, line.size, flags | JSON_DECODE_INT_AS_REAL, &fault);
    if (json_is_object(json))
        return g_steal_pointer(&json);

    if (json)
        jsonl_fail_value(json, "an object", error);
    else if (line.size >= STREAM_MAGIC_SIZE && memcmp(line.data, STREAM_MAGIC, STREAM_MAGIC_SIZE) == 0)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "a binary stream; pipe-dump --format jsonl makes text of it");
    else
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_DATA, "column %d: %s%s", fault.column, fault.text,
                    json_error_code(&fault) == json_error_premature_end_of_input
                        ? "; each object takes one line, as with jq -c"
                        : "");
    return NULL;
}

static bool is_blank(Bytes line)
{
    while (line.size > 0 && g_ascii_isspace(line.data[line.size - 1]))
        line.size--;
    return line.size == 0;
}

static bool take_line(JsonlReader *reader, Bytes line, GError **error)
{
    if (is_blank(line))
        return true;
    g_auto(Fields) fields = { .object = check_items(line, error) ? load_object(line, error) : NULL };
    if (fields.object && take_object(reader, &fields, error))
        return true;
    return !reader->failed.tool && fail_within(error, "%s: line %" PRIu64, reader->name, reader->lines.number);
}

static bool take_end_of_input(JsonlReader *reader, GError **error)
{
    if (reader->state == BEFORE_ANY)
        return fail(error, PIPE_ERROR_DATA, "%s: empty input, where JSON lines were expected", reader->name);
    if (reader->state == INSIDE || reader->state == AWAITING)
        return fail(error, PIPE_ERROR_DATA, "%s: the stream is cut after line %" PRIu64 ": %s", reader->name,
                    reader->lines.number,
                    reader->state == INSIDE ? "it has no end line" : "its end line says that another follows");
    if (!flush_rows(reader, error))
        return false;
    if (reader->state == BARE_ROWS)
        end_stream(reader, FINISHED);
    reader->state = FINISHED;
    return true;
}

static bool step(JsonlReader *reader, GError **error)
{
    Bytes line;
    if (lines_next(&reader->lines, &line))
        return take_line(reader, line, error);
    if (reader->lines.ended)
        return take_end_of_input(reader, error);

    bool due = !reader->regular_file && (g_get_monotonic_time() - reader->flushed_at > HOLD_MICROSECONDS ||
                                         !io_is_readable(reader->lines.fd, PAUSE_MS));
    if (due && !flush_rows(reader, error))
        return false;
    return reader->ready.length > 0 || lines_fill(&reader->lines, error);
}

bool jsonl_read(JsonlReader *reader, Frame **next, GError **error)
{
    while (reader->ready.length == 0 && !reader->failure && reader->state != FINISHED)
        if (!step(reader, &reader->failure))
            flush_rows(reader, NULL); /* the rows before a fault are sound */

    *next = g_queue_pop_head(&reader->ready);
    if (*next || !reader->failure)
        return true;
    g_propagate_error(error, g_error_copy(reader->failure));
    return false;
}

const char *jsonl_reader_failed_tool(const JsonlReader *reader)
{
    return reader->ready.length == 0 ? reader->failed.tool : NULL;
}

bool jsonl_reader_failure_was_shown(const JsonlReader *reader)
{
    return jsonl_reader_failed_tool(reader) && reader->failed.audience != 0 &&
           (int64_t)reader->failed.audience == jsonl_audience(reader->lines.fd);
}

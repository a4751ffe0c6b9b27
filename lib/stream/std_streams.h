/* The streams on a tool's stdin and stdout, and how a failure travels through them. */
#pragma once

#include "stream/reader.h"
#include "stream/writer.h"

typedef struct {
    StreamReader *in;  /* NULL if the tool reads no stream */
    StreamWriter *out; /* NULL if it writes none */

    /* For an input of another form: the earlier stage whose failure it ends in, and whether that was printed. */
    char *origin;
    bool shown;
} StdStreams;

void std_streams_open_input(StdStreams *streams);
void std_streams_open_output(StdStreams *streams);

/* Refuses a terminal at either end. */
bool std_streams_check(const StdStreams *streams, GError **error);

/* Whether stdout is a file, so that no later stage will show progress. */
bool stdout_is_last_stage(void);

/* Reports what has been written as the tool's status. */
void std_streams_watch_output(StdStreams *streams);

/* Ends the output with the failure, if there is one, closes both, and goes on as tool_finish(). */
int std_streams_finish(StdStreams *streams, const GError *failure);

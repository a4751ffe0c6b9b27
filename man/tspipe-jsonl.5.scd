tspipe-jsonl(5)

# NAME

tspipe-jsonl - a tspipe stream as JSON lines, for processors and targets in any language

# SYNOPSIS

... | *pipe-dump --format jsonl* | _PROGRAM_ | *pipe-extract jsonl:-* | ...

*pipe-extract jsonl:*_FILE_

... | *pipe-send* '*exec:*_COMMAND_'

# DESCRIPTION

*pipe-dump --format jsonl* writes a whole stream as text, one JSON object a line, and *pipe-extract jsonl:* turns the
text back into a stream. Every value survives bit for bit, also through a program that holds all numbers as doubles.
So do checkpoints, *--follow* and failures.

```
{"kind":"header","version":1,"precision":"ms","source":"iotdb://plant"}
{"kind":"row","device":"root.rig.valve","time":1704326400000,"values":{"open":true,"flow":2.5},"types":{"open":"BOOLEAN","flow":"FLOAT"}}
{"kind":"mark","number":1,"done":1,"total":1}
{"kind":"end","marks":1}
```

## A processor

A processor may change, drop, add, reorder and repeat rows. Of two values for one series and time, the later wins. It
must:

- pass on every other line in its place, after all its output for the rows before that line. A checkpoint takes a mark
  to mean that those rows have been dealt with;
- flush its output after each line, or at least after each that is no row, if the source follows: *jq --unbuffered*,
  *sed -u*.

```
jq -c --unbuffered 'select(.kind != "row" or .values.flow > 2)'
jq -c --unbuffered 'if .values.temp then .values.temp_f = .values.temp * 1.8 + 32 else . end'
sed -u 's/"device":"root\\.rig\\./"device":"root.site1.rig./'
```

Deletes pass as lines of their own, so a processor that moves series must move those too. A checkpoint does not know
the processor: after changing one, remove the checkpoint to send the old rows through it again.

# LINES

The member *kind* says what a line is. Members may come in any order, one that is null counts as absent, and an unknown
or repeated one is an error. A flag is false unless present.

## row

*device*
	The path of a device of the tree model. Paths and the names in *values* are respelled as IoTDB has them, so
	flow-rate becomes \`flow-rate\`.

*verbatim*
	The names are taken as they are. It is written for names that no server would have, as some TsFiles hold.

*database*, *table*, *tags*, *tag_order*
	Instead of *device*, a device of the table model. *tags* is an object of strings or nulls. *tag_order* lists their
	names in the table's order; tags that it does not list follow as they come. *database* may be absent.

*time*
	An integer in the header's precision.

*values*
	An object from the names of measurements to their values. A null is no point.

*types*
	An object from the same names to IoTDB's types. Without an entry, any number is DOUBLE, true and false are BOOLEAN,
	and a string is TEXT.

*aligned*
	The device is aligned. A table's always is.

*renamed*
	A stage has moved it from where its source has it.

*pipe-dump* joins the values that a frame has for one device and time into one row. A long history of a device that is
not aligned may come in frames of a few series each, and so with several rows for one time.

## change

With *"change":"delete"*, it deletes the points of one series from *first* to *last*, both inclusive, except at the
ascending times in *kept*. *measurement* names the series; the device and *renamed* are as in a row.

```
{"kind":"change","change":"delete","device":"root.rig.valve","measurement":"flow","first":0,"last":99,"kept":[7,9]}
```

Any other *change* is an item of the catalogue: database, ttl, template, mount, series, role, user, member or grant;
or in the table model table_database, table, column, table_ttl, device, values or table_grant.
Its members mean what they do in *tspipe-stream*(5): *drop*, *renamed*, *path*, *name*, *user*, *role*, *aligned*, *type*,
*encoding*, *compression*, *alias*, *tags*, *attributes*, *removed*, *fields*, *sent*, *ms*, *inherited*, *vacated*,
*grant_option*, *confined*, *forced*, *database*, *table*, *comment*, *columns* and *implied*. A device of a table is
given as in a row. A processor that moves series must move these too, and one that changes a series' type
must change it here.

```
{"kind":"change","change":"series","path":"root.rig.valve.flow","type":"FLOAT","encoding":"GORILLA","compression":"LZ4","tags":{"unit":"l/s"}}
{"kind":"change","change":"template","name":"fan","fields":[{"name":"rpm","type":"INT32","encoding":"RLE","compression":"LZ4"}]}
{"kind":"change","change":"ttl","path":"root.rig.**","ms":86400000}
{"kind":"change","change":"grant","drop":true,"path":"root.rig.**","name":"READ_DATA","user":"alice"}
{"kind":"change","change":"table","database":"rig","table":"valves","columns":[{"name":"id","category":"TAG","type":"STRING"}]}
{"kind":"change","change":"device","database":"rig","table":"valves","tags":{"id":"v1"},"attributes":{"maker":"KSB"}}
```

A "change" of "relay" is a request that *tspipe-listen*(7) passes on: "request" is
IoTDB's type, and "body" its bytes in base64, which may hold a password. "scope" and
"about" say what it does, and are ignored when read.

## header

It begins a stream. All its members are optional: *version* (1), *precision* (ms, us or ns), *source*, *identity*,
*cluster_id*, *endpoints*, *steps*, *renames*, *following*, *run*, *generation* and *target*. They mean what they do in
*tspipe-stream*(5).

## mark

The source's progress (*done*, *total*, *complete_at*, *backlog*, *trouble*) and what it wants in its checkpoint
(*updates*, *intent*). *number* counts a stream's marks from 1. If the header has a *run*, a mark that is missing or out
of order is an error.

## end

It ends a stream, and counts its *marks*. Another stream may follow, and must if it has the flag *more*.

## failure

It ends the input, anywhere, with the exit *status* (1 to 255) and *reason* of the *tool* that failed. The later stages
exit with that status. *shown_to* lets the stages of one job leave out a reason that is on their stderr already. A
processor may write this line itself, or just exit: input without an end line is a failure too.

# VALUES

[[ *Type*
:[ *Written as*
|  BOOLEAN
:  true, false
|  INT32, INT64, TIMESTAMP
:  42, or "9007199254740993" from 2^53 on. So are times. Either form is read.
|  FLOAT, DOUBLE
:  0.1, or one of "NaN", "Infinity", "-Infinity" and "-0.0". Any NaN but Java's has its bits: "NaN:7fc00001".
|  TEXT, STRING
:  "text", or {"hex":"ff00"} if it is not UTF-8. So are tags and the header's texts.
|  BLOB
:  "0x00ff"
|  DATE
:  "2024-01-04", or the stored integer if that is no date

A number for a FLOAT or DOUBLE is rounded to the nearest. Any other value that its type cannot hold is an error, as 2.5
is for an INT32: change the entry in *types* with it. Names must be UTF-8.

# READING

*pipe-extract jsonl:*_FILE_ reads _FILE_, or stdin for *-*. It takes the selection options as *pipe-filter*(1) does, and
*--precision* for a header without one. Rows go on at each mark and whenever the input pauses for 20 ms. A BOM, CRLF
and blank lines are allowed. A bad line ends the run with 65, naming the file, the line and the cause.

A file written by hand may hold only rows, without *kind*, header or end:

```
{"device":"root.rig.valve","time":1704326400000,"values":{"flow":2.5}}
```

From a pipe that could not be told from a stream that was cut, so there the rows go between *{"kind":"header"}* and
*{"kind":"end"}*.

A line may have 256 MiB, and 500,000 members and elements. A name may have 64 KiB. Memory depends on the longest line,
not on how many there are.

# A COMMAND AS THE TARGET

*pipe-send exec:*_COMMAND_ runs _COMMAND_ once for each batch, one run at a time, with the batch on its stdin: a header,
rows and changes, and an end line. There are no marks. A batch without its end line was cut, and should be discarded.
With *--format csv* or *line* the batch is in that format instead; see *pipe-send*(1).

```
pipe-send 'exec:curl -sSf --data-binary @- https://example.org/ingest'
pipe-send "exec:sh -c 'cat >>rows.jsonl && sync rows.jsonl'" --checkpoint night.db
```

_COMMAND_ is split into words as a shell would, but no shell runs: nothing is expanded or redirected.

*Exit status 0*
	acknowledges the batch, if the command has read all of it. Only then does the checkpoint move, so the command
	should have made the batch durable. After a crash, rows may come again.

*Exit status 75*
	has the batch given to a new run, with growing pauses, for *--retry-seconds*: 60 by default, and for ever if the
	source follows. Then *pipe-send* fails with 69.

*Anything else*
	ends *pipe-send* with 65, as does 0 with some of the batch unread.

*--batch*, *--batch-max-delay-seconds*, *--batch-size-bytes* and *--rate-limit-bytes-per-second* apply to the text. A
batch ends with the line that fills it. A run that outlasts *--timeout-ms* (69), or a stop of *pipe-send* by three
seconds, gets SIGTERM and a second later SIGKILL, with all of its process group. That group is its own, so the command
cannot prompt on the terminal.

The command shares the stdout and stderr of *pipe-send*; with *--acks* its stdout goes to stderr. It gets no other
descriptor, and no variable that matches IOTDB\_\*PASSWORD\*. Messages name the program but not its arguments. A
checkpoint belongs to one command with its arguments.

# SEE ALSO

*pipe-dump*(1), *pipe-extract*(1), *pipe-send*(1), *tspipe-stream*(5), *tspipe*(7),
*tspipe-listen*(7)

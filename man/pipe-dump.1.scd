pipe-dump(1)

# NAME

pipe-dump - write a stream as text

# SYNOPSIS

*pipe-dump* [_OPTION_]... *<* _STREAM_

# OPTIONS

@OPTIONS@

# FORMATS

## points

The line series,time,type,value and then one record for each point, in the order
of the stream, quoted as RFC 4180 has it. Times are integers in the stream's
precision, or ISO 8601 with *--time-zone*. A stream that holds a change, such as
a delete, is refused, here as in csv and line. Text is written as it is, formulas
too, so give a spreadsheet *--format csv*.

[[ *Type*
:< *Form*
|  FLOAT, DOUBLE
:  the shortest digits that read back exactly: 2.0, 1e-07, NaN, -Infinity
|  BOOLEAN
:  true, false
|  DATE
:  2024-01-04
|  BLOB
:  0x00ff

A series of the table model is table/tag/tag/column, with \\N for a null tag.

## csv

A header, and a row for each device and time. IoTDB's ImportData and
*pipe-extract csv:* read it. *tspipe-csv*(5) has the layouts and the quoting.

## line

InfluxDB's line protocol. A line holds one point, or one row of an aligned
device.

[[ *Part*
:< *Tree model*
:< *Table model*
|  measurement
:  the device's path
:  the table
|  tags
:  none
:  the TAG columns that are not null
|  field
:  the series' last node, without backquotes
:  the FIELD column

Integers and TIMESTAMPs end in i; DATEs and BLOBs are strings. Times are in
nanoseconds, or in the unit that *--time-format* names. A time that the unit
cannot hold exactly is an error.

The protocol cannot hold NaN, infinities, a line end in a text, an empty tag, or
a backslash in a name or tag. Such a point is an error, unless *--skip-unfit* is
given. A line names no database, so tables of one name in two are an error.

## jsonl

The whole stream, marks and changes included. See *tspipe-jsonl*(5).

## summary

Lines of _name_: _value_. For each stream they give its source, precision, steps,
and first and last time; then, for the whole input, the numbers of devices,
series, points, deletes, frames and bytes. No page is decoded.

# EXIT STATUS

As in *tspipe*(7). When the reader of its output goes away, as *head* does, every
tool of the chain ends by SIGPIPE without a message.

# EXAMPLES

```
pipe-extract old.tsfile | pipe-dump --format points | head
pipe-dump --format summary <day.pipe
pipe-dump --format csv --time-zone Asia/Shanghai <day.pipe >day.csv
pipe-dump --format line <day.pipe
```

# SEE ALSO

*tspipe*(7), *tspipe-csv*(5), *tspipe-jsonl*(5), *tspipe-stream*(5)

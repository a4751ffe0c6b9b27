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
precision. A stream that holds a change, such as a delete, is refused.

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

## summary

Lines of _name_: _value_. For each stream they give its source, precision, steps,
and first and last time; then, for the whole input, the numbers of devices,
series, points, deletes, frames and bytes. No page is decoded.

# EXAMPLES

```
pipe-extract old.tsfile | pipe-dump --format points | head
pipe-dump --format summary <day.pipe
```

# SEE ALSO

*tspipe*(7), *tspipe-stream*(5)

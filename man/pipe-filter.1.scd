pipe-filter(1)

# NAME

pipe-filter - select, rename, convert, sample and aggregate the points of a stream

# SYNOPSIS

*pipe-filter* [_OPTION_]... *<* _STREAM_ *>* _STREAM_

# DESCRIPTION

*pipe-filter* selects, by the names that the input has, and then renames. Pages
are copied: only those across an end of the time range are decoded, and a rename
touches none. A compressed stream stays compressed.

Conditions, casts, shifts, map files, regular expressions, samples and aggregates
are described in *tspipe-processors*(7).

Selecting in *pipe-extract*(1) is cheaper, since what is left out is then never
read. Patterns and times are described in *tspipe*(7).

If the input has points and the patterns match none of its series, the status is
66. That does not hold for a stream that is only a part: one that follows, comes
from a checkpoint, is a shard or is a repair.

# OPTIONS

@OPTIONS@

# RENAMING

_OLD_ is a whole number of nodes: root.a holds root.a.d.v, but not root.ab.d.v.
It may be a database, a device or one series. Each series is renamed once, by
the longest _OLD_ that holds it, so the order of the options does not matter and
two paths can swap. If two series of the stream would end up with one name, the
run fails and names both.

Schema, TTLs and grants are selected and renamed too; see *tspipe-schema*(7).
For the table model, see *tspipe-tables*(7).

A checkpoint is bound to this tool's options, but for *--late* and
*--refresh-seconds*. Put a time range that moves, such as *--start-time -7d*, on
*pipe-extract*.

# EXAMPLES

```
pipe-extract iotdb://edge | pipe-filter --rename root.db=root.site1 |
    pipe-send iotdb://cloud

pipe-filter --exclude-path 'root.**.debug' --end-time yesterday <all.pipe >some.pipe
```

# SEE ALSO

*tspipe*(7), *tspipe-processors*(7), *pipe-extract*(1)

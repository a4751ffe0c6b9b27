pipe-diff(1)

# NAME

pipe-diff - compare two IoTDB servers or sets of TsFiles by value, and mend the second

# SYNOPSIS

*pipe-diff* [_OPTION_]... _SOURCE_ _TARGET_

*pipe-diff* [_OPTION_]... _SOURCE_ _TARGET_ *--repair* [*--delete*] | *pipe-send* _TARGET_

# DESCRIPTION

*pipe-diff* reports the points that _TARGET_ lacks (missing), those that only it has (extra), and those where it has
another value (different). It exits with 0 if there are none and with 1 if there are some. Each side is a server, a
TsFile, a folder of them, or the data directory of a stopped server, as for *pipe-extract*(1); or csv:_FILE_, if its
columns name their devices as IoTDB's do. A file that cannot be read ends the run with 65.

Both sides are read at the same time into 64-bit digests of time windows. Where those disagree, the series is read
again by itself on both sides and compared point by point, so a row that was only in flight is not reported. Memory
grows with the number of series, not with their length; *--shard* divides it. Rows written after the start may not be
seen: while a pipe is running, give an *--end-time* that it has passed.

## What is equal

- A number equals the same number of another type: INT32 5, INT64 5 and DOUBLE 5.0. FLOAT 0.1 is not DOUBLE 0.1. A
  TIMESTAMP equals the same integer.
- TEXT, STRING and BLOB are equal if their bytes are.
- NaN equals NaN, and -0.0 differs from 0.0.
- Times are compared exactly, also between precisions. A bare TsFile is taken to be in milliseconds if the other side
  is and its times look so; otherwise give *--source-precision* or *--target-precision*.
- Alignment, encoding, compression, partitioning and series without points do not count, unless schema is included.

Points that either server's TTL hides, or will hide within ten seconds, are not compared. If the target's TTL hides
points that the source still has, a line on stderr says so.

## Selection and renames

A regular expression cannot be followed back from _TARGET_, so there is no *--rename-regex*: list such renames in a
*--rename-file*.

Paths and integer times are those of _SOURCE_. A *--path* that matches no series there ends the run with 66. A series
of _TARGET_ is compared if a selected path, after *--rename*, leads to it. With *--rename* and no *--path*, the target
is compared at the new paths and at the other devices that the source has, so data from other sites is not extra.

## The report

```
root.plant.pump1.flow: 3 missing, 1 different
  missing    3 points from 2024-01-04T00:00:02.000Z to 2024-01-04T00:00:04.000Z
  different  1 point at 2024-01-04T00:00:09.000Z: source 9.0, target 90.0
```

A range is a run of differences of one kind with no other point between them. Values are cut after 60 bytes.

With *--format json*, each series that differs is one line with these members:

*series*, *target_series*
	Its name on each side.

*missing*, *extra*, *different*, *unequal*
	The number of points of each kind; for *unequal*, of periods.

*ranges*, *more_ranges*
	The first *--max-ranges* ranges, and how many others there are. A range has a *kind*, a number of *points*, and
	the integer times *first* and *last* in *precision*. A different one also has *source* and *target*, each with the
	*type* and the *value*, as a string, of its first point. An unequal one has only *kind*, *source* and *target*,
	each with *type*, *points*, *first*, *last*, *precision* and *sum*.

## Schema, TTLs and grants

*--inclusion* takes the scopes of *tspipe-schema*(7), in both models; schema and auth need a server on each side. Each
item that a pipe with the same selection and renames would send is compared with the target's. The attribute values of
a table's devices are data, and are compared by default, whatever the times. What a pipe does not carry is not
compared, and is named on stderr.

```
series root.plant.pump1.flow: different
  encoding: source "RLE", target "PLAIN"
  tag unit: source "l/s", target none
user alice: missing
table works.scratch: extra
```

Items have the target's names. With a selection or a rename, the target may be shared, so its other users, roles and
templates are not extra, nor their grants. Its login never is. A database that is renamed into one of the target's is
not missing.

With *--format json*, each item is a line before those of the series. It has the *item*'s name, its *change* as in
*tspipe-jsonl*(5), its *kind* (missing, extra or different) and the *aspects* that differ. Each of those has *what*,
a *key* such as the tag's or the column's, and the *source* and *target* values, as strings or null.

## Quick comparison

*--quick* compares each series' count, first time, last time and sum in each time partition, and reports a period
where they disagree as unequal. These come from a server's statistics, or from those of the pages of files. Values are
read only where pages overlap or are cut, and where the sums alone disagree, since stored sums of equal points can.

It cannot see a changed value that is not a number, values that swap places or whose changes cancel, a change within
the rounding of the sum or beside a NaN or an infinity, or a point that moved between the first and the last.

## Repair

*--repair* writes the missing and different points to stdout as a stream, under the target's names and in the finer of
the two precisions, and exits with 0. The report goes to stderr, and only with *-v*. A failure ends the stream, so
*pipe-send*(1) fails too.

Extra points stay unless *--delete* is given. Points that have expired at the source are never deleted. A source that
is read by query needs READ\_DATA and READ\_SCHEMA on all that is selected, since what it hides would look extra. Files
know no TTL: rows that they lack are extra. Read the report before the first *--delete*.

Missing and different items are mended too, a TTL or a grant option also where the target has set its own. A server
cannot change a type, an encoding, a compression, an alignment or the order of columns, or remove an alias; the first
ten items that will still differ are named on stderr. *--delete* also removes extra tags, attributes and comments, and
drops extra items, users too, unless the source's login might not be shown them. One that still holds points stays.

# OPTIONS

@OPTIONS@

# EXAMPLES

Check yesterday's copy, and mend it if need be:

```
day='--start-time yesterday --end-time yesterday'
pipe-diff iotdb://plant iotdb://cloud $day ||
    pipe-diff iotdb://plant iotdb://cloud $day --repair | pipe-send iotdb://cloud
```

Check that a migration is whole:

```
pipe-extract iotdb://plant --inclusion all | pipe-send iotdb://cloud
pipe-diff iotdb://plant iotdb://cloud --inclusion all || echo 'they differ'
```

List the series of a backup that a site's copy lacks points of:

```
pipe-diff backup/ iotdb://cloud --rename root.db=root.site1 --format json |
    jq -r 'select(.missing > 0).series'
```

# SEE ALSO

*pipe-extract*(1), *pipe-send*(1), *tspipe-schema*(7), and *tspipe*(7) for exit statuses, time forms and status lines.

tspipe-processors(7)

# NAME

tspipe-processors - conditions, casts, renames, shifts, samples and aggregates

# DESCRIPTION

These are options of *pipe-filter*(1), and built-in processors of a pipe, whose
keys are in *tspipe-pipes*(5). Whatever the order of the options, they apply as:

. the selection
. *--where*
. *--cast*
. *--rename*, *--rename-file*, *--rename-database* and *--rename-table*
. *--rename-regex* and *--rename-table-regex*
. *--sample* or *--aggregate*
. *--shift*

For another order, run *pipe-filter* twice. Each series is treated by itself; a
table's series is one FIELD column of one device. Selecting and renaming decode
no page. The others decode only the series that they concern, with the other
columns of an aligned device.

A _LENGTH_ is a number and a unit, or several: 500ms, 1.5s, 1h30m. The units are
ns, us, ms, s, m, h, d and w, or _ticks_ for the stream's own. It must be a whole
number of ticks. A day is always 24 hours.

# CONDITIONS

```
condition  test | NOT condition | condition AND condition
           | condition OR condition | ( condition )
test       name = literal            also !=, <>, <, <=, >, >=
           name [NOT] BETWEEN literal AND literal
           name [NOT] IN ( literal, ... )
           name [NOT] LIKE 'text with % and _'
           name [NOT] REGEXP 'regular expression'
           name IS [NOT] NaN
literal    42 | -1.5e3 | 'text' | true | false
```

*--where* drops the points that do not meet the condition. It judges a point by
its own value, and never by the other columns of its row, which may travel in
another frame or another run. So a condition has one _name_, which is one of:

*value*
	Every series of the literals' kind. Series of other types pass.

a measurement or FIELD column
	That series of every device; the other series pass. If its type does not fit the
	literals, the run fails. An odd name goes in backquotes or double quotes.

a TAG column
	The whole device. A null tag meets no condition. A device without that column
	passes, as one does from TsFiles older than the column.

Integers and TIMESTAMP compare exactly. For a FLOAT or DOUBLE the literal is
first rounded to that type, so 0.1 equals 0.1. NaN meets only != and IS NaN,
and the NOT of any other test. Text and BLOB compare by their bytes. A DATE
compares as the text '2024-01-04', and fits only literals of that form, or '2024-01'
or '2024'. LIKE matches the whole text and has no escape character. REGEXP is
Perl's, and matches anywhere in the text.

If a single pass has no series for a condition, there is a warning. A condition
has at most 64 KiB and 64 levels of parentheses.

# CASTS

In *--cast* _SERIES_=_TYPE_, _SERIES_ is a pattern such as root.plant.\*\*.temp,
or a measurement's name, maybe with \*, for any device of either model. A table's
columns match in any case. If a single pass has no series for a cast, there is a
warning.

Numbers, TIMESTAMP and BOOLEAN (as 0 and 1) convert among each other. Anything
converts to text as *pipe-dump*(1) prints it, and text converts if it reads as a
number, true or false. Nothing converts to DATE.

A value that would change ends the run with 65, naming its series and time. With
*--round* it becomes the nearest instead, halves away from zero for integers. One
that is out of range, or NaN for an integer, is an error even then.

# RENAMES

Two series or tables of one run that would get one name end it with 65, naming
both. A collision with a series that only an earlier run sent is not seen.

## Map files

*--rename-file* has an old and a new path on each line, which mean what they do
for *--rename*. *table:*_NAME_ and *database:*_NAME_ stand for those of the table
model.

```
Old name;New name;Note
root.plant.line1;root.hall_a;moved in May
root.plant.line2.pump.t;root.hall_b.pump.temp
table:pumps;table:fans
```

Commas, semicolons, tabs, |, =, -> or blanks part them. Quotes, other columns, a
title, a header, empty rows, # comments, a BOM and any line ends are allowed. A
header such as _new,old_ or _to,from_ turns the columns round. A line with one or
three paths, a path that is renamed twice, and two that get one name are refused
before the run starts. A file has at most 32 MiB. *pipe-diff*(1) takes the same
option.

## Regular expressions

In *--rename-regex* _REGEX_=_NEW_, the last = parts the two. The expression is
Perl's, and is matched against the whole path of each series as IoTDB prints it.
A node of the result gets backquotes where it needs them.

Deletes and the definitions of series follow. Databases, TTLs, grants and the
places of templates are left out with a warning, since an expression does not say
where all below a path goes. *pipe-diff*(1) refuses the option, and a server
refuses such a copy of itself without *--allow-same-server*.

# SAMPLES

A sampler keeps some points unchanged, and always the first of each interval.
Intervals are *--interval* long, and one starts at *--interval-origin*.

*--sample first*
	Keeps no others.

*--sample change*
	Keeps a number that differs from the last one kept by more than *--deviation*,
	and any other value that differs at all.

*--sample swinging-door*
	Keeps the corners of a line of straight pieces, so that no dropped number is
	further than *--deviation* from it. The last point of each interval is a corner.
	Values that are not finite numbers are treated as by *change*.

For the last two, *--interval* is optional in a single pass. A point at most
*--min-gap* after the last one kept is dropped whatever its value, and one at
least *--max-gap* after it is kept.

# AGGREGATES

Each interval that has points gives one row, at the interval's first time. The
average of root.db.d.v is root.db.d.v.avg, and that of a table's column v is the
column v\_avg. A server cannot hold both root.db.d.v and a series below it, so add
a rename where the target has the points themselves too.

[[ *Function*
:< *Of*
:< *Type*
|  min, max
:  numbers, TIMESTAMP, DATE
:  the series'
|  avg, sum
:  numbers
:  DOUBLE
|  count
:  all
:  INT64
|  first, last
:  all
:  the series'

NaN counts for min and max only if there is nothing else, and makes avg and sum
NaN. A series gets the functions that its type has; if that is none, there is a
warning.

The definitions of series and tables follow *--aggregate* and *--cast*. Templates
that would not fit, and under *--aggregate* the TTLs and grants of single devices
and series, are left out with a warning.

# LATE ROWS, OVERWRITES AND DELETES

Renames, *--cast* and *--shift* treat them as any other point or delete.

*--where* judges late rows and overwrites as they come, and passes deletes on. If
a point is overwritten with a value that does not meet the condition, the target
keeps the old one. To have that deleted, give *pipe-extract* an *--interval* and
*--inclusion data*.

## Samples and aggregates, with a checkpoint or while following

Give *pipe-extract*(1) the same *--interval* and *--interval-origin*; without them
the stream is refused. A pipe does so by itself.

The source then sends every interval in which anything has changed whole, and the
filter works it out anew. The filter keeps nothing between runs, so a run that is
killed at any point and resumed gives what an unbroken one does. What has changed
is read from the source twice, and a follower reads its history by query even
with *--data-dir*.

[[ *At the source*
:< *With --inclusion data*
:< *Without deletes*
|  a late row or an overwrite
:  The interval's samples or aggregates are replaced.
:  Aggregates are replaced. New samples are written, and those that no longer count stay.
|  a delete
:  The same; an emptied interval loses them all.
:  As above, from the points that are left. An emptied interval stays as it was.

With deletes, other writers' points in such an interval of the target's series go
too.

The aggregates of an interval that is still open are written at the end of a run,
or every *--refresh-seconds* while following, and are overwritten as it grows. The
checkpoint waits for them, and the lag in the status does not count them. The
swinging door holds the newest point of each series back until a later one comes,
in this run or another.

## Samples and aggregates of any other stream

A single pass has each series in time order. A stream from *jsonl:* or *listen://*,
or several that are joined, may not. A point that is not later than the one before
it in its series, or a delete, then ends the run with 65. To sort such a stream,
send it to *tsfile:*_DIR_ and extract that.

With *--late skip* such points are left out, and counted in a warning. A delete
then still applies to samples, but not to aggregates. A listener with
*--checkpoint* is refused, since it cannot send an open interval again.

# DIFFERENCES FROM IOTDB

Its processors of the same names go by the order in which rows arrive, and
not by their times. Its tumbling sampler counts from the last row kept
and keeps whole rows; its swinging door keeps the point after each corner. Of its
operators, avg, max and min are here.

# EXAMPLES

```
pipe-extract iotdb://plant | pipe-filter --where 'temp between -40 and 150' \\
    --cast speed=FLOAT --round --rename-regex 'line(\\d+)=hall_$1' | pipe-dump
```

Minute averages, kept right from night to night:

```
pipe-extract iotdb://plant --path 'root.line1.**' --interval 1m \\
        --inclusion data --checkpoint minutes.db |
    pipe-filter --aggregate avg,max --interval 1m --rename root.line1=root.minutes |
    pipe-send iotdb://cloud --checkpoint minutes.db
```

```
pipe-filter --sample swinging-door --deviation 0.5 --max-gap 10m <day.pipe >thin.pipe
```

# SEE ALSO

*pipe-filter*(1), *pipe-extract*(1), *tspipe-pipes*(5), *tspipe-jsonl*(5), *tspipe*(7)

pipe-extract(1)

# NAME

pipe-extract - write the points of an IoTDB server, of TsFiles or of CSV as a stream

# SYNOPSIS

*pipe-extract* [_OPTION_]... _SOURCE_... *>* _STREAM_

# DESCRIPTION

*pipe-extract* resolves overwrites and deletions itself, so one pass holds each
point once. It goes partition by partition, and within one device by device, in
time order. root.\_\_system and root.\_\_audit are never read.

Addresses, patterns, times and exit statuses are described in *tspipe*(7).

# OPTIONS

@OPTIONS@

# SOURCES

## A server, by query

```
pipe-extract iotdb://reader@plant:6667
```

The login needs READ\_DATA on the selected series. A series that it can list but
not read is an error. Without READ\_SCHEMA the series are listed by a data query,
which a server with a 1 GB heap refuses somewhere above 50,000 series, and
aligned devices are written as not aligned. Views are left out.

A large pass without a checkpoint runs two queries at a time. Where rows came
out of order, each column of an aligned device is read by a statement of its
own, which is slower: a server returns stale values for several where three
files overlap. A value above the server's frame limit cannot be read by query.
For the table model, see *tspipe-tables*(7).

## A server, from its files

```
pipe-extract iotdb://localhost --data-dir /srv/iotdb/data
```

The server is flushed, and pages are copied from its files; only those that
overlap others, a deletion or an end of the time range are decoded. Compaction
and writes may go on meanwhile. Rows past their TTL are left out.

The login needs the SYSTEM privilege and sight of every TTL. The directory must
be the one that the server runs in, be its only data folder, and hold every
selected region; otherwise read by query. If a region moves to another DataNode
meanwhile, the run ends with 69.

## A cluster, from the files of each DataNode

Run one pipe on each DataNode, with its own *--data-dir*, its own checkpoint and
*--regions led*. Each sends the regions that its node leads, so together they
send every point once.

Start them together. A run ends with 69 if a region that it holds has no leader,
or if its node becomes the leader of one meanwhile. Runs at different times cannot
see that a leader changed between them; the next run of the new leader sends that
region whole. *--follow* does so at once, and follows only sealed files. A delete
is carried by the pipe that sent the points, while its node leads their region.

An *--interval* must divide the time partitions, since each may have another
leader.

## Files, folders, and a stopped server's directory

A folder is searched for \*.tsfile, with the .mods or .mods2 file of each.
Versions 3 and 4 are read. Every page is decoded once and held against its
statistics before it is passed on. The good files of a folder are read, each bad
one is named, and the exit status is 65. TsFiles have no checksums, so damage
inside a text value can go unseen.

Where files disagree, the later path on the command line wins. Files that a
server named rank as on the server: unsequence over sequence, then the higher
version. Files with other names beat those, in natural order.

A data directory, or its datanode folder, is read with the unflushed rows in its
WAL. If its server is running it is refused, unless *--sealed-only* is given.
TTLs are not known without the server, so expired rows that are still in the
files are written too.

A TsFile does not record the unit of its times, and a data directory only in
its confignode folder. Give *--precision* unless it is milliseconds.

## Text

csv:_FILE_, csv:_DIR_ and csv:- read CSV in IoTDB's layouts or as people save it;
see *tspipe-csv*(5). jsonl:_FILE_ reads a stream as text; see *tspipe-jsonl*(5).

## A server's own pipe

With listen://[_USER_@]_HOST_:_PORT_ it waits for servers that push with CREATE
PIPE, and runs until it is stopped. See *tspipe-listen*(7).

# CHECKPOINTS

With the same *--checkpoint* on *pipe-extract* and *pipe-send*, a run sends what
is new, late or overwritten since the last, in any partition. A run that was
interrupted resumes, and repeats only what was in flight.

Each series is remembered in windows of up to 1,024 points. New points are sent
alone, and so is a lone late or overwritten point in a window. A window with
several changes is sent whole, and so is one that has partly expired.

From files, a series is read again whenever a file that holds it has changed, so
every change is found. By query, the server's count, sum, extremes and first and
last time are compared for each series and partition:

- Text, booleans, dates, timestamps, and numbers whose sum cannot be exact
  enough (NaN, infinities, integers that add up to 2^53) are read again in every
  run.
- Other numbers are read again where the statistics differ. These cannot show a
  change that keeps them all, such as two values swapped; nor, in a partition
  that has also gained points, one below 1e-13 of the sum of its absolute values.
- So each run also reads a share of the numbers again in turn: 2%, and at least
  2 million points. A small source is thus compared point by point every time,
  and any other within 50 runs. *--reread-percent 100* compares everything.

A checkpoint knows what was sent, not what others did to the target since.
*pipe-diff*(1) finds that.

# FOLLOWING

*--follow* sends the history and then keeps the target up to date. It needs no
FLUSH, no setting on the server and only READ\_DATA. Without *--checkpoint* it
starts from the beginning each time.

*New rows*
	are found by polling each series' newest time, also while the history is still
	being sent. New series, devices and databases are picked up. Each series has its
	own position, so a wrong clock hides nothing; behind a row from the future, a
	series' further rows arrive as late ones. Under *pipe-send*'s rate limit, batches
	hold only what the limit lets through in their delay, so new rows queue behind little.

*The newest window*
	is each series' newest time partition, and the one that the clock is in. Once the
	history is sent, its statistics are checked every 4 to 6 seconds. The last two
	windows of text and booleans are read again each time, and those of numbers in turn.

*Everything else*
	is swept every *--sweep-seconds*, as a run from a checkpoint would.

Sweeps rest so that they keep a query running for at most *--sweep-budget* of
the time. On a large source they then take longer than the times above, and a
warning says so.

Either server may be away for any length of time. Memory stays bounded, and the
gap is filled when it is back. See *STATUS* in *tspipe*(7).

With *--data-dir*, the history comes from the sealed files and the rest by query.
With *--streaming=false* as well, only sealed files are followed: a row arrives
when the server flushes it, and until then it counts as lag. A folder of TsFiles
can be followed too. A file is read once it is whole, and the status is not
"caught up" while one is unfinished or damaged.

## Deletes

Without *--inclusion data.delete* the target keeps its rows, and a warning says
how many are gone from the source. With it, and with *--follow* or
*--checkpoint*, a window that may have lost points is made equal to the
source's. Nothing is deleted outside the series and windows that were sent, but
within them rows that others wrote to the target go too. A delete that a run
without this scope has already seen is not carried later; *pipe-diff*(1) with
*--repair --delete* removes such points. A dropped series is a matter of schema: see
*tspipe-schema*(7).

Expiry by TTL is never a delete, nor is a series that the login may no longer
read. A login without READ\_SCHEMA cannot see TTLs, so for it the oldest points
of a series are never deleted. The source must be a running server.

## Samples and aggregates

With *--interval*, which also goes with *--checkpoint*, each change is written as the
whole interval that holds it; see *tspipe-processors*(7).

## Cascades and loops

What a pipe wrote is forwarded, so A to B to C works. A to B with B to A goes
quiet: each point comes back once, unchanged, and is then known on both sides.
There is no order between the two servers, though. If both overwrite one point
before either change has crossed, or one overwrites a point that is still on its
way back, the two values may change sides for some sweeps, and either may win on
both. Do not carry deletes both ways.

*--forwarding-pipe-requests=false* leaves out what pipes wrote. Only a sealed file
records that, and only if it holds nothing else, so this needs *--data-dir* and
reads sealed files.

# EXAMPLES

```
pipe-extract iotdb://plant --path 'root.line1.**' --start-time 2024-01-04 |
    pipe-send iotdb://cloud

pipe-extract iotdb://plant --checkpoint night.db |
    pipe-send iotdb://cloud --checkpoint night.db

pipe-extract iotdb://edge --follow --checkpoint live.db |
    pipe-send iotdb://cloud --checkpoint live.db
```

```
parallel 'pipe-extract iotdb://plant --shard {}/4 --checkpoint {}.db |
    pipe-send iotdb://cloud --checkpoint {}.db' ::: 0 1 2 3
```

# SEE ALSO

*tspipe*(7), *pipe-send*(1), *pipe-filter*(1), *tspipe-checkpoint*(5),
*tspipe-csv*(5), *tspipe-schema*(7), *tspipe-listen*(7)

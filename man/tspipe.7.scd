tspipe(7)

# NAME

tspipe - copy and sync Apache IoTDB data with small Unix tools

# DESCRIPTION

```
pipe-extract SOURCE | pipe-filter | pipe-compress | pipe-send TARGET
```

The tools pass a framed, checksummed stream over stdin and stdout. Points travel
as TsFile pages, and a stage decodes only what it must.

A stage that fails ends its stream with its status and reason, and a stream
without an end is a failure too. So the last stage's exit status speaks for the
whole chain, without *pipefail*, and 0 means that every selected point is durable
at the target, unchanged.

Data goes to stdout and messages to stderr. A stream is never written to a
terminal. On a terminal the last stage shows progress and a summary; otherwise a
success is silent, unless *-v* is given or there is a warning.

# SERVERS

```
iotdb://[USER@]HOST[:PORT][,HOST:PORT]...
iotdbs://[USER@]HOST[:PORT][,HOST:PORT]...
```

The user is root and the port 6667 unless given. Several nodes must be of one
cluster. The password comes from *--password-file* or *IOTDB\_PASSWORD*, never
from the address; only the user root has a default, root. Of such a file the first
line counts, in UTF-8.

*iotdbs://* is TLS. The certificate must be for the host as it is written, and be
trusted by the system or by *--trust-store*, which is a PEM, PKCS12 or JKS file
whatever its name. Nothing falls back to plain text.

A cut link, a time-out, and a server that is starting, read-only or short of
memory are retried on the next node, with pauses that grow to 2 seconds, for
*--retry-seconds*. A refused login, certificate, right or schema is not.

# PATTERNS

A pattern starts with root and matches whole series paths, in their case.

[[ *Node*
:< *Matches*
|  \*
:  any one node
|  \*\*
:  one or more nodes
|  pump\*, \*\_temp
:  a node with any text in place of the \*
|  \`a.b\`
:  the node in the backquotes, which may hold dots and stars

root.plant matches no series; root.plant.\*\* matches all below it. A node that
IoTDB writes in backquotes only for being a number or having a hyphen may be
typed without them. *--path* selects in the tree model; *--database-name* and
*--table-name* select in the table model, as *tspipe-tables*(7) describes.

# SHARDS

*--shard* _I_/_N_ splits a job among _N_ pipes, numbered from 0. Each device is in
exactly one shard, and stays there whatever is added: the shard is the XXH64 of
its name, with the seed 0, modulo _N_. That name is the path as IoTDB prints it;
or the table and the tags that are not null, parted by slashes. A shard that gets
no device succeeds.

Each shard needs a checkpoint of its own, which refuses any other _I_ or _N_.
Series, attributes and deletes go with their device. Databases, templates and
tables go with every shard, and TTLs and auth with shard 0 alone. *pipe-diff*
takes a shard by the source's names.

# TIMES

[[ *Form*
:< *Example*
|  ISO 8601
:  2024-01-04, 2024-01-04T08:00:00.5+08:00, 2024-01-04 08:00
|  with dots or slashes
:  2023.08.23T08:00:00+00:00
|  an integer
:  1704326400000, in the source's precision
|  from now
:  -7d, -1h30m (ms, s, m, h, d, w), now, today, yesterday

Both ends are inclusive, and a day as the end means all of that day. A time
without an offset is in *--time-zone*, else in the local zone; one that clocks
there skip or show twice is refused. A zone is a name such as Asia/Shanghai, or
an offset: +08:00, UTC+8 and GMT+8 are all eight hours ahead of UTC.

# EXIT STATUS

[[ *Status*
:< *Meaning*
|  0
:  all done
|  1
:  pipe-diff found differences, or pipectl a pipe that is not well
|  64
:  usage
|  65
:  bad, cut or refused data
|  66
:  no such input, or a single pass whose --path matches no series
|  69
:  a peer is unreachable
|  74
:  I/O, such as a full disk
|  75
:  another run is using the checkpoint
|  77
:  login, certificate or rights

On SIGINT, SIGTERM or SIGHUP a tool ends its stream, pipe-send delivers and
records what it holds, and the tool then ends by that signal. A second signal
kills at once, which loses no recorded progress either. A stage whose reader has
gone ends quietly, by SIGPIPE.

# STATUS

*--status-fd* _N_ writes a JSON object a line, twice a second and at the end.

*tool*, *seconds*
	Which tool, and how long it has run.

*state*
	running, retrying, done or failed. The last line also has *exit\_status*.

*points*, *bytes*, *deletes*
	So far. For pipe-send: durable at the target, and sent after compression.

*rejected*, *expired*
	Points in the rejects file, and points that the target's TTL hides.

*fraction*, *eta\_seconds*
	Estimates, or null.

*last\_error*, *last\_error\_at\_ms*
	The last fault, even if a retry has cured it, or null; and when it was last met.

When the stream follows its source, pipe-send adds:

*complete\_at\_ms*, *lag\_seconds*
	The last moment, by the source's machine's clock, whose new rows are all durable
	at the target, and how long ago that was. Both are null until the history is sent.

*lag\_points*
	Points that are known of and not yet durable. While the target is away the source
	stops reading, so this is a lower bound.

*caught\_up*
	True only if nothing is pending, no fault is being retried, and the lag is under
	3 seconds. A late row or overwrite counts from when a sweep finds it.

# LIMITS

Input past a limit is refused before memory is taken for it.

[[ a frame, packed or not
:< 1 GiB
|  a page, stored or decompressed
:  256 MiB
|  the rows of a page
:  16,777,216
|  the text of a page, with its repeats written out
:  1 GiB
|  the rows of an aligned page, times its columns
:  268,435,456
|  a line of JSON
:  256 MiB, and 500,000 items
|  a path or name
:  64 KiB
|  codecs in a chain
:  8

Memory does not grow with the number of points or partitions, but with the series
and devices in one time partition. A million series from files take under
512 MiB in each tool, and *pipe-diff* about 600 bytes more for each series that
differs. *--shard* divides that. At most a quarter of *ulimit -n* is used for the
files of a source.

# EXAMPLES

Every night, what is new, late or overwritten:

```
pipe-extract iotdb://plant --checkpoint night.db |
    pipe-send iotdb://cloud --checkpoint night.db
```

Prove that both sides agree, and mend the target if they do not:

```
pipe-diff iotdb://plant iotdb://cloud ||
    pipe-diff iotdb://plant iotdb://cloud --repair | pipe-send iotdb://cloud
```

Live from a site to the cloud, under the site's name:

```
pipe-extract iotdb://edge --path 'root.db.**' --follow --checkpoint site1.db |
    pipe-filter --rename root.db=root.site1 |
    pipe-send iotdb://cloud --checkpoint site1.db
```

Across an air gap:

```
pipe-extract iotdb://plant | pipe-compress --compressor zstd >copy.pipe
pipe-send iotdb://cloud <copy.pipe
```

From CSV and back:

```
pipe-extract csv:valve.csv --device root.rig.valve | pipe-send iotdb://cloud
pipe-extract iotdb://cloud --path 'root.rig.**' | pipe-dump --format csv
```

_docs/recipes.md_, in _share/doc/tspipe_ under _/usr_ or _/usr/local_, has these at
more length, with a migration and the move from CREATE PIPE.

# ENVIRONMENT

*IOTDB_PASSWORD*, *IOTDB_TRUST_STORE_PASSWORD*, *IOTDB_KEY_STORE_PASSWORD*
	Each stands in for its option: *--password-file*, *--trust-store-password-file*
	and *--key-store-password-file*.

*HOME*
	What ~/ means in a _FILE_ or _DIR_, also where a shell leaves it, as in
	tsfile:~/copy or *--checkpoint*=~/night.db.

*TZ*
	The local zone.

# FILES

_tspipe-sync@.service_, _tspipe-sync@.timer_
	A nightly run under systemd, as the user tspipe. The instance _NAME_ reads
	SOURCE, TARGET, EXTRACT\_OPTIONS and SEND\_OPTIONS from
	_/etc/tspipe/NAME.conf_, and keeps its checkpoint in _/var/lib/tspipe_.

# SEE ALSO

*pipe-extract*(1), *pipe-filter*(1), *pipe-compress*(1), *pipe-send*(1),
*pipe-dump*(1), *pipe-diff*(1), *pipectl*(1),
*tspipe-tables*(7), *tspipe-schema*(7), *tspipe-processors*(7),
*tspipe-listen*(7), *tspipe-bats*(7), *tspipe-pipes*(5), *tspipe-csv*(5),
*tspipe-stream*(5), *tspipe-jsonl*(5), *tspipe-checkpoint*(5)

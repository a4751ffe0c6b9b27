tspipe-pipes(5)

# NAME

tspipe-pipes - the statements, parameters, settings, plugins and files of pipectl

# STATEMENTS

```
CREATE PIPE [IF NOT EXISTS] name
    [WITH SOURCE (key = value, ...)]
    [WITH PROCESSOR (key = value, ...)]
    WITH SINK (key = value, ...)
CREATE PIPE [IF NOT EXISTS] name (key = value, ...)     -- the sink's
ALTER PIPE [IF EXISTS] name
    {MODIFY | REPLACE} {SOURCE | PROCESSOR | SINK} (key = value, ...) ...
START PIPE name
STOP PIPE name
DROP PIPE [IF EXISTS] name
SHOW PIPES
SHOW PIPE name
CREATE PIPEPLUGIN [IF NOT EXISTS] name [AS 'class'] USING URI 'file'
DROP PIPEPLUGIN [IF EXISTS] name
SHOW PIPEPLUGINS
```

The text is UTF-8, of at most 4 MiB. Keywords, keys and the names of plugins
match in any case; the names of pipes do not. EXTRACTOR is SOURCE, and CONNECTOR
is SINK. Comments start with *--* or stand in */\* \*/*. Semicolons between
statements and commas between parameters are optional, and signs may be
full-width. A name, key or value is a word, or stands in single, double or back
quotes, within which that quote is written twice. A pipe's name is any 1 to 80
bytes without control characters.

A pipe can be created while its servers are down. An unknown key, a bad value or
two forms of one key are refused, with their place and the nearest valid word.

## ALTER

MODIFY replaces the parameters that it names, in whatever form they were given.
REPLACE drops the part's others, except the source's *url*. So does a MODIFY
that names another processor, or switches to or from a custom sink. One that
switches to or from http:// drops the stored *password-file*. A running pipe
restarts, and a stopped one stays so.

The pipe keeps its progress if only times, scopes, modes, logins or the way of
sending change. It starts over, and says so, if its paths, processor, plugin
parameters, *precision* or *forwarding-pipe-requests* change, or if the new source
or target shares no node with the old. Starting over sends everything again and deletes
nothing. If another server has taken an old address, the checkpoint refuses it:
use *pipectl alter --start-over*.

## SHOW PIPES

*ID*, *CreationTime*
	The time is local.

*State*
	RUNNING, or STOPPED, which a pipe without its supervisor is too. DROPPED
	pipes are listed only by *pipectl show --all*.

*PipeSource*, *PipeProcessor*, *PipeSink*
	The parameters. Values are masked if their key holds passw, passphrase, pwd,
	secret, token, credential, authorization, or api, access or private key, and
	does not end in -file.

*ExceptionMessage*
	The fault that lasts now; see HEALTH in *pipectl*(1).

*RemainingEventCount*, *EstimatedRemainingSeconds*
	The points known to be waiting, and the time that they should take. Both can
	be Unknown, as when the source cannot be read.

# PARAMETERS

A key may have its part as a prefix: *source.* or *extractor.*, *processor.*,
*sink.* or *connector.*. A part takes up to 256 parameters of 64 KiB each.
Relative paths, ~/, relative times and times without an offset are fixed when they
are given, and stored so. Patterns and times are described in *tspipe*(7).

## Source

*source*, *extractor*
	iotdb-source, or iotdb-extractor. There is no other.

*url*
	What *pipe-extract*(1) reads: iotdb://HOST:PORT,..., iotdbs:// for TLS, the
	path of TsFiles or of a data directory, or for a snapshot csv:FILE or
	jsonl:FILE. Default: the setting *pipe_source_url*, which is then stored with the pipe.

*user*, *username*; *password*; *password-file*
	The login. Default: root, with the password root. A file is read at each start.

*ssl.trust-store-path*, *ssl.trust-store-pwd*
	For iotdbs://, as for the sink.

*data-dir*
	The server's data directory, if it is on this machine: the history is then
	copied from its files, which is fastest. Default: read by query.

*regions*
	With led, and *data-dir*: only the regions that this DataNode leads; see
	*pipe-extract*(1). Default: all.

*precision*
	ms, us or ns: the unit of times in bare TsFiles.

*csv.device*, *csv.table*, *csv.type*, *csv.time-unit*, ...
	For csv:, each CSV option of *pipe-extract*(1) under its name. One that repeats
	takes a list, parted by commas; *csv.aligned* takes true or false. A table's
	database is *default-database*. See *tspipe-csv*(5).

*inclusion*
	What is carried, parted by commas: all, data, data.insert, data.delete,
	schema, schema.database, schema.timeseries, schema.ttl, auth. Default:
	data.insert.

*inclusion.exclusion*
	What is taken out of that. Default: nothing.

*path*
	Patterns of the series to carry, parted by commas. With no pattern of either
	model, both are carried whole.

*database-name*, *database*; *table-name*, *table*
	One regular expression each, for the databases and tables of the table model.

*capture.tree*, *capture.table*
	Whether that model is carried. Default: if it has a pattern, or neither has.

*default-database*
	The database of the tables in files that do not record one.

*pattern*, *pattern.format*
	Instead of *path*, a prefix: root.db is also root.db1. With the format iotdb,
	or with a \* in it, it is a *path*.

*path.exclusion*, *exclude-path*
	Patterns of series to leave out.

*shard*
	I/N: only that part of the devices; see *tspipe*(7). filter-processor takes it
	too.

*start-time*, *history.start-time*; *end-time*, *history.end-time*
	The first and the last time to carry, for the history and new rows alike.
	Default: no bound.

*time-zone*
	The zone of those times, and of the times in csv:. Default: the local one.

*history.enable*
	With false and no *start-time*, the start time is the pipe's creation. So it
	goes by the rows' own times, not by when they were written. Default: true.

*mode.snapshot*
	With true, the pipe sends what is there, logs the count and drops itself. If
	no series matches, it says so and tries again. Default: false.
	*realtime.enable*=false and *mode*=snapshot or query mean true; *mode*=live or
	subscribe means false.

*mode.streaming*
	With true, the default, the source is polled twice a second. With false, every
	five seconds, and with *data-dir* only sealed files are followed.
	*realtime.mode*=batch or file means false; stream, hybrid, log or forced-log
	means true.

*mode.strict*
	With false, a page across an end of the time range may pass whole. A pipe that
	follows or keeps a checkpoint is always strict. Default: true.

*forwarding-pipe-requests*
	With false, what pipes wrote is left out. Only sealed files record that, so
	it needs *data-dir*, and rows go when the server has flushed them. Default:
	true.

*poll-seconds*, *sweep-seconds*, *sweep-budget*, *reread-percent*
	The options of *pipe-extract*(1). Each pipe polls by itself, so give dozens of
	pipes on one small server a longer *poll-seconds*.

With a *url* of listen://HOST:PORT the pipe receives what servers push; see
*tspipe-listen*(7). *user* and the password are then the login that senders must
give, *inclusion* is all by default, and the keys for history, modes, polling and
sweeps are refused. These are its own:

*spool-bytes*
	The size at which senders must wait. Default: 8G.

*ssl.key-store-path*, *ssl.key-store-pwd*
	A PKCS12 or PEM file with the key and certificate, and its password. With it
	the port takes only TLS.

## Processor

*processor*
	do-nothing-processor, filter-processor, one of the four below, or a custom plugin.
	Default: filter-processor if there is any other key, else do-nothing-processor.

*path*, *path.exclusion*, *database-name*, *table-name*
	For filter-processor, which is *pipe-filter*(1): patterns, as for the source.

*rename*, *rename-database*, *rename-table*
	For filter-processor: OLD=NEW pairs of paths, databases or tables, parted by
	commas.

*where*, *rename-regex*, *rename-table-regex*
	The options of *tspipe-processors*(7); semicolons part several.

*cast*, *cast.round*, *shift*, *rename-file*, *rename-file.encoding*
	Likewise; commas part several casts. A map file is read at each start, and the
	checkpoint refuses one whose renames have changed.

The next four have IoTDB's names, keys and defaults, and also take the keys of
filter-processor. *tspipe-processors*(7) says what each keeps, and what it does with
late rows.

tumbling-time-sampling-processor
	*--sample first*, in intervals of *tumbling-time.interval-seconds*, 60.

changing-value-sampling-processor
	*--sample change*, with *changing-value.compression-deviation*,
	*changing-value.min-time-interval* and *changing-value.max-time-interval*. The last
	two are in the source's precision, or have a unit. It starts afresh every
	*interval-seconds*, 3600.

sdt-sampling-processor
	*--sample swinging-door*, with *sdt.compression-deviation*, *sdt.min-time-interval*,
	*sdt.max-time-interval* and *interval-seconds*. A snapshot then keeps no checkpoint,
	so that it can send the last point of each series.

aggregate-processor
	*--aggregate* _operators_, in intervals of *sliding.seconds*, 120.
	*output.measurements* names the results. *output.database* replaces root and the
	node after it, as *rename-regex* would. An open interval is written every
	*output.max-delay-seconds*, or every 30 if that is absent or negative.
	*windowing-strategy* can only be tumbling.

*sliding.boundary-time*, *late*
	For those four: *--interval-origin* and *--late*.

*down-sampling.split-file*, *down-sampling.memory-limit-in-bytes*, *output.min-report-interval-seconds*
	Checked, but without effect.

## Sink

*sink*, *connector*
	iotdb-thrift-sink, the default, for which iotdb-thrift-async-sink and
	iotdb-thrift-sync-sink are other names; iotdb-thrift-ssl-sink; do-nothing-sink,
	which only counts and ignores the other keys; http-sink and exec-sink, which a
	*url* of their kind implies; or a custom plugin. The names that start with
	iotdb- or do-nothing- may end in -connector.

*node-urls*
	HOST:PORT of any of the target's DataNodes, parted by commas. A pipe back into
	its own source fails, unless *rename* moves the series.

*allow-same-server*
	With true it may go there all the same, as *output.database* and *rename-regex*
	need. Keep the results out of the source's *path*, or the pipe reads them again.
	Default: false.

*ip*, *host*; *port*
	One node, instead. The port is 6667 by default.

*url*
	Instead, any target of *pipe-send*(1), such as tsfile:DIR, or for a snapshot
	file:FILE. Leave *sink* out unless it is a server.

*user*, *username*; *password*; *password-file*
	The login. Default: root, with the password root.

*ssl.enable*
	true is the same as iotdb-thrift-ssl-sink. The certificate must be for the
	host as *node-urls* names it.

*ssl.trust-store-path*, *ssl.trust-store-pwd*
	A JKS, PKCS12 or PEM file of the certificates to trust, and its password.
	Default: the system's authorities. It is refused without TLS.

*batch.enable*
	With false, points go as soon as a connection is free. Default: true.

*batch.max-delay-seconds*, *batch.max-delay-ms*
	The longest that a point waits for its batch to fill. Default: 1 second.

*batch.size-bytes*
	The size of a full batch, up to 1G. Default: 16\*1024\*1024, or 16M.

*compressor*
	Any of snappy, gzip, lz4, zstd and lzma2, applied in that list's order.
	For a *url* of file:, dense may come first; see *pipe-compress*(1). Default:
	none.

*compressor.zstd.level*
	From -131072 to 22. Default: 3.

*rate-limit-bytes-per-second*
	For a server, a URL, a command or a plugin, counted after compression; 0 or less for none.
	Default: -1.

*load-tsfile-strategy*
	With sync, the default, the target answers when a file is loaded. With async it
	answers at once and never reports a failed load; such a pipe keeps no
	checkpoint, and sends everything again at each start.

*format*
	hybrid, the default, and tsfile send files. tablet sends rows and flushes them,
	which needs the SYSTEM privilege. No format converts a value inexactly.

*connections*, *parallel.tasks*
	1 to 64. Default: 2.

*header-file*, *token-file*, *proxy*, *proxy.password-file*
	For an http:// or https:// *url*: the options of *pipe-send*(1). It also takes
	*password-file*, the trust store, and gzip as the *compressor*.

*time-format*, *time-zone*, *csv.layout*, *csv.quoting*, *csv.header-types*, *skip-unfit*
	For such a *url*, or exec:COMMAND, whose *format* is jsonl, csv or line: the options
	of *pipe-send*(1). Give a command its full path.

*rejects*, *tsfile-version*
	The options of *pipe-send*(1).

# SETTINGS

_pipectl.properties_ in the home folder has a _key_*=*_value_ a line, and
comments that start with *#* or *!*. A backslash is an ordinary character. The
last line for a key counts, and an unknown key is an error. While the file is
bad, running pipes keep the earlier settings and show the error.

*pipe_all_sinks_rate_limit_bytes_per_second*
	What the pipes of this home may send together, to servers and plugins; 0 or
	less for no limit. Running pipes take a new value within three seconds. The
	limit holds on average: up to a second that went unused can be made up, and a
	request goes in one piece once it is paid for. Default: -1.

*pipe_source_url*
	The source of a new pipe that names none. Default: iotdb://127.0.0.1:6667.

*pipe_lib_dir*
	The folder of the custom plugins, relative to the home. Default: ext/pipe.

*pipe_sink_timeout_ms*
	How long a sink waits for a reply, or for a plugin to take a batch, from a
	pipe's next start. Default: 900000.

*pipe_sink_max_client_number*
	The most *connections* of one pipe, from its next start. Default: 16.

*pipe_subtask_executor_max_thread_num*, *pipe_sink_selector_number*
	Checked, but without effect: each stage is a process, and each connection has
	its own thread, so there is no pool to size.

*pipe_receiver_file_dir*
	The folder that holds a spool for each pipe from listen://, under the pipe's
	name. A spool outlives its pipe, since it may hold what was acknowledged and not
	delivered. Default: receiver, in the home.

# PLUGINS

A custom plugin is an executable in *pipe_lib_dir*, named with letters, digits,
\_, . and -. CREATE PIPEPLUGIN copies a script or program there from a path or a
file: URI, and ignores the class. DROP PIPEPLUGIN removes it, unless a pipe uses
it. A jar is no plugin.

A processor runs once, between *pipe-dump --format jsonl* and *pipe-extract
jsonl:-*. A sink runs once for each batch, under *pipe-send exec:*, and
acknowledges it with status 0. *tspipe-jsonl*(5) has the lines and the rules.

A plugin runs in _/_, without arguments. *PIPE_NAME* is the pipe's name, and
*PIPE_PARAMETERS* a JSON object of its part's keys, in lower case and without
the prefix; the *batch.* keys and the rate limit are the sink's own. It gets no
password of the source or of a built-in sink. Its stderr goes to the log.
Its children end with the pipe; only one that makes itself a daemon can outlive
a supervisor that is killed.

_examples/plugins_ has a processor, *scale*, and a sink, *append-csv*:

```
CREATE PIPEPLUGIN scale USING URI 'examples/plugins/scale';
CREATE PIPEPLUGIN append-csv USING URI 'examples/plugins/append-csv';
CREATE PIPE fahrenheit
WITH PROCESSOR ('processor'='scale', 'measurement'='temp',
                'factor'='1.8', 'offset'='32')
WITH SINK ('sink'='append-csv', 'file'='/var/lib/plant/points.csv');
```

# FILES

Each pipe has a folder _pipes/NAME_ in the home, of mode 0700. In _NAME_, every
byte but letters, digits, \_ and - is written %XX. The last 100 dropped pipes
keep their folders, without parameters or checkpoint.

_pipe.json_
	The definition, of mode 0600, with passwords in the clear. It is replaced
	whole and synced, so a crash leaves the old one or the new.

_checkpoint-EPOCH.db_
	What the target holds; see *tspipe*(7).

_log_, _log.1_
	Up to 1 MiB each.

_status.json_, _supervisor.lock_
	The supervisor's own, as are _rate_, _edit.lock_ and _run.lock_ in the home.
	Use *pipectl show --json*.

This is version 1 of _pipe.json_; a later version is refused, and not changed.

```
{
  "version": 1, "name": "a2b", "state": "RUNNING", "finished": false,
  "created_ms": 1704326400000, "changed_ms": 1704326400000,
  "revision": 1, "epoch": 1,
  "source": {"url": "iotdb://plant"},
  "processor": {},
  "sink": {"node-urls": "cloud:6667"}
}
```

*state* is what the pipe should be doing, and *finished* marks a snapshot that
dropped itself. *revision* counts the changes, and *epoch* the fresh starts.

# SEE ALSO

*pipectl*(1), *tspipe-jsonl*(5), *tspipe*(7),
*tspipe-listen*(7)

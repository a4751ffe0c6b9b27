pipe-send(1)

# NAME

pipe-send - deliver a stream to an IoTDB server, a web server, a command or files

# SYNOPSIS

*pipe-send* [_OPTION_]... _TARGET_ *<* _STREAM_

# DESCRIPTION

Exit status 0 means that every point of the stream is durable at the target,
unchanged. If the stream is cut or ends in a failure, the sound frames before
that are still delivered, and the status is that of the failure. If stdin is a
regular file, it is checked whole, for damage and for clashes, before anything
is written.

Sending a stream twice is harmless. Sending an old stream after a newer one
brings the old values back; a checkpoint refuses that.

# OPTIONS

@OPTIONS@

# TARGETS

*iotdb://*..., *iotdbs://*...
	A server, by its pipe protocol. The login needs WRITE\_DATA, and WRITE\_SCHEMA
	for new series. For tables, see *tspipe-tables*(7).

*http://*..., *https://*...
	A POST for each batch of text; see *SENDING OVER HTTP*.

*exec:*_COMMAND_
	A run of the command for each batch of text; see *tspipe-jsonl*(5).

*tsfile:*_DIR_
	TsFiles of one time partition each, named so that later ones win. A change, such
	as a delete, is an error.

*file:*_FILE_
	The stream itself. It replaces _FILE_ only when it is whole and on disk. With a
	checkpoint it never replaces a file, which may not have been carried yet.

*acks:*
	The *--checkpoint*, for the output of *--acks*.

*null:*
	Nothing.

A killed run may leave a draft named .tspipe-\* beside its files.

# SENDING TO A SERVER

Points go as TsFiles, each within one of the target's time partitions, loaded
with conversion off. That is the only request which is durable when it is
acknowledged. Each device keeps to one connection, with one request in flight,
so later values win. A batch goes when it is full or has waited
*--batch-max-delay-seconds*, and grows while the one before is in flight. Behind
*--follow* it leaves as soon as the source has no more, if the one before left
about that long ago.

A cluster that keeps several copies inserts a file as rows while a replica is
away, and does not say so. There each file is followed by a FLUSH of its
database, which needs the SYSTEM privilege; without it, such rows are only as
durable as any insert. They are then on their leader's disk, and the cluster
brings them to the other replicas in its own time. A run goes on while a
DataNode is away, if each region has another.

With *--format tablet* rows are sent instead, and count as durable after a FLUSH.
A value above the server's frame limit cannot go that way.

Series are created with the encoding of their pages. Pages in CAMEL and SPRINTZ,
and floats in RLE, TS\_2DIFF and RLBE, are first recoded without loss, since
server versions disagree on them or change their values when they compact.

When some columns of an aligned device are written into rows that the target
already has, the other columns are read from it and written too. A server would
otherwise bring back overwritten values when it compacts three files that hold
such a row. This is not done for more than a million values at once, as in the
full pages of a device with over 100 columns; *pipe-diff*(1) finds any such
value.

A copy of a server onto itself is refused, unless every series is renamed to
another place or *--allow-same-server* is given.

A login that can see no database cannot learn the target's partition interval,
and a week is assumed. If it is much shorter, grant READ\_SCHEMA: a server loads
a file of more than ten partitions as rows, which are not durable at once.

## Clashes

Each series is held against the target's schema before it is sent. It is adapted
where no value changes:

- alignment, either way;
- a type that holds each value exactly, such as INT32 5 as DOUBLE, or TEXT as
  STRING;
- a time precision that holds each time exactly.

Anything else fails with status 65, naming the series and both types. So do
floats that the series' encoding at the target would round (RLE and TS\_2DIFF
are taken to keep two decimals), and a name that is an alias there. The login
needs READ\_SCHEMA or WRITE\_SCHEMA for this; without, the server refuses the
file. The schema is looked up again every five minutes and after a refusal.

A stream without a precision is taken as milliseconds only if the target uses
them and the times are believable as such.

With *--rejects*, refused points are appended to a file that only its owner can
read, the rest goes on, and the status is still 65. A checkpoint moves past
them, so that file is their record. Mend the target, or the stream with
*pipe-filter*, send the file again, and remove it.

Points older than the target's TTL are sent, and hidden by the server. Their
number is reported on stderr; the exit status stays 0.

# BATCHES OF TEXT

A URL or a command gets one batch at a time, each whole in itself, in the *--format*
jsonl, csv or line of *pipe-dump*(1). Only jsonl holds deletes and other changes;
in csv and line they end the run with 65. Attribute values are left out of those
two with a warning. After a fault or a crash a batch may come again.

*--batch-size-bytes* counts the text before compression. A batch of JSON lines ends
with the line that fills it, and the others are cut by an estimate on the safe side.

# SENDING OVER HTTP

[[ *Reply*
:< *Outcome*
|  2xx
:  The batch counts as durable, and the checkpoint may move.
|  408, 425, 429, 5xx but 501 and 505; a cut link, a time-out
:  Retried for --retry-seconds, with pauses that grow to 5 seconds and are never shorter than Retry-After. Then 69, and at once if Retry-After is beyond that time.
|  401, 403, 407, an untrusted certificate
:  77
|  3xx
:  65. No redirect is followed, so neither credentials nor points go elsewhere.
|  any other
:  65, with the start of the reply

*--compressor gzip* compresses the requests; the stream's own compression is not
taken over. *--trust-store* replaces the system's authorities.

Secrets come from files, which are read at the start: *--token-file*,
*--header-file*, or *--password-file* for Basic authentication as the user in
https://_USER_@_HOST_. *IOTDB\_PASSWORD* is never sent. A password in the URL is
refused, and so is a query key such as p or token, which goes into the header file:

```
# The organisation's key
X-Api-Key: 6f1d0c
?token=9b27e4
```

Messages name only the scheme, host and port, and hide these values where a reply
repeats them. A checkpoint belongs to one URL. libcurl is loaded when such a target
is opened.

# ACROSS SSH OR AN AIR GAP

The checkpoint stays at home when the target is reached through another machine:

```
pipe-extract iotdb://plant --checkpoint night.db | pipe-compress |
    ssh gateway pipe-send iotdb://cloud --acks |
    pipe-send acks: --checkpoint night.db
```

The same works with files in place of the pipes, if the acknowledgements are
carried back before the next extraction. Those of a stream that is out of date
are refused.

Where nothing comes back, keep a checkpoint on each side. Each day's file then
holds what changed since the day before, and the far side takes the days only in
order. A day that was interrupted resumes when it is sent again.

```
pipe-extract iotdb://plant --checkpoint out.db | pipe-compress |
    pipe-send "file:$(date +%F).pipe" --checkpoint out.db

pipe-send iotdb://cloud --checkpoint in.db <2024-01-04.pipe
```

# EXAMPLES

To InfluxDB or VictoriaMetrics:

```
pipe-extract iotdb://plant --path 'root.line1.**' |
    pipe-send 'http://collector:8080/write?db=plant' --format line --compressor gzip
```

# SEE ALSO

*tspipe*(7), *pipe-extract*(1), *pipe-diff*(1), *tspipe-checkpoint*(5)

tspipe-listen(7)

# NAME

tspipe-listen - receiving what a server's own pipe pushes

# SYNOPSIS

*pipe-extract* listen://[_USER_@]_HOST_:_PORT_ *--checkpoint* _FILE_ [_OPTION_]...

# DESCRIPTION

A listener stands where a pipe of IoTDB expects another server. Use it when the
source can connect out but not be reached, or to carry logins with their
passwords, which no query shows. At the sender:

```
CREATE PIPE up WITH SOURCE ('inclusion'='all')
    WITH SINK ('node-urls'='relay:6668', 'username'='root', 'password'='...')
```

It takes TsFiles with their mods, tablets, deletes, schema and auth, of both
models, with any compressor and in slices, from any number of senders. It runs
until it is stopped. A server's pipe sends only what has been flushed, and sends
schema and auth only if its ConfigNode and schema regions use Ratis, as they do by
default.

A request is read through, written to the spool and synced before it is
acknowledged. One that is damaged, unknown or cannot be stored is refused and
named in a warning; its sender keeps it and tries again.

*--inclusion* is *all* by default, so the sender's pipe decides. What lies outside
it is acknowledged and not kept. *--path* and the other selections apply as
elsewhere. *--precision* must be the senders', and is ms unless the spool has
another.

# LOGIN AND TLS

A sender must give _USER_, which is root by default, and the password from
*--password-file* or IOTDB\_PASSWORD. Only root on a loopback address has a
default, root. Whoever has this login can do at the target what the chain can.

With *--key-store* the port takes only TLS. The sender's pipe then needs
'sink'='iotdb-thrift-ssl-sink', 'ssl.trust-store-path' and
'ssl.trust-store-pwd'. Without TLS, the login and users' new passwords cross the
network as text.

Each connection has a thread. One that has not logged in gets 10 seconds and
16 KiB, and the oldest of 128 such makes way for a new one. One that is silent
for 10 seconds in the middle of a file is cut if others lack room. There are 512
connections at most.

# WHAT BECOMES OF A REQUEST

[[ *Request*
:[ *Frames*
|  Files, tablets
:  Points
|  Deletes
:  A delete for each series that was sent points there
|  TTLs; drops of series, templates and databases of the tree
:  The changes of *tspipe-schema*(7)
|  All other schema, and auth
:  A relay: the sender's own bytes

A relay is classified by the scopes of *tspipe-schema*(7). All about tables is
*schema.timeseries*, their TTLs too. A relay about a user holds the password or
its hash, so keep such a stream private; *pipe-dump --format jsonl* shows it. A
server and *file:* take relays, as do targets that are sent JSON lines. One that
holds only points fails.

A relay cannot be rewritten. A selection passes it if it lies wholly within, and
leaves it out if it lies wholly outside. A rename passes it if it touches nothing
that moves. Otherwise the run fails with 65, and the request stays in the spool. So
does it for a relay about series under *--cast* or *--aggregate*.
Then select in the sender's pipe, or give *--exclusion*.

## Order

A sender's databases, series and points travel on different connections, and
overtake each other. So points wait up to 20 seconds for their series or table,
and series for their database or template, if the sender sends schema.

*pipe-send* sets aside a relay that the target will not take, and tries it again
after later ones. After a minute, or *--retry-seconds* if that is less, it is a
clash: the run fails with 65, or with *--rejects* warns and goes on. Only a change
to something that has been dropped meanwhile is left out with a warning.

## What others have put at the target

The administrator, the login of *pipe-send* and that login's roles are never
altered. A user that the target had already keeps their password, and gains the
grants. A user or role is dropped only if this pipe made it and it has no grants
from elsewhere. A grant that the pipe found there is not revoked.

A delete reaches only series that came from the same sender under this checkpoint,
between the first and
the last time that it sent of each. Another writer's points in that span of the
same series go too. Senders that share a listener share its users, roles,
templates, TTLs and tables.

A drop in the tree model follows *tspipe-schema*(7). In the table model the points
that were sent are deleted first. A table, a column or a device is then dropped
only if this pipe made the table and no points are left in it; a database, only if
that is so of all its tables. Attribute values and empty columns that others have
added to such a table go with it. Only a table that this pipe made is altered.
Whatever stays is named in a warning.

# THE SPOOL

The spool is the folder *--spool*, by default tspipe/spool/_PORT_ in
XDG\_STATE\_HOME or ~/.local/state. It is for its owner alone (mode 0700), and for
one listener at a time. Requests leave it once *pipe-send --checkpoint* has
recorded them, in the same file. The checkpoint belongs to that spool, and refuses
another.

When the spool holds *--spool-bytes*, or the disk is full or fails, senders are
told to try later. The limit must exceed the largest TsFile.

Without *--checkpoint* nothing says what has arrived. So nothing leaves the spool,
each start writes all of it again, and in the end it is full.

## Format

The file _tspipe-spool_ has four lines. Another version is refused.

```
version 1
id UUID
precision ms
trimmed CONFIG SCHEMA DATA
```

Each request is a folder _NUMBER_._LANE_. Numbers have 20 digits and count from 1
in the order of arrival. The lane is *config*, *schema* or *data*, and those up to
its number after *trimmed* are gone. A folder *arriving-*\* was never acknowledged,
and is removed at the start. No name comes from a sender.

The folder holds _request_, and for a file _points.tsfile_, maybe with
_points.tsfile.mods2_ or _points.tsfile.mods_. Numbers in _request_ are big-endian,
and a string is an i32 length, -1 for none, and UTF-8:

[[ *Field*
:[ *Holds*
|  4 x u64
:  XXH3 of those three files, where a missing one is empty, and of the rest of this one
|  i16
:  IoTDB's type of request; 5 for any TsFile
|  string
:  The sender's cluster id
|  string
:  The table database of a TsFile or a delete
|  u8
:  1 if the sender says that it sends the file's series too
|  the rest
:  The body, uncompressed. A snapshot's is as in *tspipe-stream*(5)

A request that is damaged ends the run with 65. Remove its folder to go on without
it.

# LIMITS

- Schema and auth do not cross versions: the target must run the sender's. Points
  and deletes do.
- A request may have 1 GiB, and a snapshot of schema 512 MiB. A relay that is no
  snapshot must fit the target's frame limit.
- The insert nodes of a 1.3 pipe are refused: give it 'format'='tsfile'. So are
  views of the tree model, and tablets with ATTRIBUTE columns.
- A TTL on root.\*\* is not carried, and is named in a warning.
- A file that its sender pushes only after a delete or a drop of its points brings
  them back, as it would at a server.
- A listener cannot tell that its target is the sender. Such a chain never ends.

# EXAMPLES

Pass on all that senders push:

```
pipe-extract listen://localhost:6668 --checkpoint up.db --spool up.spool |
    pipe-send iotdb://cloud --checkpoint up.db
```

# SEE ALSO

*tspipe*(7), *pipe-extract*(1), *pipe-send*(1), *tspipe-schema*(7),
*tspipe-pipes*(5), *tspipe-stream*(5), *tspipe-checkpoint*(5)

tspipe-stream(5)

# NAME

tspipe-stream - the framed stream that tspipe's tools pass to each other

# DESCRIPTION

A stream is eight bytes of magic, a header frame, any number of other frames,
and an end frame. Streams may be concatenated, and are then read one after
another. Empty input, and a stream without its end frame, are failures in every
tool. A tool refuses a version, frame or change that it does not know.

Frames apply in order: for one series and time, a later frame wins.

This page describes version 1.

# NOTATION

*u8*, *u32*, *i32*, *u64*, *i64*
	Big-endian integers.

*uv*, *sv*
	LEB128; and zigzag, then LEB128.

*str*
	An *sv* length and that many bytes. The length -1 stands for none.

*n x* _item_
	A *uv* count and that many items.

*hash*
	XXH3, 64 bits, without a seed.

# FRAMING

```
stream  0x89 "TSPIPE" u8 version, frames
frame   u8 kind, u32 payload size, u64 sequence number, u64 hash of the payload,
        u32 low half of the hash of those 21 bytes, payload
```

Frames are numbered from 0 in each stream. The head has a checksum of its own,
so a damaged size is found before anything is allocated for it. See *LIMITS* in
*tspipe*(7).

# FRAMES

## H: header

```
str source, str identity, str cluster id, n x str endpoint,
u8 precision (0 unknown, 1 ms, 2 us, 3 ns), u8 following,
n x str step, n x str rename, str run, str generation, str target
```

_source_ is for messages. _identity_ is the same for the same data however it is
reached. _cluster id_ and the endpoints let a sink recognise its own source.
Each stage that selects or renames adds a _step_, which is its options as text,
and its renames, as old path and new path in turn.

_run_ and _generation_ are there when the source has read a checkpoint.
_target_ is there only in the output of *pipe-send --acks*. See
*tspipe-checkpoint*(5).

## P: points

One device, within one time partition of the source, as TsFile pages.

```
device, u8 flags (1 aligned, 2 renamed), [n x page: the times, if aligned],
n x (str measurement, u8 type, n x page)

device  u8 0, str path
      | u8 1, str database, str table, n x (str tag name, str tag value)
page    uv 0: no value here
      | uv stored size, u8 encoding, u8 compression, uv plain size,
        statistics, stored bytes
```

The codes of types, encodings and compressions, the statistics and the stored
bytes are those of a TsFile. Times are always in TS\_2DIFF. Paths and
measurements are spelled as IoTDB prints them, with backquotes where it has
them.

The pages of a column are in time order and do not overlap. In an aligned
device every column has one page for each page of times, and only there may a
page be empty. A wide device may come as several frames with the same times and
other columns.

## C: change

A *u8* kind, and then:

```
1  delete  device, u8 renamed, str measurement, i64 first, i64 last,
           n x uv kept
```

A delete removes every point of the series from _first_ to _last_, except at the
_kept_ times. Each of those is the distance from the one before, or from
_first_.

One that keeps its only time deletes nothing. From *pipe-extract --interval* it is a
_seek_: the next points of the series are all that it has from that time on, where an
interval starts, and an earlier interval that came last is complete. A true delete
there follows a seek, and comes before the points that replace what it removes.

The other kinds each say that one item of the catalogue is there, or is dropped;
see *tspipe-schema*(7). They share a layout, in which what does not go with the
kind is null, empty or zero.

```
u8 flags, str path, str name, str user, str role, str alias, form,
sv ms, uv inherited, n x str tags, n x str attributes, n x str removed,
n x (str field, form), n x (i64 first, i64 last, uv count, f64 sum, f64 magnitude)

form   u8 type, u8 encoding, u8 compression
flags  1 drop, 2 renamed, 4 aligned, 8 vacated, 16 grant option, 32 confined,
       64 forced, 128 implied

2   database  path
3   ttl       path, ms (2^63 - 1 is for ever), inherited, vacated
4   template  name, aligned, fields
5   mount     name, path: the template is set there
6   series    path, aligned, form, alias, tags, attributes, removed, sent
7   role      role
8   user      user
9   member    user, role, confined
10  grant     name (the privilege), path (null: the whole server),
              user or role, grant option
```

Those of the table model go on after that layout.

```
str database, str table, str comment,
n x (str column, u8 category, u8 type, str comment), [device: kinds 15 and 16]

category  0 TIME, 1 TAG, 2 ATTRIBUTE, 3 FIELD

11  table_database  database
12  table           database, table, comment, columns, removed, implied
13  column          database, table, name; only as a drop
14  table_ttl       database, table (null: the database's own), ms
15  device          database, table, device, attributes, removed
16  values          as a device, with name (a column) and sent, or that
                    column's pair as attributes; only as a drop
17  table_grant     name, database (null: any), table (null: any),
                    user or role, grant option
```

Their names are in lower case. A table's _removed_ has the columns that have lost
their comment, and the empty string for its own. An _implied_ table is sent only
for the sake of attribute values, a TTL or its database: like a device, it may be
passed over by what takes only points. _forced_ comes from *pipe-diff --repair*,
and makes the target's item count as one that the pipe made.

The path of a TTL or a grant may end in .\*\*. _tags_ and _attributes_ are keys
and values in turn, and _removed_ has the keys that they have lost. The last
list, _sent_, comes with a drop: the windows of points that the series was sent,
in time order. A count of 0 and a sum that is NaN are unknown.

_inherited_ is the number of nodes by which a filter has narrowed a TTL; of two
on one path, the lesser wins. A _vacated_ TTL is dropped with its database. A
_confined_ membership comes from a pipe that selects or renames.

A relay is a schema or auth request of a server's own pipe; see
*tspipe-listen*(7). It has a layout of its own:

```
u8 18, u8 flags, i16 request, body
```

The one flag is confined, 32. For IoTDB's requests 100 and 200 the body is the
sender's. For the snapshots 102 and 202 it is an *i32* count of files, each an *i32*
length, or -1 for none, and its bytes; then the parameters as in IoTDB's seal. A
reader refuses a request whose effect it does not know, a TTL, and a drop in the
tree model.

## M: mark

```
u8 intent, uv done, uv total, sv complete at, uv backlog, str trouble,
n x (str key, str value)
```

A stage passes a mark on after all its output for the frames before it. The keys
and values update a checkpoint; a key without a value is removed. A sink stores
them once everything before the mark is durable. If _intent_ is 1, it stores
them at once, before any later frame reaches the target.

_done_ and _total_ are the source's progress in a measure of its own; a total of
0 is unknown. _complete at_, unless 0, is a time in Unix microseconds: all that
the source had then comes before this mark. _backlog_ is the number of points
that the source knows of and has not sent, and _trouble_ is a fault that it is
retrying.

## E: end

```
u8 exit status, uv points, [str tool, str reason, u64 audience: unless 0]
```

_points_ is the number in the stream. A stage that fails ends its stream with
its status and reason, and every later stage exits with that status. If it fails
before its header, the end is the only frame.

_audience_ identifies the pipe and the stderr of a stage that has printed the
reason. A next stage that has the same two does not print it again.

## Z: packed

```
i32 zstd level, u8 count, count times (u8 codec, i32 size of its input), bytes
```

The bytes are whole frames, heads included, put through the codecs in order: 0 a
Snappy block, 1 gzip, 2 an LZ4 block, 3 a zstd frame, 4 an .xz stream. A packed
frame has the number of the first frame in it, and holds no packed frame.

## D: dense

As a packed frame, but each frame in it is *u8* kind, *uv* size, payload. The
payload of points is recoded:

```
str outline, then if aligned  n x (times, a values for each column)
                  else        for each column, n x both

times   uv 0, page | uv rows, integers
both    uv 0, page | uv rows, integers: the times, column
values  uv 0, page | uv count, [integers: 1 for each row with a value, else 0], column
```

_outline_ is the payload of a points frame with the same columns and no pages.
_page_ is one that was kept as it was. The flags of the rows are there only if
_count_ is less than the rows of the _times_ before. A reader makes a page of
each of the others, and computes its statistics.

The length of every run below is known from its place. A _column_ has a word of
64 bits for each value: 0 or 1, a sign-extended integer, or the bits of a float.

```
column    integers                  BOOLEAN and the integer types
        | floats                    FLOAT and DOUBLE
        | uv distinct, integers: their sizes, block: their bytes,
          integers: an index for each value
floats    u8 0, integers: the bits
        | u8 1, u8 decimals, integers: units, integers: corrections
        | u8 2, uv distinct, integers: their bits, integers: an index for each value
        | u8 3, floats: of FLOATs, to be widened to DOUBLE
integers  u8 order, order times sv, sv center, uv step, [unless step is 0:
          u8 planes, planes times block,
          uv patches, [unless 0: integers: places, integers: rests]]
block     uv 0, bytes | uv size, a zstd frame
```

With _decimals_, from 0 to 22, a value is its _units_ as a double, divided by
that power of ten, and for a FLOAT rounded again. Its _correction_ is then added
to its bits.

_integers_ are rebuilt in four steps, with arithmetic that wraps at 64 bits.
_order_ is 0, 1 or 2, and less than their number.

. The first _order_ words are given. Of each of the others, the blocks hold a
  byte, the lowest first.
. Each patch puts its _rest_ above those bytes, in the word at its _place_ among
  the others. At most one word in 16 has a patch.
. Each of the others is undone from zigzag, multiplied by _step_ and added to
  _center_.
. With an order of 2, the words from the second on become their running sums.
  With 1 or 2, all words then do.

A recoded page has at most 2^20 rows and 4 MiB of text. The recoded pages of one
payload have at most 128 MiB, counting their texts and 8 bytes for each row.

# SEE ALSO

*tspipe*(7), *pipe-dump*(1), *tspipe-checkpoint*(5),
*tspipe-listen*(7)

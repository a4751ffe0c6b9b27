tspipe-checkpoint(5)

# NAME

tspipe-checkpoint - the record of what one target holds of one source

# DESCRIPTION

A pipe has no way back, so the sink owns the checkpoint and the source reads it.
*pipe-extract --checkpoint* works on a private copy, and puts the changes that
it wants into marks. *pipe-send --checkpoint* stores a mark's changes once all
that came before the mark is durable at the target. Both ends need the option:
with it at the source alone, each run sends the same again, and *pipe-send* warns.

The file is an SQLite database with the application id 0x54535043 and the user
version 1. It takes about 100 bytes for each thousand points, and for each series
in each time partition. The private copy is made in SQLite's temporary folder:
*SQLITE\_TMPDIR*, else *TMPDIR*, else /var/tmp.

_FILE_.lock stays empty; each end of a run locks a byte of it. _FILE_-wal and
_FILE_-shm exist during a run and after a crash, and then belong to the
checkpoint. To start afresh, remove _FILE_: the next run sends everything.

# FACTS

The table *facts* has names and values.

*source*, *target*
	Their identities. A server's is its cluster id, or its addresses if the login
	may not know that.

*selection*, *selection or rename*
	The steps of pipe-extract, and of the whole chain. The time range of
	pipe-extract is in neither, so it may move between runs. That of pipe-filter
	may not, since the source counts what a filter drops as delivered.

*precision*
	The unit of the times that were sent, if it was known. A stream in another is
	refused, unless it comes from CSV, whose precision may change with its times.

*generation*
	The number of runs that have moved the checkpoint, the id of the last, and how
	many of its marks are stored. A stream is taken only if it was made from this
	generation, or is that last run, which then goes on after those marks. Two
	checkpoints that are fed the same streams have the same generation.

# ENTRIES

The table *entries* has keys and values that only the source understands. The
notation is that of *tspipe-stream*(5). A _series_ is a device and a *str*
measurement. A _time_ in a key is an *i64* with its top bit flipped, so that keys
sort by it.

```
key                  value
'w' series time      uv last - first, uv count,
                     [u64 time hash, u64 hash, u64 moment, f64 sum, f64 magnitude]
's' series time      u64 stamp, u64 hash, u8 proof
'p' time             u64 stamp
'r' time 0           u64 place
'i' run time         (str series, i64 first, i64 last)...
'c' item             u64 stamp, change
'd' text             (str change)...
'n' item             i64 note
'k'                  uv config, uv schema, uv data
'l' series, str id   i64 first, i64 last, uv count
'm' u8 kind, text    text
```

*w*: a window
	Up to 1,024 neighbouring points of a series that were sent, or 256 KiB of
	text, within one time partition. With a count of 0 the window is in doubt: the
	target may hold anything there.

	The three hashes are sums over the points, modulo 2^64: of mix(time +
	0x9e3779b97f4a7c15); of mix(mix(that + type) xor value); and of the second
	times the time. A value is its bits, or the XXH3 of text. mix(x) twice sets x
	to (x xor x >> 32) times 0xd6e8feb86659fd93, and gives x xor x >> 32. The
	moment tells where a lone new or overwritten point is, so that only it is
	sent. _magnitude_ is the sum of the absolute values, or the bytes of text.

*s*: a standing
	When the source gave this stamp for the series in the partition that starts at
	that time, its windows there were found to match, and their hashes added up to
	_hash_. A stamp is a hash of the server's aggregates, or, as _proof_, of the
	sealed files that hold the series.

*p*: a period
	The stamp of the files of a whole partition, when every series in it was found
	to match.

*r*: the rotation
	Which series are next to be read again though their statistics match.

*i*: an intent
	What a run was about to send; the time is a serial number. The mark that
	records the outcome removes it. One that is left after a crash puts those
	ranges in doubt, so they are sent again even if the source has meanwhile gone
	back to what the windows say.

*c*: an item of the catalogue
	As it was last sent, under its name, such as "series root.a.d.v". The stamp is
	a hash of what the source listed; 0 and 1 mean that its sending or its drop is
	in doubt.

*d*: an intent for such items
	As *i*. The text is the time of its making and a random id.

*n*: a note
	The one kind that *pipe-send* writes by itself. 0 or more says that this pipe
	made the user, role, grant, template, table or TTL at the target; -1 that it
	found it there.

*k*, *l*, *m*: a listener's
	*k* is the last request of each lane of the spool that has arrived. *l* is a
	series that was passed on from the cluster _id_, with bounds on its points. *m* is anything else that
	was, by kind: *d* a database, *a* a device that uses a template, *f* a template
	and its fields, *p* a path and its template, *l* a TTL and its value, *t* a
	table, and *s* a sender of schema.

# SEE ALSO

*tspipe*(7), *pipe-extract*(1), *pipe-send*(1), *tspipe-stream*(5),
*tspipe-listen*(7)

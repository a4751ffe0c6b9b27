tspipe-schema(7)

# NAME

tspipe-schema - carrying databases, series, templates, tables, TTLs, users and grants

# SYNOPSIS

```
pipe-extract iotdb://old --inclusion all | pipe-send iotdb://new

pipe-extract iotdb://edge --inclusion all --exclusion auth --follow \\
        --checkpoint site1.db | pipe-filter --rename root.db=root.site1 |
    pipe-send iotdb://cloud --checkpoint site1.db
```

# SCOPES

*--inclusion* and *--exclusion* take scopes parted by commas, in any case.

*data.insert*
	Points, and the attribute values of the table model's devices. This is the
	default.

*data.delete*
	Deletes of points that were sent; see *pipe-extract*(1). It brings
	*data.insert* with it unless that is excluded.

*schema.database*
	Databases of both models, those of the tree at their own depth.

*schema.timeseries*
	Series with type, encoding, compression, alignment, alias, tags and
	attributes. Device templates, and the paths that they are set on. Tables with
	their columns in order and their comments, and their devices with their
	attribute values.

*schema.ttl*
	TTL rules, and the TTLs of tables and of their databases.

*auth*
	Users, roles, who has which role, and grants in both models.

*data*, *schema*, *all*
	All the scopes below each.

The source of schema and auth is a running server, with or without *--data-dir*.
The target is a server, *file:* or *exec:*; *tsfile:* refuses them.
*pipe-diff*(1) compares the same scopes.

Attribute values need a running server too: a source of files, a *tsfile:*
target and a format that shows only points each say that they lack them. A table
with ATTRIBUTE columns is made with all its columns in their order, whatever the
scopes. An attribute that is set to null is an overwrite, so a checkpoint or
*--follow* carries that by default.

A single pass carries what exists. With *--checkpoint* or *--follow* a run
carries only what changed, and drops too. A series is made before its points are
sent, so the target need not make any by itself. A stream can be sent again
without harm.

A follower looks every three seconds, and less often where that would take over
a thirtieth of the time. Between two listings of a large catalogue it counts the
series, so new and dropped ones are found soon; a changed tag, and a table's
devices and their attributes, wait for the next listing.

# RIGHTS

[[ *Scope*
:[ *At the source*
:[ *At the target*
|  schema.database
:  READ\_SCHEMA
:  SYSTEM
|  schema.timeseries
:  READ\_SCHEMA; SYSTEM for templates
:  WRITE\_SCHEMA; SYSTEM for templates
|  schema.ttl
:  READ\_SCHEMA on root.\*\*, or SYSTEM
:  WRITE\_SCHEMA
|  auth
:  SECURITY
:  SECURITY, and the grant option

In the table model the source shows a table for any privilege on it, and its
devices for SELECT. The target needs CREATE for what is new, ALTER for columns,
comments and TTLs, INSERT for devices, and SELECT, DELETE and DROP for drops.

On 2.0.1, templates are for root alone, and SECURITY is MANAGE\_USER with
MANAGE\_ROLE. A missing right ends the run with 77. A login that sees only some
of the selected paths carries those, and what it no longer sees is never taken
for dropped.

# WHAT THE TARGET HAS ALREADY

A series or a template's field of another type is a clash, as is an alias that
is in use, and ends the run with 65. With *--rejects* the run goes on without
that definition, and fails at its end. Otherwise a series keeps its encoding,
compression and alignment, and gains the alias, tags and attributes. A template
gains the fields that it lacks.

A column of another type or category is a clash too, as is a view with a
table's name. Otherwise a table gains the columns that it lacks, after its own,
and takes the source's comments. A device gains the attribute values.

A database is not made inside or above another. A TTL that the pipe did not set
stays. A user keeps their password.

A new user gets a random password that is shown nowhere, and is named in a
warning: give them one with ALTER USER. The administrator, the login of
*pipe-send* and that login's roles are never altered.

# DROPS

A drop removes only what this pipe sent.

*A series*
	goes if all its points at the target are the pipe's. The drop says how many
	points were sent in each window of time, and their sum. A window in which the
	target has more, or another sum, stays whole, and so do points between the
	windows; the series then stays too, and loses its other windows. A series
	that changes its type is dropped and sent again.

*A database*
	goes with the series that were sent into it, and then only if it holds no
	series and no template is set in it. A TTL that goes with it stays while
	series do.

*A table, a column or a device*
	first loses the points that were sent into it, window by window as a series
	does. A device then goes if it has no points left and no other attribute
	values; a column if it has no values; a table if it has no devices and no
	other columns; and a database of tables if it has none. Their TTLs stay with
	them. A column that changes its type, and a table whose tags change their
	order, are dropped and sent again.

*A template, a TTL, a user or a role*
	goes only if this pipe made it, and nothing else uses it: no path or device
	the template, no other grant the user or role.

*A grant*
	is revoked, unless the pipe found it there. Grants on paths below it stay.

Whatever stays is named in a warning. *pipe-send* notes what it made in its
checkpoint. Without one, as with *--acks*, it knows only what it made in the
same run, so a TTL from an earlier run is not changed either.

A server does not record who else relies on an item. So an empty series or
table, or a user with the very same grants, goes though another pipe sent it
too; as do text points that another writer has overwritten.

# SELECTING AND RENAMING

A TTL, a grant and a template's path act on all below them, which at the target
may be someone else's. So:

- One that lies above *--path* is narrowed to it, if that is a plain path and
  .\*\*. With other wildcards, or an *--exclude-path* below it, it is left out.
- One that lies above the _OLD_ of a *--rename* is carried only to the _NEW_
  paths, unless its own path is renamed too. Nor is it carried to a path that
  other series are renamed into.
- A TTL on root.\*\* is set on each of the source's databases instead.
- With any selection or rename, privileges on the whole server and on ANY table
  are left out, and a user is given only the roles that this pipe made.
- With *--table-name*, a database's TTL and the grants on all of it are left
  out. So are the grants on a database that another is renamed into.

The series of a template that is left out arrive as plain ones.

# NOT CARRIED

Each of these is named in a warning:

- passwords, which only *tspipe-listen*(7) carries;
- views of both models, a series' deadband, a database's own time partition
  interval, and a table's need\_last\_cache;
- to 2.0.1: comments, grants on tables, and another name for the time column;
- a device whose tags or attribute values hold a NUL or are not UTF-8;
- privileges on the whole server that the target's version lacks, as between
  2.0.1 and 2.0.12;
- the alignment of a template that no device uses, until one does;
- a series' attributes, where their quotes show them to be misread.

Quotas, region counts, triggers, functions, continuous queries and pipes are no
part of any scope.

# LIMITS

A server prints a series' tags and attributes unescaped, so the one value
_1","b":"2_ of the key _a_ looks just like two. Tags are confirmed with further
queries, and arrive exactly. No query asks about attributes. They are read in the
plain way if the server would print that reading just so. If it leaves a quote in
a value and is not the only one, a warning names the first twenty such series.
The value above leaves none: it arrives as two attributes, without a warning.

A grant on a table named \* is listed like one on its database, and is taken for
that.

2.0.1 makes a device only for a row. So one is written at
2255-03-14T15:59:59.999Z, and the table's rows at that time are deleted. It also
deletes only whole rows, so there the drop of a column that has points beside
others ends the run with 65.

2.0.12 fails every query of a table whose name is no path, such as _a;b_, once a
delete has touched its file. A drop in such a table then ends the run with 65.

CREATE DATABASE with a TTL in the table model also makes the tree's rules on
root._NAME_, and they outlive the database. They are carried like any others.

A to B with B to A goes quiet. A change comes back once, within seconds, and may
then undo a second change to the same item made in that time.

# SEE ALSO

*tspipe*(7), *pipe-extract*(1), *pipe-filter*(1), *pipe-send*(1),
*tspipe-stream*(5), *tspipe-jsonl*(5), *tspipe-checkpoint*(5),
*tspipe-listen*(7)

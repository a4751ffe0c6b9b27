tspipe-tables(7)

# NAME

tspipe-tables - carrying the points of IoTDB's table model

# DESCRIPTION

A table's device is a row of tag values, and each FIELD column of a device is a
series. Checkpoints, *--follow*, deletes and *pipe-diff*(1) work on those as in
the tree model. Messages name one as database.table/tag/tag/column, with \\N for
a null tag. A row whose fields are all null holds no point, and a query does not
carry it. ATTRIBUTE values, comments and TTLs are in *tspipe-schema*(7).

# SELECTING AND RENAMING

*--database-name* and *--table-name* are regular expressions for whole names, in
any case, and both repeat. With no pattern, both models are selected. With any,
a model that has no pattern of its own is left out. A single pass whose patterns
match nothing ends with 66. Views are left out.

*--rename-database* and *--rename-table* apply each by itself, after the
selection. If two tables would end up as one, the run fails and names both.

A TsFile outside a data directory does not record its database, and a server
needs one. Give *pipe-extract --database* _NAME_, or for a stream that exists
*pipe-filter --rename-database =*_NAME_. *pipe-diff* compares such a file with
any database, and takes that rename for *--repair*.

# READING BY QUERY

The login needs SELECT. A table that it is shown but may not read ends a single
pass with 77; a follower warns and goes on without it. *pipe-diff --delete* and
*--data-dir* must see every selected table, so they need a right on ANY, or on
just the databases and tables that the patterns name without wildcards.

Each poll of *--follow* lists the tables, and takes two statements for each.
A table that is dropped and made anew is followed with its new columns.

Where three files hold a row and the newest lacks a column, a server may answer
with the value of the oldest, whatever the query. Only a query of one time is
sure to be right. So each read asks the server, by EXPLAIN ANALYZE, whether it
merges that many files. If it does, up to 40 times are read one by one. More are
read again in random halves until 20 rounds agree, and each time that is in
dispute is read alone; this leaves a stale value about one chance in a million,
and reads those rows at least 20 more times. *--data-dir* has neither the doubt
nor the cost.

A row above the server's frame limit, and a tag that holds a NUL, cannot be read.

# SENDING TO A SERVER

The login needs INSERT; SELECT to keep rows whole; DELETE for deletes; and CREATE
or ALTER where something is missing.

The database, the table, and TAG and FIELD columns are made as they are needed.
Names are put in lower case, as IoTDB does. Tags go by their names: the target
may order them otherwise and have more, which are then null. A column that has
another role at the target, or a type that cannot hold its values, is a clash as
in *pipe-send*(1). So is a view.

A load checks neither tags nor types, so each table is looked at again just
before each load. What was dropped by then is made again, with only the points
that are on their way. A row that is written in part first gains the target's
other values.

A row that loses its last value is deleted whole. IoTDB 2.0.1 cannot delete less
than that: the run then ends with 65 and names the value, and the checkpoint
stays before that delete.

# EXAMPLES

```
pipe-extract iotdb://plant --database-name factory --table-name 'pump.*' |
	pipe-filter --rename-database factory=site1 | pipe-send iotdb://cloud
pipe-diff iotdb://plant iotdb://cloud --database-name factory --rename-database factory=site1
```

# SEE ALSO

*tspipe*(7), *tspipe-schema*(7), *pipe-extract*(1), *pipe-send*(1)

tspipe-csv(5)

# NAME

tspipe-csv - CSV as pipe-extract reads it and pipe-dump writes it

# DESCRIPTION

*pipe-extract csv:*_FILE_ reads a file, *csv:*_DIR_ the \*.csv in a folder in the
natural order of their names, and *csv:-* stdin. Several may be given. What one
cell leaves open is settled from all the files. Where they do not settle it, the
run fails and names the option that does. A bad cell is named by file, line and
column.

The input is read to its end before any point is written, so a bad file sends
nothing, and *--follow* does not apply. With *--checkpoint*, a later run sends only
what is new or changed.

Rows may be in any order. Of two values for a series and time the last wins, and
a warning counts the repeats. An empty cell is no value, and hides none.

*pipe-dump --format csv* writes a file that IoTDB's ImportData and *csv:* read. For
any other program, give *--quoting rfc4180*.

# LAYOUTS

The header decides the layout. A heading may end in a type, as temp(FLOAT) does.
Names get the backquotes that IoTDB needs: pump-7 becomes \`pump-7\`. In the tree
model their letter case is kept; that of the table model is lowered.

By device
	Time, Device, and a column for each measurement. ExportData writes this for a
	query with ALIGN BY DEVICE, and *pipe-dump* by default. *--device-column* names
	another column. With *--device*, its cells are nodes below that path.

```
Time,Device,flow(DOUBLE),note(TEXT)
2024-01-04T08:00:00.000Z,root.rig.valve,1.5,"ok"
```

By series
	Time, and a column for each series under its whole path. ExportData writes this
	for other queries, and *pipe-dump* with *--layout series*, or when one
	measurement has two types.

```
Time,root.rig.valve.flow,root.rig.pump.speed
1704355200000,1.5,
```

Plain
	A column of times, and a column for each measurement of *--device*.

Table
	A column of times, and the columns of *--table* in *--database*. *--tag* and
	*--attribute* name those that are no fields. If no column is a tag and one holds
	text, the run fails until that one is given a *--tag* or a *--type*. A device
	gets the last value of each attribute.

	A file may say all that itself, as below. *pipe-dump* writes it so with
	*--header-types true*, for several tables, and for a follower. For a single table
	it writes only the names, since ImportData refuses more. It warns of attribute
	values whose device has no rows.

```
#table,factory,pumps
time,site(TAG),model(ATTRIBUTE),speed(FLOAT)
2024-01-04T08:00:00.000Z,"north","P-7",1450.0
```

Points
	series, time, type and value, as *pipe-dump --format points* writes them. For a
	table, *--tag* names its tags in order.

CSV does not say whether a device is aligned. New devices are not, unless
*--aligned* is given.

# READING

## Files

[[ *Matter*
:[ *What is read*
|  Encoding
:  UTF-8, with or without a BOM; any other with *--encoding*
|  Line ends
:  LF, CRLF or CR
|  Delimiter
:  comma, semicolon, tab or bar; any other with *--delimiter*
|  Above the header
:  up to 200 lines, which are passed over
|  Below it
:  empty rows, lines that start with "# ", and further headers

A row with too few or too many cells is an error, as is a row of units or totals.
A first column without a name that numbers the rows is left out. Blanks around
text are part of it, unless the header has blanks after its delimiters.

## Times

The time column is the one named time, timestamp, datetime, date or the like, in
any case; else the first, if it holds dates; or *--time-column*. A time of day is
joined with a column named date.

[[ *Form*
:[ *Examples*
|  Year first
:  2024-01-04, 2024/1/4, 2024.01.04, 2024年1月4日, 20240104T080000
|  Year last
:  04.01.2024, 1/13/2024, 13/01/24
|  Month by name
:  4 Jan 2024, 04-Jan-24, Thu, January 4th, 2024
|  Time of day
:  8:00, 08:00:00.123456789, 08:00:00,5, 8:00 PM
|  Offset
:  Z, UTC, GMT, +08:00, +0800, +08
|  Number
:  1704355200, 1704355200.5, 1704355200000

*--time-format* reads any other form. An offset in the cell wins over
*--time-zone*, which wins over a heading such as "time (UTC)", which wins over the
local zone.

[[ *Ambiguous*
:[ *Settled by*
:[ *Or else*
|  01/02/2024
:  any date with a day above 12; with dots, the month is never first
:  *--date-order*
|  The unit of a number
:  the one that puts all times between 1990 and 2100
:  *--time-unit*
|  A local time that occurs twice
:  an offset in the cell
:  *--ambiguous-time*

A local time that clocks skip is an error. In IoTDB's layouts, numbers are never
taken for seconds unasked, and those in no likely unit are passed on without a
precision, as a bare TsFile's are.

The stream's precision is *--precision*, or else the coarsest that holds every
time; in IoTDB's layouts, that of the digits as written.

## Values

A column's type is that of *--type* _COLUMN_=_TYPE_, else of its heading, else of
*--type* _TYPE_, else a guess from all its cells:

[[ *Cells*
:[ *Type*
|  whole numbers
:  INT64
|  numbers, one with a decimal mark or exponent, or NaN or Infinity
:  DOUBLE
|  true and false
:  BOOLEAN
|  whole numbers, one with a leading zero
:  TEXT
|  phone numbers such as +49 171 234, or IP addresses
:  TEXT
|  more words than numbers
:  TEXT, or STRING in a table

In IoTDB's layouts and in tables, quotes make "12" text, and 2024-01-04,
2024-01-04T08:00:00Z and 0x00ff without quotes are a DATE, a TIMESTAMP and a BLOB.

A plus and seven digits or more are a phone number, unless the column has a
negative number or a fraction. A column with only cells such as 171 234 567 needs
a *--type*.

A guess never loses a digit. A column that needs DOUBLE and has a number which
DOUBLE would change is an error, as is a word among numbers. A target takes a
guessed type into another only where no value changes, so 6.6 needs
*--type* _COLUMN_*=FLOAT* to go into a FLOAT series.

The decimal mark is a point or a comma. The other, a blank or an apostrophe may
group thousands. If no number of a column shows which it is, as 1,234 does not, the
mark is a decimal one where the file's other columns agree, as is a point in a
file parted by commas. Otherwise give *--decimal*.

[[ *Cell*
:[ *In text*
:[ *In any other type*
|  empty, or a word of *--null*
:  no value
:  no value
|  ""
:  empty text, unless the time is in quotes too
:  no value
|  null
:  no value in IoTDB's layouts, unless it is in quotes
:  no value
|  NA, N/A, #N/A, None, -, --, \\N
:  that text
:  no value

# QUOTING

[[ *Text*
:[ *iotdb*
:[ *rfc4180*
|  say "hi", ok
:  "say "hi"\\, ok"
:  "say ""hi"", ok"
|  C:\\dir
:  "C:\\\\dir"
:  "C:\\dir"
|  a line end
:  \\n
:  as it is, within the quotes
|  =1+1
:  \`"=1+1"\`
:  "'=1+1"

No one form is right for both ImportData and other programs. *pipe-dump* writes
iotdb by default. With rfc4180 it puts Time in quotes, which makes ImportData
refuse the file and tells *csv:* how to read it.

*csv:* reads rfc4180, unless the file starts as ExportData's do and its text has
that program's backslashes or bare quotes. It then also takes \\" for a quote, as
older versions wrote it. *--quoting* overrides the choice, and is asked for where
backslashes are the only sign and the times are not as ExportData writes them.

## Formulas

Text that starts with =, @, a tab or a carriage return, or with + or - and is no
number, is written so that a spreadsheet shows it and does not run it. *csv:*
gives it back unchanged, and with iotdb quoting so does ImportData. The apostrophe
of rfc4180 is taken away only in a file whose header starts in quotes.

A spreadsheet may also start a cell within a text: after a semicolon or a tab if
it is set to part cells there, and then after a line end too; and after \\, since
it does not know the backslash. A formula in such a place gets a mark as well, so
a;=1+1 is written "a;\\'=1+1", or "a;'=1+1" with rfc4180. *csv:* drops that mark.
ImportData keeps it, and *pipe-dump* warns of that.

# WRITING

Devices and columns are in the order of their names, and rows in the order of
time, so the same points always give the same file. Times are ISO 8601 in UTC,
or integers if the stream's precision is unknown; see *--time-format* and
*--time-zone*. Values are as in the points format of *pipe-dump*(1).

Nothing is written until the stream has ended. A follower's rows are written as
they come, with a new header whenever there is a new column.

ImportData needs -tp for times finer than milliseconds. It drops blanks from a
name that has a type; *--header-types false* keeps them, but leaves the types to
the server's series. ExportData writes a null TIMESTAMP of a table as the start of
1970, which cannot be told from that value.

# LIMITS

A row has at most 256 MiB and 500,000 cells, and a name or tag 32 KiB. Memory
grows with the number of devices and series, and hardly with the rows. Stdin,
text in another encoding, and more than 8 MiB of encoded points go to unnamed
files in TMPDIR, or else /var/tmp.

# EXAMPLES

```
pipe-extract csv:valve.csv --device root.rig.valve | pipe-send iotdb://cloud
```

```
pipe-extract csv:valve.csv --database rig --table valves --type flow=FLOAT | pipe-dump
```

```
pipe-extract iotdb://plant --path 'root.line1.**' | pipe-dump --format csv >line1.csv
pipe-extract csv:line1.csv | pipe-dump --format csv --layout series --quoting rfc4180
```

# SEE ALSO

*pipe-extract*(1), *pipe-dump*(1), *tspipe-jsonl*(5), *tspipe*(7)

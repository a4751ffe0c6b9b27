tspipe-bats(7)

# NAME

tspipe-bats - test your pipes against real IoTDB servers

# SYNOPSIS

```
bats_load_library tspipe
```

# DESCRIPTION

A library for *bats*(1), 1.7 or later. It runs Apache IoTDB on loopback, and
judges with IoTDB's own client, which shares no code with the tools. tspipe's
own suites are built on it.

It needs a JDK, 17 or later, and Maven. The first use fetches IoTDB into
_~/.cache/tspipe_. A server takes about 1 GiB of memory.

Bats looks in _/usr/lib/bats_. After *make install* with the default prefix, set
*BATS_LIB_PATH* to _/usr/local/lib/bats_.

# SERVERS

*own_server* _NAME_ [_OPTION_]... [_KEY_=_VALUE_]...
	Start a server for this test, with these settings. The options are those of
	*iotdb-server start*, such as *--version 2.0.1-beta* and *--tls*.

*use_servers* _NAME_...
	Servers that all tests of the run share, started at their first use: *source*,
	which makes small pages and chunks; *target*; *beta*, of version 2.0.1-beta;
	*tls*; and *roomy*, which takes requests of 128 MiB.

*release_servers*
	For *teardown*: kill the test's own servers, and drop the databases of the
	shared ones. No server outlives the run of bats in any case.

*iotdb-server* stop|kill|restart|pause|resume _DIR_
	Make trouble for a server of the test's own.

A server named edge sets these variables:

[[ *EDGE_URL*
:< its address for the tools
|  *EDGE*
:  its address for the functions below
|  *EDGE_PORT*
:  its port on 127.0.0.1
|  *EDGE_DIR*
:  its folder, with _logs_ in it
|  *EDGE_DATA*
:  its folder for *--data-dir*

# ROWS AND CHECKS

*load_rows* _SERVER_ _DEVICE_
	Insert the lines of stdin. The first names the columns, starting with time.
	The others hold SQL literals parted by commas, so text is in quotes.

*assert_same* _SOURCE_ _TARGET_ _PATTERN_ [_OPTION_]...
	Fail, with the first differences, unless the target holds just the source's
	points of these series, with their types. It fails too if neither has a point.
	The options are *--rename* _OLD_=_NEW_, and *--start* and *--end* with an
	integer time, which select at the source.

*eventually* _COMMAND_...
	Repeat the command until it succeeds, for up to two minutes.

*judge sql* _SERVER_ [*--table*] _STATEMENT_...
	Run statements, and print their rows with tabs between the values. *judge*
	alone lists its other jobs.

*equal* _ACTUAL_ _EXPECTED_
	Fail, showing both, unless they are the same text.

# ENVIRONMENT

*TSPIPE_TEST_PORTS*
	The ports that servers may take, as _FIRST_-_LAST_. Default: 26000-31999.

*XDG_CACHE_HOME*
	In place of _~/.cache_.

# EXAMPLES

```
cat >site.bats <<'END'
bats_load_library tspipe

teardown() {
    release_servers
}

@test "the site's rows arrive under its name" {
    use_servers source target
    load_rows "$SOURCE" root.db.pump1 <<ROWS
        time, speed, state
        1000, 20.5,  'on'
        2000, null,  'off'
ROWS

    pipe-extract "$SOURCE_URL" | pipe-filter --rename root.db=root.site1 |
        pipe-send "$TARGET_URL"

    assert_same "$SOURCE" "$TARGET" 'root.db.**' --rename root.db=root.site1
}
END
bats site.bats
```

# SEE ALSO

*tspipe*(7), *bats*(7)

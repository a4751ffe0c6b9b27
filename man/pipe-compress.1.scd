pipe-compress(1)

# NAME

pipe-compress - make a stream smaller, or undo that

# SYNOPSIS

*pipe-compress* [_OPTION_]... *<* _STREAM_ *>* _STREAM_

# DESCRIPTION

*pipe-compress* packs frames, about a MiB at a time, with zstd or with the codecs
that are named. It holds a frame back for 10 ms at most once the input pauses, so
it suits live streams too.

Every tool reads a compressed stream. *pipe-send* uses the same codecs on the
wire, unless it has a *--compressor* of its own. *-d* gives back the bytes that
went in, or after *dense* the points.

Most pages are compressed already, so the general codecs gain little.

# DENSE

*--compressor dense* is for metered links and archives. It decodes each page and
stores decimals as integers, and integers as small differences; then zstd packs
the frames, or the codecs named after it, as in *dense,lzma2*. Sensor readings
shrink to about a fifth.

Every time, value and null comes back bit for bit, NaN payloads and -0.0
included. A page that would not shrink stays as it is. The others come back in
IoTDB's default encoding for their type, with LZ4, and a series that the target
creates for them gets those too. *pipe-extract --inclusion data,schema* keeps
the source's.

Every tool reads dense, but no server does. So put *pipe-send* on the far side of
the link, as in *... | pipe-compress --compressor dense | ssh cloud pipe-send
iotdb://localhost*. On its own wire it uses the codecs after *dense*.

# OPTIONS

@OPTIONS@

# EXAMPLES

```
pipe-extract iotdb://edge | pipe-compress --compressor zstd --zstd-level 19 >day.pipe
```

```
pipe-extract iotdb://edge | pipe-compress --compressor dense >archive.pipe
pipe-send iotdb://cloud <archive.pipe
```

# SEE ALSO

*tspipe*(7), *pipe-send*(1), *tspipe-stream*(5)

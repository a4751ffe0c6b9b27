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
went in.

Most pages are compressed already, so expect a modest gain, the largest with
lzma2.

# OPTIONS

@OPTIONS@

# EXAMPLES

```
pipe-extract iotdb://edge | pipe-compress --compressor zstd --zstd-level 19 >day.pipe
```

# SEE ALSO

*tspipe*(7), *pipe-send*(1), *tspipe-stream*(5)

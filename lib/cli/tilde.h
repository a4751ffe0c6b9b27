/* A shell expands ~ only at the start of a word, so not in --checkpoint=~/night.db or in tsfile:~/copy. */
#pragma once

/* `path` with the home folder in place of the ~ of ~/. The result is `path` itself, or lasts as long as the process. */
const char *tilde_expand(const char *path);

/* The same after csv:, jsonl:, tsfile: and file:. */
const char *tilde_expand_address(const char *address);

/* A fingerprint of some points of one series. It does not depend on how they were encoded, split or read. */
#pragma once

#include "base/time.h"
#include "model/vector.h"

typedef struct {
    TimeRange times; /* from the first point to the last */
    uint64_t count;
    /* Sums over the points, which wrap: of a hash of the time; of a hash of time, type and value; and of that second
     * hash times the time, which tells where a lone change is. */
    uint64_t time_hash, hash, moment;
    double sum, magnitude; /* of a number's values, and of their absolute values; text has its bytes as magnitude */
} Digest;

#define DIGEST_EMPTY ((Digest){ .times = { INT64_MAX, INT64_MIN } })

/* Checkpoints store sums of these hashes, so they are part of that format. */
static inline uint64_t digest_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ bits >> 32;
}

/* Adds the present rows from `start` to before `end`. */
void digest_add(Digest *digest, const int64_t *times, const Vector *values, size_t start, size_t end);

bool digest_equal(const Digest *a, const Digest *b);

/* If `now` differs from `before` by one added or overwritten point, the place of that among the `count` times of
 * `now`. Otherwise -1. */
ptrdiff_t digest_find_lone_change(const Digest *before, const Digest *now, const int64_t *times, size_t count);

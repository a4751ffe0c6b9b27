#include "track/digest.h"

#include <math.h>
#include <xxhash.h>

void digest_add(Digest *digest, const int64_t *times, const Vector *values, size_t start, size_t end)
{
    Digest sums = *digest;
    DataType type = values->type;
    bool text = type_is_text(type), number = type_is_number(type);
    for (size_t row = start; row < end; row++) {
        if (!values->present[row])
            continue;
        Cell cell =
            text ? XXH3_64bits(vector_text(values, row).data, vector_text(values, row).size) : values->cells[row];
        uint64_t time = (uint64_t)times[row], time_hash = digest_mix(time + UINT64_C(0x9e3779b97f4a7c15));
        uint64_t hash = digest_mix(digest_mix(time_hash + type) ^ cell);
        sums.times = range_join(sums.times, (TimeRange){ times[row], times[row] });
        sums.count++;
        sums.time_hash += time_hash;
        sums.hash += hash;
        sums.moment += hash * time;
        if (number) {
            sums.sum += cell_number(type, cell);
            sums.magnitude += fabs(cell_number(type, cell));
        } else if (text) {
            sums.magnitude += (double)vector_text(values, row).size;
        }
    }
    *digest = sums;
}

bool digest_equal(const Digest *a, const Digest *b)
{
    return a->count == b->count && a->time_hash == b->time_hash && a->hash == b->hash && a->moment == b->moment;
}

ptrdiff_t digest_find_lone_change(const Digest *before, const Digest *now, const int64_t *times, size_t count)
{
    bool added = now->count == before->count + 1;
    if (!added && (now->count != before->count || now->time_hash != before->time_hash))
        return -1;

    /* A change at one time moves the moment by that time times what it moves the hash. */
    uint64_t hash_change = now->hash - before->hash, moment_change = now->moment - before->moment;
    ptrdiff_t found = -1;
    for (size_t i = 0; i < count; i++) {
        if (hash_change * (uint64_t)times[i] != moment_change)
            continue;
        if (found >= 0)
            return -1;
        found = (ptrdiff_t)i;
    }
    return found;
}

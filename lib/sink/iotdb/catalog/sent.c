#include "sink/iotdb/catalog/sent.h"

#include "track/digest.h"

#include <math.h>

#define SUM_TOLERANCE 1e-9 /* of the magnitude, for adding in another order */

static Sent sent_at(const Change *drop, size_t index)
{
    return g_array_index(drop->sent, Sent, index);
}

/* Fewer points than were sent are no sign of another writer: a filter, a delete or a TTL may have taken some. */
static bool is_ours(Sent sent, uint64_t count, double sum, DataType type)
{
    if (sent.count == 0 || count != sent.count)
        return sent.count == 0 || count < sent.count;
    return !type_is_number(type) || !isfinite(sent.sum) || fabs(sum - sent.sum) <= SUM_TOLERANCE * sent.magnitude;
}

Sent sent_add_up(const Change *drop)
{
    Sent all = { .times = TIME_RANGE_EMPTY };
    for (size_t i = 0; i < change_sent_count(drop); i++) {
        Sent sent = sent_at(drop, i);
        all = (Sent){ range_join(all.times, sent.times), all.count + sent.count, all.sum + sent.sum,
                      all.magnitude + sent.magnitude };
    }
    return all;
}

bool sent_matches_totals(const Change *drop, DataType type, uint64_t count, TimeRange times, double sum)
{
    Sent all = sent_add_up(drop);
    return count == 0 || (count == all.count && range_covers(all.times, times) && is_ours(all, count, sum, type));
}

/* Adds each row to the digest of the sent range that holds it. False if some row is in none. */
static bool digest_block(const Change *drop, const ResultBlock *block, Digest *digests, size_t *place)
{
    const int64_t *times = drop->device ? (const int64_t *)block->columns[0].cells : block->times;
    const Vector *values = &block->columns[drop->device ? 1 : 0];
    bool all_within = true;
    for (size_t row = 0; row < block->rows; row++) {
        while (*place < change_sent_count(drop) && sent_at(drop, *place).times.last < times[row])
            ++*place;
        if (*place < change_sent_count(drop) && sent_at(drop, *place).times.first <= times[row])
            digest_add(&digests[*place], times, values, row, row + 1);
        else
            all_within &= !values->present[row];
    }
    return all_within;
}

bool sent_examine(const Change *drop, DataType type, Query *query, GArray *ours, bool *whole, GError **error)
{
    g_autofree Digest *digests = g_new(Digest, change_sent_count(drop) + 1);
    for (size_t i = 0; i < change_sent_count(drop); i++)
        digests[i] = DIGEST_EMPTY;
    *whole = true;
    size_t place = 0;
    for (const ResultBlock *block;; *whole &= digest_block(drop, block, digests, &place)) {
        if (!query_next(query, &block, error))
            return false;
        if (!block)
            break;
    }

    for (size_t i = 0; i < change_sent_count(drop); i++) {
        bool own = is_ours(sent_at(drop, i), digests[i].count, digests[i].sum, type);
        if (own && digests[i].count > 0)
            g_array_append_val(ours, digests[i].times);
        *whole &= own;
    }
    return true;
}

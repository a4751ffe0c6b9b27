#include "sink/iotdb/rate.h"

#include <glib.h>
#include <math.h>

#define CREDIT_MICROSECONDS G_USEC_PER_SEC
#define LONGEST_COST 1e15 /* thirty years, which keeps an absurd limit from overflowing */

int64_t rate_book(Rate *rate, size_t bytes, int64_t now)
{
    if (rate->bytes_per_second <= 0)
        return 0;
    int64_t cost = (int64_t)fmin(ceil((double)bytes * G_USEC_PER_SEC / rate->bytes_per_second), LONGEST_COST);
    int64_t before = rate->paid_until, after;
    do
        after = (before ? MAX(before, now - CREDIT_MICROSECONDS) : now) + cost;
    while (!atomic_compare_exchange_weak(&rate->paid_until, &before, after));
    return MAX(after - now, 0);
}

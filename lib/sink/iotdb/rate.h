/* A limit on the bytes a second that several threads send. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* Zero it, and set the limit. */
typedef struct {
    double bytes_per_second;    /* 0 or less for none */
    _Atomic int64_t paid_until; /* all bytes booked so far may go at this time; 0 before the first */
} Rate;

/* Books `bytes` at the time `now` (> 0) and returns how long to wait before sending them, both in microseconds. The
 * average since the first booking never passes the limit. Up to a second that went unused can be made up, so that
 * waiting for the server's replies does not lower it. */
int64_t rate_book(Rate *rate, size_t bytes, int64_t now);

/* A limit on the bytes a second that several threads send. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* Zero it, and set the limit. */
typedef struct {
    _Atomic double bytes_per_second; /* 0 or less for none */
    _Atomic int64_t paid_until;      /* all bytes booked so far may go at this time; 0 before the first */
} Rate;

/* Books `bytes` at the time `now` (> 0) and returns how long to wait before sending them, both in microseconds. The
 * average since the first booking never passes the limit. Up to a second that went unused can be made up, so that
 * waiting for the server's replies does not lower it. */
int64_t rate_book(Rate *rate, size_t bytes, int64_t now);

/* A limit that processes share through a small file, and that may change while they run. */
typedef struct SharedRate SharedRate;

/* Makes the file, without a limit, if there is none. */
SharedRate *shared_rate_open(const char *path, GError **error);
void shared_rate_free(SharedRate *shared);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedRate, shared_rate_free)

/* 0 or less for none. */
bool shared_rate_set(const char *path, double bytes_per_second, GError **error);

/* The lower of a sender's own limit and the shared one, which may be NULL; INFINITY for none. */
double rate_tightest(double own, const SharedRate *shared);

/* As rate_book(), but for a few hundredths of a second's worth, which it takes off `bytes`. Paying bit by bit lets
 * senders take turns, a new limit hold at once, and one that is killed leave no debt. */
int64_t shared_rate_book(SharedRate *shared, size_t *bytes, int64_t now);

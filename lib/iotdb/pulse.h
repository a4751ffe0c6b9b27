/* Notices that a cluster is down or frozen while there is nothing to send it. It never logs in, since IoTDB locks an
 * account after a few failed logins. */
#pragma once

#include "iotdb/server.h"

#include <stdatomic.h>

typedef struct Pulse Pulse;

/* While no node answers, `retrying` is one higher and NOTICE_RETRY says why. Both arguments must outlive the pulse. */
Pulse *pulse_start(const Server *server, _Atomic unsigned *retrying);
void pulse_free(Pulse *pulse);

/* Silence does not begin to count while points are on their way: a full link may hold a question up, and those points
 * meet the fault themselves. */
void pulse_set_busy(Pulse *pulse, bool busy);

/* Making a Ttls by hand; catalog.h has the rest. */
#pragma once

#include "iotdb/catalog.h"

/* The server's clock reads `now_ms` at this moment. */
Ttls *ttls_new(Precision precision, int64_t now_ms);

/* `rule` is a device, or a path and ".**". INT64_MAX is for ever. */
void ttls_set(Ttls *ttls, const char *rule, int64_t ttl_ms);
bool ttls_has_rule(const Ttls *ttls, const char *rule);

/* A device's own rule wins, then that of its nearest ancestor. */
int64_t ttls_find_ms(const Ttls *ttls, const char *path);

/* Changes when a rule does, and not as time passes. */
uint64_t ttls_stamp(const Ttls *ttls);

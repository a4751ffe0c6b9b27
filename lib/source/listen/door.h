/* A listener's port. Each connection has a thread of its own, so none waits for another. */
#pragma once

#include "iotdb/address.h"
#include "source/listen/intake.h"

#include <openssl/types.h>

typedef struct Door Door;

/* Binds every address of the node, and serves from then on. It borrows `rules` and `tls`, which may be NULL. */
Door *door_open(const Node *node, SSL_CTX *tls, const IntakeRules *rules, GError **error);

/* Cuts all connections. A request that is being written to the spool is finished, and not answered. */
void door_free(Door *door);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Door, door_free)

/* Why a sender's request was refused in the last few seconds; NULL if none was. */
char *door_trouble(Door *door);

/* Whether only this machine can reach the node. */
bool node_is_loopback(const Node *node, bool *loopback, GError **error);

/* A node's network addresses, and the names that tell whether two nodes are one. */
#pragma once

#include "iotdb/address.h"

#include <netdb.h>

typedef struct addrinfo AddressInfo;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressInfo, freeaddrinfo)

/* Every answer, IPv4 and IPv6. Errors are PIPE_ERROR_UNREACHABLE. */
AddressInfo *endpoint_resolve(const Node *node, GError **error);

/* Names a node so that two names for it agree: its numeric address and port, with the machine's boot id in place of an
 * address of this machine. */
char *endpoint_name(const AddressInfo *answer);

/* `known`, then the names of all nodes of `address` that resolve, each name once. */
GStrv endpoint_names(const Address *address, const char *known);

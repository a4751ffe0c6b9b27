#include "iotdb/endpoint.h"

#include <ifaddrs.h>
#include <string.h>

AddressInfo *endpoint_resolve(const Node *node, GError **error)
{
    char port[8];
    g_snprintf(port, sizeof port, "%u", node->port);
    AddressInfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
    AddressInfo *answers = NULL;
    int cause = getaddrinfo(node->host, port, &hints, &answers);
    if (cause)
        g_set_error(error, PIPE_ERROR, PIPE_ERROR_UNREACHABLE, "cannot find the host: %s", gai_strerror(cause));
    return cause ? NULL : answers;
}

/* Empty for an address that is not IP. IPv4 within IPv6 is given as IPv4. */
static char *numeric_host(const struct sockaddr *address)
{
    static const char mapped[] = "::ffff:";
    char host[NI_MAXHOST] = "";
    if (address && (address->sa_family == AF_INET || address->sa_family == AF_INET6)) {
        socklen_t size = address->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
        getnameinfo(address, size, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    }
    return g_strdup(g_str_has_prefix(host, mapped) && strchr(host, '.') ? host + strlen(mapped) : host);
}

static bool is_this_machine(const char *host)
{
    static const char *const always[] = { "::1", "::", "0.0.0.0", NULL };
    if (g_str_has_prefix(host, "127.") || g_strv_contains(always, host))
        return true;

    struct ifaddrs *interfaces = NULL;
    if (getifaddrs(&interfaces) != 0)
        return false;
    bool found = false;
    for (const struct ifaddrs *interface = interfaces; interface && !found; interface = interface->ifa_next) {
        g_autofree char *own = numeric_host(interface->ifa_addr);
        found = g_str_equal(own, host);
    }
    freeifaddrs(interfaces);
    return found;
}

char *endpoint_name(const AddressInfo *answer)
{
    char port[NI_MAXSERV] = "";
    getnameinfo(answer->ai_addr, answer->ai_addrlen, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    g_autofree char *host = numeric_host(answer->ai_addr);
    if (!is_this_machine(host))
        return strchr(host, ':') ? g_strdup_printf("[%s]:%s", host, port) : g_strdup_printf("%s:%s", host, port);

    g_autofree char *boot_id = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot_id, NULL, NULL);
    return g_strdup_printf("%s:%s", boot_id ? g_strchomp(boot_id) : g_get_host_name(), port);
}

GStrv endpoint_names(const Address *address, const char *known)
{
    GPtrArray *names = g_ptr_array_new();
    g_ptr_array_add(names, g_strdup(known));
    for (size_t i = 0; i < address->nodes->len; i++) {
        g_autoptr(AddressInfo) answers = endpoint_resolve(&g_array_index(address->nodes, Node, i), NULL);
        for (const AddressInfo *answer = answers; answer; answer = answer->ai_next) {
            g_autofree char *name = endpoint_name(answer);
            if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

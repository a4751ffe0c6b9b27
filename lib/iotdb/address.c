#include "iotdb/address.h"

#include <string.h>

#define PLAIN_SCHEME "iotdb://"
#define TLS_SCHEME "iotdbs://"
#define FORM "a server's address is iotdb://[user@]host[:port][,host:port...]"

bool address_is_server(const char *text)
{
    return g_str_has_prefix(text, PLAIN_SCHEME) || g_str_has_prefix(text, TLS_SCHEME);
}

static void node_clear(void *node)
{
    g_free(((Node *)node)->host);
}

static bool is_host_name(const char *host)
{
    for (const char *c = host; *c; c++)
        if (!g_ascii_isalnum(*c) && !strchr(".-_", *c))
            return false;
    return *host;
}

static bool is_ipv6(const char *host)
{
    g_autofree char *without_zone = g_strndup(host, strcspn(host, "%"));
    return strchr(host, ':') && g_hostname_is_ip_address(without_zone);
}

/* No message repeats more than a sound host name: the rest could be a misplaced password. */
static bool parse_node(const char *text, GArray *nodes, GError **error)
{
    bool bracketed = *text == '[';
    size_t length = strcspn(text + bracketed, bracketed ? "]" : ":");
    g_autofree char *host = g_strndup(text + bracketed, length);
    const char *rest = text + bracketed + length;

    if (is_ipv6(text))
        return fail(error, PIPE_ERROR_USAGE, "an IPv6 address goes in brackets, as in iotdb://[::1]:6667");
    if (bracketed ? *rest++ != ']' || !is_ipv6(host) : !is_host_name(host))
        return fail(error, PIPE_ERROR_USAGE, "%s host name: " FORM, *host ? "bad" : "missing");

    guint64 port = ADDRESS_DEFAULT_PORT;
    if (*rest && (*rest != ':' || !g_ascii_string_to_unsigned(rest + 1, 10, 1, UINT16_MAX, &port, NULL)))
        return fail(error, PIPE_ERROR_USAGE, "the port of %s is not a number from 1 to 65535", host);

    Node node = { g_steal_pointer(&host), (uint16_t)port };
    g_array_append_val(nodes, node);
    return true;
}

static bool parse_user(const char *start, const char *end, Address *address, GError **error)
{
    if (memchr(start, ':', (size_t)(end - start)))
        return fail(error, PIPE_ERROR_USAGE,
                    "an address must not hold a password, which others could see: use a password file or "
                    "IOTDB_PASSWORD");
    address->user = g_uri_unescape_segment(start, end, NULL);
    if (!address->user || !*address->user || !g_utf8_validate(address->user, -1, NULL))
        return fail(error, PIPE_ERROR_USAGE, "bad user name: " FORM);
    return true;
}

static bool parse_into(const char *text, Address *address, GError **error)
{
    if (!address_is_server(text))
        return fail(error, PIPE_ERROR_USAGE, FORM ", or iotdbs:// for TLS");
    address->tls = g_str_has_prefix(text, TLS_SCHEME);

    const char *rest = text + strlen(address->tls ? TLS_SCHEME : PLAIN_SCHEME);
    const char *at = strrchr(rest, '@');
    if (!at)
        address->user = g_strdup("root");
    else if (!parse_user(rest, at, address, error))
        return false;

    rest = at ? at + 1 : rest;
    g_autofree char *list = g_strndup(rest, strlen(rest) - g_str_has_suffix(rest, "/"));
    if (strpbrk(list, "/?#"))
        return fail(error, PIPE_ERROR_USAGE, "an address takes no path or parameters: " FORM);
    if (!*list)
        return fail(error, PIPE_ERROR_USAGE, "missing host name: " FORM);

    g_auto(GStrv) nodes = g_strsplit(list, ",", -1);
    for (char **node = nodes; *node; node++)
        if (!parse_node(*node, address->nodes, error))
            return false;
    return true;
}

static Address *address_new(const char *text)
{
    Address *address = g_new0(Address, 1);
    address->text = g_strdup(text);
    address->nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    g_array_set_clear_func(address->nodes, node_clear);
    return address;
}

Address *address_parse(const char *text, GError **error)
{
    g_autoptr(Address) address = address_new(text);
    return parse_into(text, address, error) ? g_steal_pointer(&address) : NULL;
}

Address *address_copy(const Address *address)
{
    Address *copy = address_new(address->text);
    copy->tls = address->tls;
    copy->user = g_strdup(address->user);
    for (size_t i = 0; i < address->nodes->len; i++) {
        Node node = g_array_index(address->nodes, Node, i);
        node.host = g_strdup(node.host);
        g_array_append_val(copy->nodes, node);
    }
    return copy;
}

void address_free(Address *address)
{
    if (!address)
        return;
    g_free(address->user);
    g_free(address->text);
    g_array_unref(address->nodes);
    g_free(address);
}

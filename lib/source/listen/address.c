#include "source/listen/listen.h"

bool address_is_listener(const char *text)
{
    return g_str_has_prefix(text, LISTEN_SCHEME);
}

Address *listen_address_parse(const char *text, GError **error)
{
    g_autofree char *as_server = g_strconcat("iotdb://", text + strlen(LISTEN_SCHEME), NULL);
    g_autoptr(Address) address = address_parse(as_server, NULL);
    if (address && address->nodes->len == 1 && g_regex_match_simple(":[0-9]+/?\\z", text, 0, 0))
        return g_steal_pointer(&address);
    /* The text is not repeated, since it may hold a password. */
    g_set_error(error, PIPE_ERROR, PIPE_ERROR_USAGE,
                "a listener's address is " LISTEN_SCHEME "[USER@]HOST:PORT, without a password; the host 0.0.0.0 is "
                "every IPv4 address of this machine");
    return NULL;
}

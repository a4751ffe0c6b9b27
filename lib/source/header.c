#include "source/header.h"

Header *source_header_new(const Source *source)
{
    Header *header = header_new();
    header->source = g_strdup(source->name);
    header->identity = g_strdup(source->identity);
    header->cluster_id = g_strdup(source->cluster_id);
    for (char **endpoint = source->endpoints; endpoint && *endpoint; endpoint++)
        g_ptr_array_add(header->endpoints, g_strdup(*endpoint));
    header->precision = source->precision;
    return header;
}

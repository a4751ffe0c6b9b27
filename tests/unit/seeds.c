#include "seeds.h"

#include "stored.h"

void keep_seed(const char *target, Bytes input)
{
    const char *folder = g_getenv("TSPIPE_SEEDS");
    if (!folder || input.size == 0)
        return;
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA1, input.data, input.size);
    g_autofree char *name = g_build_filename(target, hash, NULL);
    write_bytes(folder, name, input);
}

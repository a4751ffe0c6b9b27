#include "tsfile/bloom.h"

/* IoTDB's own choices, for one false hit in twenty. */
#define BITS_PER_SERIES 6.24
#define LEAST_BITS 256
static const uint64_t SEEDS[] = { 5, 7, 11, 19, 31 };

struct Bloom {
    size_t bit_count;
    uint8_t *bits;
    GString *path; /* scratch */
};

Bloom *bloom_new(size_t series)
{
    Bloom *bloom = g_new(Bloom, 1);
    bloom->bit_count = MAX((size_t)((double)series * BITS_PER_SERIES) + 1, LEAST_BITS);
    bloom->bits = g_malloc0(bloom->bit_count / 8 + 1);
    bloom->path = g_string_new(NULL);
    return bloom;
}

void bloom_free(Bloom *bloom)
{
    g_free(bloom->bits);
    g_string_free(bloom->path, true);
    g_free(bloom);
}

static uint64_t rotate_left(uint64_t word, unsigned bits)
{
    return word << bits | word >> (64 - bits);
}

static uint64_t scramble_low(uint64_t word)
{
    return rotate_left(word * 0x87c37b91114253d5, 31) * 0x4cf5ad432745937f;
}

static uint64_t scramble_high(uint64_t word)
{
    return rotate_left(word * 0x4cf5ad432745937f, 33) * 0x87c37b91114253d5;
}

static uint64_t avalanche(uint64_t word)
{
    word = (word ^ word >> 33) * 0xff51afd7ed558ccd;
    word = (word ^ word >> 33) * 0xc4ceb9fe1a85ec53;
    return word ^ word >> 33;
}

/* MurmurHash3 x64 128, but for the last bytes, which IoTDB takes as signed. So no library gives the same hash. */
static int32_t hash(Bytes text, uint64_t seed)
{
    uint64_t low = seed, high = seed;
    size_t whole = text.size & ~(size_t)15;
    for (size_t at = 0; at < whole; at += 16) {
        uint64_t block[2];
        memcpy(block, text.data + at, sizeof block);
        low = (rotate_left(low ^ scramble_low(GUINT64_FROM_LE(block[0])), 27) + high) * 5 + 0x52dce729;
        high = (rotate_left(high ^ scramble_high(GUINT64_FROM_LE(block[1])), 31) + low) * 5 + 0x38495ab5;
    }

    uint64_t tail[2] = { 0 };
    for (size_t i = 0; whole + i < text.size; i++)
        tail[i / 8] ^= (uint64_t)(int64_t)(int8_t)text.data[whole + i] << i % 8 * 8;
    low ^= scramble_low(tail[0]) ^ text.size;
    high ^= scramble_high(tail[1]) ^ text.size;
    low += high;
    high += low;
    low = avalanche(low);
    high = avalanche(high);
    low += high;
    high += low;
    return (int32_t)(uint32_t)(low + high);
}

void bloom_add(Bloom *bloom, const char *device, const char *measurement)
{
    g_string_append(g_string_append_c(g_string_assign(bloom->path, device), '.'), measurement);
    for (size_t i = 0; i < G_N_ELEMENTS(SEEDS); i++) {
        int32_t code = hash(bytes_of_string(bloom->path->str), SEEDS[i]);
        size_t bit = code == INT32_MIN ? 0 : (size_t)ABS(code) % bloom->bit_count;
        bloom->bits[bit / 8] |= 1 << bit % 8;
    }
}

void bloom_write(const Bloom *bloom, GByteArray *out)
{
    Bytes used = { bloom->bits, bloom->bit_count / 8 + 1 };
    while (used.size > 1 && used.data[used.size - 1] == 0)
        used.size--;
    put_uvarint(out, used.size);
    put_bytes(out, used);
    put_uvarint(out, bloom->bit_count);
    put_uvarint(out, G_N_ELEMENTS(SEEDS));
}

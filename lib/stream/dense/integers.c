/* Differences until the numbers are small, then one block for each byte of them, since the bytes of one rank are
 * alike. The few numbers that are much larger than the rest are patched in. */
#include "stream/dense/integers.h"

#include "codec/codec.h"

#include <stdlib.h>

enum {
    MOST_ORDER = 2,
    SAMPLES = 63,
    WORDS_PER_PATCH = 16, /* at least */
    /* A shorter block cannot pay for a Huffman table, and is left to the codec of its packed frame. */
    LEAST_PACKED_BLOCK = 200,
    BLOCK_LEVEL = 1 /* higher levels take chance matches in noise, and lose by them */
};

void dense_put_block(GByteArray *out, Bytes bytes)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    if (bytes.size >= LEAST_PACKED_BLOCK)
        codec_compress(CODEC_ZSTD, BLOCK_LEVEL, bytes, packed);
    bool pays = packed->len > 0 && packed->len < bytes.size;
    put_uvarint(out, pays ? packed->len : 0);
    put_bytes(out, pays ? bytes_of_array(packed) : bytes);
}

void dense_read_block(Cursor *in, uint8_t *bytes, size_t size)
{
    uint64_t packed_size = cursor_uvarint(in);
    Bytes stored = cursor_bytes(in, packed_size ? packed_size : size);
    if (in->broken || (packed_size && !codec_decompress(CODEC_ZSTD, stored, bytes, size, NULL)))
        cursor_break(in);
    else if (!packed_size && size)
        memcpy(bytes, stored.data, size);
}

int dense_compare_words(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

typedef struct {
    unsigned order;  /* how often differences are taken */
    uint64_t center; /* a typical one of them */
    size_t cost;     /* about the bits that SAMPLES of them take */
} Prediction;

static uint64_t difference(const uint64_t *word, unsigned order)
{
    return order == 0 ? word[0] : order == 1 ? word[0] - word[-1] : word[0] - 2 * word[-1] + word[-2];
}

static Prediction try_order(const uint64_t *words, size_t count, unsigned order)
{
    uint64_t sample[SAMPLES];
    size_t left = count - order, taken = MIN(left, SAMPLES), bits = 0;
    for (size_t i = 0; i < taken; i++)
        sample[i] = difference(words + order + i * left / taken, order);
    qsort(sample, taken, sizeof *sample, dense_compare_words);
    uint64_t center = sample[taken / 2];
    for (size_t i = 0; i < taken; i++)
        if (sample[i] != center)
            bits += 64 - __builtin_clzll(zigzag_encode((int64_t)(sample[i] - center)));
    return (Prediction){ order, center, bits * SAMPLES / taken };
}

static Prediction predict(const uint64_t *words, size_t count)
{
    Prediction best = try_order(words, count, 0);
    for (unsigned order = 1; order <= MOST_ORDER && order < count && best.cost > 0; order++) {
        Prediction next = try_order(words, count, order);
        if (next.cost + MIN(best.cost / 8, SAMPLES / 2) >= best.cost) /* a smaller gain may be the sample's luck */
            break;
        best = next;
    }
    return best;
}

static uint64_t magnitude(uint64_t word)
{
    return (int64_t)word < 0 ? 0 - word : word;
}

/* The greatest common divisor; 0 if all are 0. */
static uint64_t common_step(const uint64_t *words, size_t count)
{
    uint64_t step = 0;
    for (size_t i = 0; i < count && step != 1; i++) {
        for (uint64_t other = magnitude(words[i]); other;) {
            uint64_t rest = step % other;
            step = other;
            other = rest;
        }
    }
    return step;
}

static size_t count_wider(const uint64_t *words, size_t count, unsigned planes)
{
    size_t wider = 0;
    for (size_t i = 0; i < count; i++)
        wider += words[i] >> 8 * planes != 0;
    return wider;
}

static void put_patches(GByteArray *out, const uint64_t *words, size_t count, unsigned planes, size_t patches)
{
    put_uvarint(out, patches);
    if (patches == 0)
        return;
    g_autofree uint64_t *places = g_new0(uint64_t, patches), *rests = g_new0(uint64_t, patches);
    for (size_t i = 0, found = 0; i < count && found < patches; i++) {
        places[found] = i;
        rests[found] = words[i] >> 8 * planes;
        found += rests[found] != 0;
    }
    dense_put_integers(out, places, patches);
    dense_put_integers(out, rests, patches);
}

/* `all` has each bit that any word has. */
static void put_planes(GByteArray *out, const uint64_t *words, size_t count, uint64_t all)
{
    unsigned planes = (71 - __builtin_clzll(all)) / 8;
    size_t patches = 0;
    for (size_t wider; planes > 0 && (wider = count_wider(words, count, planes - 1)) <= count / WORDS_PER_PATCH;) {
        patches = wider;
        planes--;
    }

    put_u8(out, (uint8_t)planes);
    g_autofree uint8_t *plane = g_malloc(count);
    for (unsigned rank = 0; rank < planes; rank++) {
        for (size_t i = 0; i < count; i++)
            plane[i] = (uint8_t)(words[i] >> 8 * rank);
        dense_put_block(out, (Bytes){ plane, count });
    }
    put_patches(out, words, count, planes, patches);
}

void dense_put_integers(GByteArray *out, uint64_t *words, size_t count)
{
    if (count == 0)
        return;
    Prediction prediction = predict(words, count);
    put_u8(out, (uint8_t)prediction.order);
    for (unsigned pass = 0; pass < prediction.order; pass++, words++, count--) {
        uint64_t before = words[0];
        put_svarint(out, (int64_t)before);
        for (size_t i = 1; i < count; i++) {
            words[i] -= before;
            before += words[i];
        }
    }
    for (size_t i = 0; i < count; i++)
        words[i] -= prediction.center;

    uint64_t step = common_step(words, count), all = 0;
    put_svarint(out, (int64_t)prediction.center);
    put_uvarint(out, step);
    if (step == 0)
        return;
    for (size_t i = 0; step > 1 && i < count; i++)
        words[i] = (int64_t)words[i] < 0 ? 0 - magnitude(words[i]) / step : words[i] / step;
    for (size_t i = 0; i < count; i++)
        all |= words[i] = zigzag_encode((int64_t)words[i]);
    put_planes(out, words, count, all);
}

static void read_patches(Cursor *in, uint64_t *words, size_t count, unsigned planes)
{
    uint64_t patches = cursor_uvarint(in);
    if (patches > (planes < 8 ? count / WORDS_PER_PATCH : 0)) /* which also ends the recursion */
        cursor_break(in);
    if (patches == 0 || in->broken)
        return;
    g_autofree uint64_t *places = g_new(uint64_t, patches), *rests = g_new(uint64_t, patches);
    dense_read_integers(in, places, patches);
    dense_read_integers(in, rests, patches);
    for (size_t i = 0; i < patches && !in->broken; i++)
        if (places[i] < count)
            words[places[i]] |= rests[i] << 8 * planes;
        else
            cursor_break(in);
}

/* The words start as 0. */
static void read_planes(Cursor *in, uint64_t *words, size_t count)
{
    unsigned planes = cursor_u8(in);
    if (planes > 8)
        cursor_break(in);
    g_autofree uint8_t *plane = g_malloc(count);
    for (unsigned rank = 0; rank < planes; rank++) {
        dense_read_block(in, plane, count);
        if (in->broken)
            return;
        for (size_t i = 0; i < count; i++)
            words[i] |= (uint64_t)plane[i] << 8 * rank;
    }
    read_patches(in, words, count, planes);
}

void dense_read_integers(Cursor *in, uint64_t *words, size_t count)
{
    if (count == 0)
        return;
    memset(words, 0, count * sizeof *words);
    size_t order = cursor_u8(in);
    if (order > MOST_ORDER || order >= count) {
        cursor_break(in);
        return;
    }
    for (size_t i = 0; i < order; i++)
        words[i] = (uint64_t)cursor_svarint(in);
    uint64_t center = (uint64_t)cursor_svarint(in), step = cursor_uvarint(in);
    if (step)
        read_planes(in, words + order, count - order);

    for (size_t i = order; i < count; i++)
        words[i] = center + step * (uint64_t)zigzag_decode(words[i]);
    while (order-- > 0) {
        uint64_t sum = words[order];
        for (size_t i = order + 1; i < count; i++)
            words[i] = sum += words[i];
    }
}

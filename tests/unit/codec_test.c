#include "base/limits.h"
#include "codec/codec.h"
#include "literals.h"
#include "random_data.h"

/* As IoTDB 2.0.12 packs it. */
#define JAVA_TEXT "pump pump pump pump pump pump valve"
static const char *const java_packed[CODEC_COUNT] = {
    [CODEC_SNAPPY] = "231070756d70206205001076616c7665",
    [CODEC_GZIP] = "1f8b08000000000000ff2b28cd2d5028c0459425e694a50200e28d289623000000",
    [CODEC_LZ4] = "5f70756d70200500065076616c7665",
    [CODEC_ZSTD] = "28b52ffd20238500005070756d702076616c76650100588a16",
    [CODEC_LZMA2] =
        ("fd377a585a000004e6d6b4460200210116000000742fe5a3e0002200115d00381d49deaf5501107847bf90ce84c7680000"
         "000000476020317278eedc00012d23b69ecba21fb6f37d010000000004595a"),
};

static GByteArray *pack(Codec codec, int level, Bytes plain)
{
    GByteArray *packed = g_byte_array_new();
    codec_compress(codec, level, plain, packed);
    return packed;
}

static void assert_refused(Codec codec, Bytes packed, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) exact = g_bytes_new(packed.data, packed.size); /* so that ASan sees a read past the end */
    g_assert_null(codec_unpack(codec, bytes_of(exact), size, &error));
    g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
    g_assert_nonnull(strstr(error->message, codec_name(codec)));
}

static void assert_round_trip(Codec codec, int level, GBytes *plain)
{
    Bytes bytes = bytes_of(plain);
    g_autoptr(GByteArray) packed = pack(codec, level, bytes);
    g_autoptr(GBytes) unpacked = codec_unpack(codec, bytes_of_array(packed), bytes.size, NULL);
    g_assert_true(unpacked && g_bytes_equal(unpacked, plain));

    uint8_t start[32];
    size_t wanted = MIN(bytes.size, sizeof start);
    g_assert_true(codec_peek(codec, bytes_of_array(packed), bytes.size, start, wanted, NULL));
    g_assert_cmpmem(start, wanted, bytes.data, wanted);
}

static void test_noise_round_trips(const void *data)
{
    static const size_t sizes[] = { 0, 1, 31, 32, 33, 5000, 200000 };
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(GBytes) noise = random_bytes(sizes[i]);
        assert_round_trip(GPOINTER_TO_INT(data), CODEC_ZSTD_DEFAULT_LEVEL, noise);
    }
}

static void test_the_best_ratio_is_believed(const void *data)
{
    g_autoptr(GBytes) zeros = g_bytes_new_take(g_malloc0(16 * MIB), 16 * MIB);
    assert_round_trip(GPOINTER_TO_INT(data), CODEC_ZSTD_DEFAULT_LEVEL, zeros);
}

static void test_reads_java(const void *data)
{
    Codec codec = GPOINTER_TO_INT(data);
    g_autoptr(GBytes) packed = bytes_from_hex(java_packed[codec]);
    char plain[sizeof JAVA_TEXT] = "";
    g_assert_true(codec_decompress(codec, bytes_of(packed), (uint8_t *)plain, strlen(JAVA_TEXT), NULL));
    g_assert_cmpstr(plain, ==, JAVA_TEXT);
}

static void test_cuts_and_wrong_sizes_are_refused(const void *data)
{
    Codec codec = GPOINTER_TO_INT(data);
    size_t size = strlen(JAVA_TEXT);
    g_autoptr(GByteArray) packed = pack(codec, 1, bytes_of_string(JAVA_TEXT));
    for (size_t cut = 0; cut < packed->len; cut++)
        assert_refused(codec, (Bytes){ packed->data, cut }, size);

    const size_t claims[] = { 0, size - 1, size + 1, LIMIT_FRAME_BYTES, SIZE_MAX };
    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++)
        assert_refused(codec, bytes_of_array(packed), claims[i]);

    put_u8(packed, 1);
    assert_refused(codec, bytes_of_array(packed), size);
}

/* Only gzip and xz carry a checksum. The others may give wrong bytes, but never more than were asked for. */
static void test_damage_is_survived(const void *data)
{
    Codec codec = GPOINTER_TO_INT(data);
    Bytes text = bytes_of_string(JAVA_TEXT);
    g_autoptr(GByteArray) packed = pack(codec, 1, text);
    for (size_t bit = 0; bit < packed->len * 8; bit++) {
        g_autoptr(GError) error = NULL;
        packed->data[bit / 8] ^= 1 << bit % 8;
        g_autoptr(GBytes) plain = codec_unpack(codec, bytes_of_array(packed), text.size, &error);
        packed->data[bit / 8] ^= 1 << bit % 8;
        if (!plain)
            g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
        else if (codec == CODEC_GZIP || codec == CODEC_LZMA2)
            g_assert_cmpint(bytes_compare(bytes_of(plain), text), ==, 0);
    }
}

static void test_every_zstd_level_round_trips(void)
{
    g_autoptr(GBytes) text = g_bytes_new_static(JAVA_TEXT, sizeof JAVA_TEXT);
    assert_round_trip(CODEC_ZSTD, CODEC_ZSTD_MIN_LEVEL, text);
    for (int level = -1; level <= CODEC_ZSTD_MAX_LEVEL; level++)
        assert_round_trip(CODEC_ZSTD, level, text);
}

static void test_chain_names(void)
{
    CodecChain chain = { .zstd_level = 7 };
    g_assert_true(codec_chain_parse(&chain, "ZSTD, lz4,lzma2", NULL));
    g_assert_cmpmem(chain.codecs, chain.count, "\3\2\4", 3);
    g_assert_cmpint(chain.zstd_level, ==, 7);
    g_assert_true(codec_chain_parse(&chain, "None", NULL) && chain.count == 0);
    g_assert_true(codec_chain_parse(&chain, "", NULL) && chain.count == 0);

    static const char *const bad[] = { "brotli", "lz4,", "lz4,none", "lz4,lz4,lz4,lz4,lz4,lz4,lz4,lz4,lz4" };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(codec_chain_parse(&chain, bad[i], &error));
        g_assert_error(error, PIPE_ERROR, PIPE_ERROR_USAGE);
    }
}

static void test_chain_layout(void)
{
    CodecChain chain = { .count = 2, .codecs = { CODEC_LZ4, CODEC_SNAPPY } };
    g_autoptr(GByteArray) packed = g_byte_array_new();
    codec_chain_pack(&chain, bytes_of_string("abc"), packed);
    g_autoptr(GBytes) expected = bytes_from_hex("0202000000030000000004040c30616263");
    g_assert_cmpint(bytes_compare(bytes_of_array(packed), bytes_of(expected)), ==, 0);
}

static void test_chains_round_trip(void)
{
    for (uint8_t count = 0; count <= CODEC_CHAIN_MAX; count++) {
        CodecChain chain = { .count = count, .zstd_level = 1 }, seen = { 0 };
        for (size_t step = 0; step < count; step++)
            chain.codecs[step] = random_below(CODEC_COUNT);
        g_autoptr(GBytes) plain = random_bytes(random_below(3000));
        g_autoptr(GByteArray) packed = g_byte_array_new();
        codec_chain_pack(&chain, bytes_of(plain), packed);
        g_autoptr(GBytes) unpacked = codec_chain_unpack(bytes_of_array(packed), &seen, NULL);
        g_assert_true(unpacked && g_bytes_equal(unpacked, plain));
        g_assert_cmpmem(seen.codecs, seen.count, chain.codecs, chain.count);
    }
}

static void test_bad_chains_are_refused(void)
{
    static const char *const cases[][2] = {
        { "", "ends inside" },
        { "01020000", "ends inside" },
        { "09", "past the limit" },
        { "01050000000100", "unknown compressor 5" },
        { "0102ffffffff00", "past the limit" },
        { "01023fffffff00", "cannot hold" },
        { "0202000000040000000004040c30616263", "lz4 data is damaged" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GBytes) packed = bytes_from_hex(cases[i][0]);
        CodecChain chain = { 0 };
        g_assert_null(codec_chain_unpack(bytes_of(packed), &chain, &error));
        g_assert_error(error, PIPE_ERROR, PIPE_ERROR_DATA);
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

static void add_for_each_codec(const char *name, GTestDataFunc test)
{
    for (Codec codec = 0; codec < CODEC_COUNT; codec++) {
        g_autofree char *path = g_strdup_printf("/codec/%s/%s", codec_name(codec), name);
        g_test_add_data_func(path, GINT_TO_POINTER(codec), test);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_for_each_codec("noise-round-trips", test_noise_round_trips);
    add_for_each_codec("the-best-ratio-is-believed", test_the_best_ratio_is_believed);
    add_for_each_codec("reads-java", test_reads_java);
    add_for_each_codec("cuts-and-wrong-sizes-are-refused", test_cuts_and_wrong_sizes_are_refused);
    add_for_each_codec("damage-is-survived", test_damage_is_survived);
    g_test_add_func("/codec/every-zstd-level-round-trips", test_every_zstd_level_round_trips);
    g_test_add_func("/codec/chain-names", test_chain_names);
    g_test_add_func("/codec/chain-layout", test_chain_layout);
    g_test_add_func("/codec/chains-round-trip", test_chains_round_trip);
    g_test_add_func("/codec/bad-chains-are-refused", test_bad_chains_are_refused);
    return g_test_run();
}

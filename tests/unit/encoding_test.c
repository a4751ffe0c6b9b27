#include "known_encodings.h"
#include "literals.h"
#include "model/encoding/bits.h"
#include "model/encoding/encoding.h"
#include "random_data.h"

/* Decodes from a copy of exactly that size, so that ASan sees a read past the end. */
static bool decode(Encoding encoding, Bytes bytes, size_t count, Vector *values)
{
    g_autoptr(GBytes) exact = g_bytes_new(bytes.data, bytes.size);
    Cursor in = cursor_over(bytes_of(exact));
    Cell *cells = vector_grow(values, count);
    if (type_is_text(values->type))
        encoding_decode_texts(encoding, &in, values, cells, count);
    else
        encoding_decode(encoding, &in, values->type, cells, count);
    return !in.broken;
}

/* Whatever the bytes were, values that are accepted must be well formed. */
static void assert_refused_or_well_formed(Encoding encoding, DataType type, Bytes bytes, size_t count)
{
    g_auto(Vector) values;
    vector_init(&values, type);
    if (!decode(encoding, bytes, count, &values))
        return;
    for (size_t row = 0; row < count; row++) {
        Cell cell = values.cells[row];
        if (type_is_text(type))
            g_assert_cmpuint((cell >> 32) + (uint32_t)cell, <=, values.heap->len);
        else if (type == TYPE_BOOLEAN)
            g_assert_cmpuint(cell, <=, 1);
        else if (type_width(type) == 4)
            g_assert_cmphex(cell, ==, cell_from_32(type, (uint32_t)cell));
    }
}

static void test_bit_fields_round_trip(void)
{
    enum {
        FIELDS = 5000
    };
    uint64_t values[FIELDS];
    unsigned sizes[FIELDS];
    g_autoptr(GByteArray) out = g_byte_array_new();
    BitWriter writer = bits_begin(out, FIELDS * 64);
    for (size_t i = 0; i < FIELDS; i++) {
        sizes[i] = random_below(65);
        values[i] = sizes[i] ? random_u64() >> (64 - sizes[i]) : 0;
        bits_write(&writer, values[i], sizes[i]);
    }
    bits_end(&writer, out);

    Cursor in = cursor_over(bytes_of_array(out));
    BitReader reader = bits_over(&in);
    for (size_t i = 0; i < FIELDS; i++)
        g_assert_cmphex(bits_read(&reader, sizes[i]), ==, values[i]);
    bits_finish(&reader, &in);
    g_assert_true(cursor_finished(&in));
    g_assert_cmphex(bits_read(&reader, 64), ==, 0);
    g_assert_true(bits_overran(&reader));
}

static void test_decoders_read_what_iotdb_wrote(void)
{
    for (const KnownEncoding *known = known_encodings; known < known_encodings + known_encoding_count; known++) {
        g_test_message("%s in %s: %s", type_name(known->type), encoding_name(known->encoding), known->values);
        g_autoptr(GBytes) bytes = bytes_from_hex(known->hex);
        g_auto(Vector) expected = vector_from_words(known->type, known->values);
        g_auto(Vector) values;
        vector_init(&values, known->type);
        g_assert_true(encoding_takes(known->encoding, known->type));
        g_assert_true(decode(known->encoding, bytes_of(bytes), expected.count, &values));
        assert_vectors_equal(&values, &expected);
    }
}

/* Booleans are left out: RLE leaves a writer free to choose its runs. */
static void test_encoders_write_what_iotdb_writes(void)
{
    size_t compared = 0;
    for (const KnownEncoding *known = known_encodings; known < known_encodings + known_encoding_count; known++) {
        g_auto(Vector) values = vector_from_words(known->type, known->values);
        g_autoptr(GByteArray) out = g_byte_array_new();
        if (encoding_encode(&values, 0, values.count, out) != known->encoding || known->type == TYPE_BOOLEAN)
            continue;
        g_autoptr(GBytes) expected = bytes_from_hex(known->hex);
        g_assert_cmpmem(out->data, out->len, bytes_of(expected).data, bytes_of(expected).size);
        compared++;
    }
    g_assert_cmpuint(compared, ==, 9);
}

static void test_cut_bytes_never_give_other_values(void)
{
    for (const KnownEncoding *known = known_encodings; known < known_encodings + known_encoding_count; known++) {
        g_autoptr(GBytes) bytes = bytes_from_hex(known->hex);
        g_auto(Vector) expected = vector_from_words(known->type, known->values);
        for (size_t cut = 0; cut < bytes_of(bytes).size; cut++) {
            g_auto(Vector) values;
            vector_init(&values, known->type);
            if (decode(known->encoding, (Bytes){ bytes_of(bytes).data, cut }, expected.count, &values))
                assert_vectors_equal(&values, &expected);
        }
    }
}

static void test_damaged_bytes_are_survived(void)
{
    for (const KnownEncoding *known = known_encodings; known < known_encodings + known_encoding_count; known++) {
        g_auto(Vector) expected = vector_from_words(known->type, known->values);
        for (int round = 0; round < 500; round++) {
            g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(bytes_from_hex(known->hex));
            for (size_t hits = 1 + random_below(3); hits > 0; hits--)
                bytes->data[random_below(bytes->len)] ^= g_test_rand_bit() ? 1U << random_below(8) : random_below(256);
            size_t count = random_below(4) ? expected.count : 1 + random_below(300);
            assert_refused_or_well_formed(known->encoding, known->type, bytes_of_array(bytes), count);
        }
    }
}

static void test_random_bytes_are_survived(void)
{
    for (int round = 0; round < 30000; round++) {
        DataType type = random_type();
        unsigned encoding = random_below(16);
        if (!encoding_takes(encoding, type))
            continue;
        g_autoptr(GBytes) bytes = random_bytes(random_below(120));
        assert_refused_or_well_formed(encoding, type, bytes_of(bytes), 1 + random_below(20));
    }
}

static void test_gorilla_notices_a_changed_value(void)
{
    g_auto(Vector) values = vector_from_words(TYPE_DOUBLE, "20.5 20.75 19.1");
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    encoding_encode(&values, 0, values.count, bytes);
    bytes->data[5] ^= 1;
    g_assert_false(decode(ENCODING_GORILLA, bytes_of_array(bytes), 3, &values));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/encoding/bit-fields-round-trip", test_bit_fields_round_trip);
    g_test_add_func("/encoding/decoders-read-what-iotdb-wrote", test_decoders_read_what_iotdb_wrote);
    g_test_add_func("/encoding/encoders-write-what-iotdb-writes", test_encoders_write_what_iotdb_writes);
    g_test_add_func("/encoding/cut-bytes-never-give-other-values", test_cut_bytes_never_give_other_values);
    g_test_add_func("/encoding/damaged-bytes-are-survived", test_damaged_bytes_are_survived);
    g_test_add_func("/encoding/random-bytes-are-survived", test_random_bytes_are_survived);
    g_test_add_func("/encoding/gorilla-notices-a-changed-value", test_gorilla_notices_a_changed_value);
    return g_test_run();
}

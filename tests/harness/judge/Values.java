import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.LocalDate;
import java.util.List;
import java.util.SplittableRandom;

/** The values in fixtures. The same arguments always give the same value. */
final class Values {
    private static final List<String> AWKWARD_TEXT = List.of("", "null", "say \"hi\", ok", "it's",
        "C:\\dir\\", "two\nlines", "cr\r\nlf", " padded ", "温度🙂", "nul\0byte");

    /** Runs of repeats, small steps and jumps, so that each branch of an encoding is taken. */
    static Object ordinary(String type, int seed, int row) {
        int step = row % 60 < 20 ? row - row % 60 : row;
        SplittableRandom random = new SplittableRandom(seed * 1_000_003L + step);
        long number = row % 60 < 45 ? 1000 + 3 * step + random.nextInt(5) : random.nextInt(-2_000_000, 2_000_000);
        return switch (type) {
            case "BOOLEAN" -> (Object) random.nextBoolean();
            case "INT32" -> (Object) (int) number;
            case "INT64" -> (Object) (number * 1_000_003);
            case "TIMESTAMP" -> (Object) (Fixtures.START_MS + number);
            case "FLOAT" -> (Object) (number / 100f);
            case "DOUBLE" -> (Object) (number / (step % 7 == 0 ? 3.0 : 100.0));
            case "DATE" -> LocalDate.of(2024, 1, 4).plusDays(number % 5000);
            case "BLOB" -> noise(random.nextInt(), random.nextInt(12));
            default ->
                (step % 3 == 0 ? AWKWARD_TEXT.get(step / 3 % AWKWARD_TEXT.size()) : "v" + number).getBytes(UTF_8);
        };
    }

    /** The limits of each type, the values that end a GORILLA page, and floats that are hard to print. */
    static Object extreme(String type, int row) {
        List<?> values = switch (type) {
            case "BOOLEAN" -> List.of(true, false);
            case "INT32" -> List.of(0, Integer.MAX_VALUE, Integer.MIN_VALUE, -1, Integer.MIN_VALUE + 1);
            case "INT64", "TIMESTAMP" -> List.of(0L, Long.MAX_VALUE, Long.MIN_VALUE, -1L, (1L << 53) + 1);
            case "FLOAT" -> List.of(0f, -0f, Float.MAX_VALUE, Float.MIN_VALUE, Float.NaN, Float.NEGATIVE_INFINITY,
                Float.POSITIVE_INFINITY, Float.MIN_NORMAL, 1 / 3f, 1e-7f, 1e16f, 0x1p-96f);
            case "DOUBLE" -> List.of(0d, -0d, Double.MAX_VALUE, Double.MIN_VALUE, Double.NaN, Double.NEGATIVE_INFINITY,
                Double.POSITIVE_INFINITY, Double.MIN_NORMAL, 0.1 + 0.2, 2e23, 1e-4, 1e16, 0x1p-44);
            case "DATE" -> List.of(LocalDate.of(1000, 1, 1), LocalDate.of(9999, 12, 31), LocalDate.of(2024, 2, 29));
            case "BLOB" -> List.of(new byte[0], new byte[] {0}, noise(row, 70_000));
            default -> List.of(new byte[0], "🙂".getBytes(UTF_8), letters(row, 70_000));
        };
        return values.get(row % values.size());
    }

    static byte[] noise(int seed, int size) {
        byte[] bytes = new byte[size];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    static byte[] letters(int seed, int size) {
        byte[] bytes = noise(seed, size);
        for (int at = 0; at < size; at++) {
            bytes[at] = (byte) ('a' + (bytes[at] & 15));
        }
        return bytes;
    }
}

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/** What each fixture holds. Its devices lie under DATABASE.NAME, but "rewrite" overwrites one point of "ten". */
final class Fixtures {
    static final long START_MS = 1_704_326_400_000L; // 2024-01-04T00:00:00Z, where a time partition starts

    private static final int MIB = 1 << 20;
    private static final List<String> TYPES =
        List.of("BOOLEAN", "INT32", "INT64", "FLOAT", "DOUBLE", "TEXT", "TIMESTAMP", "DATE", "BLOB", "STRING");
    private static final List<String> COMPRESSIONS = List.of("UNCOMPRESSED", "SNAPPY", "GZIP", "LZ4", "ZSTD", "LZMA2");
    // The last two sort one way in UTF-8 and the other in UTF-16.
    private static final List<String> ODD_NAMES =
        List.of("`2041`", "`pump-7`", "`a.b`", "`a,b`", "`x y`", "`q``r`", "`\"it's\"`", "水厂", "S", "s", "`Ａ`", "`🙂`");

    static List<Device> named(String database, String name) {
        String path = database + "." + name;
        return switch (name) {
            case "ten" -> List.of(new Device(path, false, 10, row -> row + 1, only("INT32", row -> row + 1)));
            case "rewrite" -> List.of(new Device(database + ".ten", false, 1, row -> 4, only("INT32", row -> 99)));
            case "long" -> List.of(
                new Device(path, false, 5_000_000, row -> START_MS + 10L * row, only("INT64", row -> (long) row)));
            case "nan" -> List.of(new Device(path, false, 4, row -> row + 1, List.of(
                new Device.Column("v", "DOUBLE", "GORILLA_V1", "LZ4", List.of(1.5, Double.NaN, 2.5, 3.5)::get))));
            case "broad" -> broad(path);
            case "types" -> types(path);
            case "nulls" -> nulls(path);
            case "names" -> names(path);
            case "extremes" -> extremes(path);
            case "wide" -> wide(path);
            case "deep" -> deep(path);
            case "large" -> List.of(
                device(path + ".text", false, 200, only("TEXT", row -> Values.letters(row, MIB))),
                device(path + ".blob", false, 1, only("BLOB", row -> Values.noise(row, 10 * MIB))));
            case "giant" -> List.of(device(path, false, 1, only("BLOB", row -> Values.noise(row, 40 * MIB))));
            default -> throw new IllegalArgumentException("no fixture is named " + name);
        };
    }

    private static List<String> encodingsOf(String type) {
        return List.of((switch (type) {
            case "BOOLEAN" -> "PLAIN RLE";
            case "FLOAT" -> "PLAIN RLE TS_2DIFF GORILLA GORILLA_V1 CHIMP SPRINTZ RLBE";
            case "DOUBLE" -> "PLAIN RLE TS_2DIFF GORILLA GORILLA_V1 CHIMP SPRINTZ RLBE CAMEL";
            case "TEXT", "STRING" -> "PLAIN DICTIONARY";
            case "BLOB" -> "PLAIN";
            default -> "PLAIN RLE TS_2DIFF GORILLA ZIGZAG CHIMP SPRINTZ RLBE";
        }).split(" "));
    }

    /** About a row a second, not evenly spaced. */
    private static Device device(String path, boolean aligned, int rows, List<Device.Column> columns) {
        return new Device(path, aligned, rows, row -> START_MS + 1000L * row + row * row % 7, columns);
    }

    private static List<Device.Column> only(String type, IntFunction<Object> valueOfRow) {
        return List.of(new Device.Column("v", type, valueOfRow));
    }

    private static Device.Column column(String name, String type) {
        return new Device.Column(name, type, row -> Values.ordinary(type, name.hashCode(), row));
    }

    private static String nameOf(String type, String encoding) {
        return (type + "_" + encoding).toLowerCase(Locale.ROOT);
    }

    /**
     * Every type, encoding and compression: once plain, and once aligned with nulls. LZMA2 gets one encoding and two
     * pages a series, since IoTDB sets up a compressor of 90 MB for each page.
     */
    private static List<Device> types(String path) {
        List<Device> devices = new ArrayList<>();
        for (String compression : COMPRESSIONS) {
            boolean slow = compression.equals("LZMA2");
            for (boolean aligned : List.of(false, true)) {
                List<Device.Column> columns = new ArrayList<>();
                for (String type : TYPES) {
                    for (String encoding : slow ? List.of("PLAIN") : encodingsOf(type)) {
                        int seed = columns.size();
                        IntFunction<Object> values =
                            row -> aligned && (row + seed) % 5 == 0 ? null : Values.ordinary(type, seed, row);
                        columns.add(new Device.Column(nameOf(type, encoding), type, encoding, compression, values));
                    }
                }
                devices.add(device(path + "." + nameOf(aligned ? "aligned" : "flat", compression), aligned,
                    slow ? 50 : 180, columns));
            }
        }
        return devices;
    }

    /** Row counts around a bitmap's byte, with nulls at both ends; and columns that are null for whole pages. */
    private static List<Device> nulls(String path) {
        List<Device> devices = new ArrayList<>();
        for (int rows : List.of(7, 8, 9, 16)) {
            List<String> types = List.of("INT32", "TEXT", "DATE");
            for (int kept = 0; kept < types.size(); kept++) {
                List<Device.Column> columns = new ArrayList<>();
                for (String type : types) {
                    boolean whole = columns.size() == kept;
                    columns.add(new Device.Column("abc".substring(columns.size(), columns.size() + 1), type,
                        row -> !whole && (row == 0 || row == rows - 1) ? null : Values.ordinary(type, rows, row + 20)));
                }
                devices.add(device(path + ".rows" + rows + "_" + kept, true, rows, columns));
            }
        }
        devices.add(device(path + ".sparse", true, 400, List.of(column("always", "INT64"),
            new Device.Column("early", "TEXT", row -> row < 3 ? Values.letters(row, 4) : null),
            new Device.Column("late", "DOUBLE", row -> row > 390 ? (Object) (row / 8.0) : null),
            new Device.Column("never", "BOOLEAN", row -> null))));
        return devices;
    }

    private static List<Device> names(String path) {
        List<Device.Column> columns = ODD_NAMES.stream().map(name -> column(name, "INT32")).toList();
        List<Device> devices = new ArrayList<>();
        for (String name : ODD_NAMES) {
            devices.add(device(path + "." + name + "." + name, devices.size() % 2 == 0, 3, columns));
        }
        return devices;
    }

    private static List<Device> extremes(String path) {
        List<Device.Column> columns = new ArrayList<>();
        for (String type : TYPES) {
            for (String encoding : encodingsOf(type)) {
                // A server cannot read GORILLA_V1 past a NaN, so it is no judge of that.
                IntFunction<Object> values = row -> Values.extreme(type, row) instanceof Number number
                    && encoding.equals("GORILLA_V1") && Double.isNaN(number.doubleValue())
                    ? Values.extreme(type, 0) : Values.extreme(type, row);
                columns.add(new Device.Column(nameOf(type, encoding), type, encoding, "LZ4", values));
            }
        }
        return List.of(device(path + ".flat", false, 30, columns), device(path + ".aligned", true, 30, columns));
    }

    /** More series than one node of a TsFile's index holds. */
    private static List<Device> wide(String path) {
        List<Device.Column> columns = new ArrayList<>();
        for (int n = 0; n < 300; n++) {
            columns.add(column("s" + n, TYPES.get(n % TYPES.size())));
        }
        return List.of(device(path + ".flat", false, 3, columns), device(path + ".aligned", true, 3, columns));
    }

    /** An aligned device of 2,000 columns by 20,000 rows. */
    private static List<Device> broad(String path) {
        List<Device.Column> columns = new ArrayList<>();
        for (int n = 0; n < 2000; n++) {
            long factor = n;
            columns.add(new Device.Column("s" + n, "INT64", "TS_2DIFF", "LZ4", row -> factor * row + row % 3));
        }
        return List.of(device(path, true, 20_000, columns));
    }

    /** 300 devices, 3 to 5 levels deep, whose order by path differs from their order by segment. */
    private static List<Device> deep(String path) {
        List<Device> devices = new ArrayList<>();
        for (int n = 0; n < 300; n++) {
            String below = n == 0 ? "" : n % 3 == 0 ? "_" + n : n % 3 == 1 ? ".d" + n : ".d" + (n - 1) + ".e" + n;
            devices.add(device(path + below, n % 2 == 0, 3, List.of(column("v" + n, "INT64"))));
        }
        return devices;
    }
}

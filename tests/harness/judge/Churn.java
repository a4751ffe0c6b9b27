import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The statements of a busy database, from a seed: new, late and overwritten rows, flushes, and deletes if allowed. */
final class Churn {
    private static final List<String> SENSORS = List.of("level", "heat", "pulses", "mode", "alarm", "note");
    private static final List<String> TYPES = List.of("DOUBLE", "FLOAT", "INT64", "INT32", "BOOLEAN", "TEXT");
    private static final int FIRST_DEVICES = 4;
    private static final int MOST_DEVICES = 8;
    private static final int HISTORY_ROWS = 1500;
    private static final long HISTORY_STEP_MS = 1_200_000; // three partitions
    private static final long STEP_MS = 60_000;

    private final String database;
    private final SplittableRandom random;
    private final List<List<Long>> timesOfDevice = new ArrayList<>();
    boolean deletes;

    Churn(String database, long seed) {
        this.database = database;
        random = new SplittableRandom(seed);
    }

    /** The statements of the next change. Repeating one of them does no harm. */
    List<String> next() {
        int roll = random.nextInt(1000);
        if (timesOfDevice.size() < FIRST_DEVICES || roll < 2 && timesOfDevice.size() < MOST_DEVICES) {
            return addDevice();
        }
        int device = random.nextInt(timesOfDevice.size());
        return List.of(roll < 20 ? "FLUSH " + database
            : roll < 150 ? late(device)
            : roll < 350 ? overwrite(device)
            : roll < 400 && deletes ? delete(device) : append(device, 1 + random.nextInt(20), STEP_MS));
    }

    private List<String> addDevice() {
        int device = timesOfDevice.size();
        timesOfDevice.add(new ArrayList<>(List.of(Fixtures.START_MS)));
        List<String> columns = new ArrayList<>();
        SENSORS.forEach(name -> columns.add(name + " " + TYPES.get(columns.size())));
        List<String> statements = new ArrayList<>();
        if (isAligned(device)) {
            statements.add("CREATE ALIGNED TIMESERIES " + path(device) + "(" + String.join(", ", columns) + ")");
        } else {
            columns.forEach(column -> statements.add("CREATE TIMESERIES " + path(device) + "." + column));
        }
        statements.add(append(device, HISTORY_ROWS, HISTORY_STEP_MS));
        return statements;
    }

    private String append(int device, int rows, long stepMs) {
        List<Long> times = timesOfDevice.get(device);
        long last = times.get(times.size() - 1);
        List<Long> added = LongStream.rangeClosed(1, rows).mapToObj(row -> last + row * stepMs).toList();
        times.addAll(added);
        return insert(device, random.nextInt(5) == 0 ? someSensors() : SENSORS, added);
    }

    private String late(int device) {
        return insert(device, someSensors(), someTimes(device, 5).stream().map(time -> time - 1000).toList());
    }

    private String overwrite(int device) {
        return insert(device, someSensors(), someTimes(device, 5));
    }

    private String delete(int device) {
        List<Long> times = someTimes(device, 40);
        return "DELETE FROM " + someSensors().stream().map(name -> path(device) + "." + name)
            .collect(Collectors.joining(", "))
            + " WHERE time >= " + times.get(0) + " AND time <= " + times.get(times.size() - 1);
    }

    /** Neighbouring rows: as often among the newest as anywhere. */
    private List<Long> someTimes(int device, int most) {
        List<Long> times = timesOfDevice.get(device);
        int end = times.size() - random.nextInt(random.nextBoolean() ? 100 : times.size());
        return times.subList(Math.max(0, end - 1 - random.nextInt(most)), end);
    }

    private List<String> someSensors() {
        int first = random.nextInt(SENSORS.size());
        return SENSORS.subList(first, first + 1 + random.nextInt(SENSORS.size() - first));
    }

    private String insert(int device, List<String> sensors, List<Long> times) {
        List<String> rows = new ArrayList<>();
        for (long time : times) {
            rows.add(sensors.stream().map(this::value).collect(Collectors.joining(", ", "(" + time + ", ", ")")));
        }
        return "INSERT INTO " + path(device) + "(time, " + String.join(", ", sensors) + ")"
            + (isAligned(device) ? " ALIGNED" : "") + " VALUES " + String.join(", ", rows);
    }

    private String value(String sensor) {
        return switch (TYPES.get(SENSORS.indexOf(sensor))) {
            case "DOUBLE", "FLOAT" -> String.format(Locale.ROOT, "%.2f", random.nextDouble(-100, 100));
            case "INT64" -> Long.toString(random.nextLong(1L << 36));
            case "INT32" -> Integer.toString(random.nextInt(4)); // overwrites often keep the sum
            case "BOOLEAN" -> Boolean.toString(random.nextBoolean());
            default -> "'note " + random.nextInt(1000) + "'";
        };
    }

    private String path(int device) {
        return database + ".d" + device;
    }

    private static boolean isAligned(int device) {
        return device % 2 == 0;
    }
}

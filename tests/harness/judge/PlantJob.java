import static org.apache.tsfile.enums.TSDataType.BOOLEAN;
import static org.apache.tsfile.enums.TSDataType.DOUBLE;
import static org.apache.tsfile.enums.TSDataType.FLOAT;
import static org.apache.tsfile.enums.TSDataType.INT64;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.iotdb.session.Session;
import org.apache.tsfile.enums.TSDataType;
import org.apache.tsfile.write.record.Tablet;
import org.apache.tsfile.write.schema.IMeasurementSchema;
import org.apache.tsfile.write.schema.MeasurementSchema;

/**
 * Inserts DATABASE.line(n % 10).pump(n): sensors s0 to s9, a row a second from 2024-01-04T00:00:00Z. Readings are
 * random walks with two decimals, counters and a rare alarm. Even pumps are aligned.
 */
final class PlantJob {
    private static final List<TSDataType> SENSORS =
        List.of(DOUBLE, DOUBLE, DOUBLE, DOUBLE, DOUBLE, FLOAT, FLOAT, INT64, INT64, BOOLEAN);
    private static final int TABLET_ROWS = 10_000;

    private final SplittableRandom random;
    private final long stepMs;

    PlantJob(long seed, long stepMs) {
        random = new SplittableRandom(seed);
        this.stepMs = stepMs;
    }

    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        String database = arguments.text("--database", "root.plant");
        long devices = arguments.number("--devices", 100);
        long rows = arguments.number("--rows", 100_000);
        PlantJob job = new PlantJob(arguments.number("--seed", 1), arguments.number("--step-ms", 1000));
        Session session = new Server(arguments.operands(1, 1).get(0)).session;

        for (long first = 0; first < rows; first += TABLET_ROWS) {
            for (int pump = 0; pump < devices; pump++) {
                job.insert(session, database, pump, Fixtures.START_MS + job.stepMs * first,
                    (int) Math.min(TABLET_ROWS, rows - first));
            }
        }
        session.executeNonQueryStatement("FLUSH");
    }

    static String device(String database, int pump) {
        return database + ".line" + pump % 10 + ".pump" + pump;
    }

    void insert(Session session, String database, int pump, long firstTime, int rows) throws Exception {
        Tablet tablet = tablet(device(database, pump), firstTime, rows);
        if (pump % 2 == 0) {
            session.insertAlignedTablet(tablet, true);
        } else {
            session.insertTablet(tablet, true);
        }
    }

    private Tablet tablet(String device, long firstTime, int rows) {
        long[] times = new long[rows];
        Arrays.setAll(times, row -> firstTime + stepMs * row);
        List<IMeasurementSchema> schemas = new ArrayList<>();
        SENSORS.forEach(type -> schemas.add(new MeasurementSchema("s" + schemas.size(), type)));
        Object[] columns = SENSORS.stream().map(type -> column(type, rows)).toArray();
        return new Tablet(device, schemas, times, columns, null, rows);
    }

    private Object column(TSDataType type, int rows) {
        return switch (type) {
            case DOUBLE -> walk(rows);
            case FLOAT -> narrow(walk(rows));
            case INT64 -> counter(rows);
            default -> alarms(rows);
        };
    }

    private double[] walk(int rows) {
        double[] values = new double[rows];
        double level = 50;
        for (int row = 0; row < rows; row++) {
            level += random.nextGaussian() / 10;
            values[row] = Math.rint(level * 100) / 100;
        }
        return values;
    }

    private static float[] narrow(double[] wide) {
        float[] values = new float[wide.length];
        for (int row = 0; row < wide.length; row++) {
            values[row] = (float) wide[row];
        }
        return values;
    }

    private long[] counter(int rows) {
        long[] values = new long[rows];
        Arrays.setAll(values, row -> (row == 0 ? 0 : values[row - 1]) + random.nextInt(50));
        return values;
    }

    private boolean[] alarms(int rows) {
        boolean[] values = new boolean[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = random.nextInt(50) == 0;
        }
        return values;
    }
}

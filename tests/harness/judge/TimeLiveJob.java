import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/**
 * Writes the benchmark's pumps in real time, and times how long after an insert's return the target answers with it.
 *
 * It prints a line for each kind of write: its name, the samples, and their median, 99th percentile and worst in
 * seconds. The last line is "written", all points, and the points a second that the source took after the warm-up.
 */
final class TimeLiveJob {
    private static final int SENSORS = 10;
    private static final long SAMPLES_PER_SECOND = 10;
    private static final long CHANGE_EVERY_MS = 700;

    private final Server source;
    private final String target;
    private final String database;
    private final int devices;
    private final int rows;
    private final long periodMs;
    private final boolean changes;

    private final PlantJob plant = new PlantJob(1, 1);
    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Long> rounds = new ArrayList<>(); // when each began
    private long points;

    private TimeLiveJob(Arguments arguments) throws Exception {
        database = arguments.text("--database", "root.live");
        devices = (int) arguments.number("--devices", 100);
        rows = (int) arguments.number("--rows", 1);
        periodMs = arguments.number("--period-ms", 1000);
        changes = arguments.flag("--changes");
        List<String> operands = arguments.operands(2, 2);
        source = new Server(operands.get(0));
        target = operands.get(1);
    }

    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        long warmUp = arguments.number("--warm-up", 5);
        long seconds = arguments.number("--seconds", 30);
        TimeLiveJob job = new TimeLiveJob(arguments);
        job.measure(warmUp, false);
        System.out.print(job.measure(seconds, job.changes));
    }

    private String measure(long seconds, boolean withChanges) throws Exception {
        Probe fresh = new Probe("new", target, 25, true);
        Probe late = new Probe("late", target, 250, false);
        Probe overwritten = new Probe("overwrite", target, 250, false);
        double sampled = (double) SAMPLES_PER_SECOND * periodMs / 1000 / devices;
        long pointsBefore = points;
        long began = System.currentTimeMillis();
        long changeDue = began;

        for (long round = began; round < began + Math.max(1000 * seconds, 1); round += periodMs) {
            for (int pump = 0; pump < devices; pump++) {
                long time = timeOf(round, pump);
                sleepUntil(time);
                plant.insert(source.session, database, pump, time - rows + 1, rows);
                points += (long) rows * SENSORS;
                if (random.nextDouble() < sampled) {
                    fresh.await(select("s9", pump, time), 1, select("*", pump, time), SENSORS);
                }
                if (withChanges && time >= changeDue) {
                    boolean isLate = (changeDue - began) / CHANGE_EVERY_MS % 2 == 0;
                    change(isLate, isLate ? late : overwritten);
                    changeDue += CHANGE_EVERY_MS;
                }
            }
            rounds.add(round);
        }
        sleepUntil(rounds.get(rounds.size() - 1) + periodMs);
        double rate = (points - pointsBefore) * 1000.0 / (System.currentTimeMillis() - began);
        return fresh.finish() + late.finish() + overwritten.finish()
            + String.format(Locale.ROOT, "written %d %.0f%n", points, rate);
    }

    /** Writes a value that no sensor has had, at or just after a row that is not the pump's newest. */
    private void change(boolean isLate, Probe probe) throws Exception {
        int pump = random.nextInt(devices);
        long time = timeOf(rounds.get(random.nextInt(rounds.size() - 1)), pump) + (isLate ? 1 : 0);
        String sensor = "s" + random.nextInt(SENSORS - 1);
        String any = select(sensor, pump, time);
        if (Probe.countValues(source, isLate ? any : any + " AND " + sensor + " < 0") > 0) {
            return; // it was changed before
        }
        source.session.executeNonQueryStatement("INSERT INTO %s(time, %s) %s VALUES (%d, -7)"
            .formatted(PlantJob.device(database, pump), sensor, pump % 2 == 0 ? "ALIGNED" : "", time));
        points += isLate ? 1 : 0;
        probe.await(any + " AND " + sensor + " < 0", 1, null, 0);
    }

    /** The pumps are spread over the period. */
    private long timeOf(long round, int pump) {
        return round + periodMs * pump / devices;
    }

    private String select(String sensors, int pump, long time) {
        return "SELECT " + sensors + " FROM " + PlantJob.device(database, pump) + " WHERE time = " + time;
    }

    private static void sleepUntil(long time) throws InterruptedException {
        TimeUnit.MILLISECONDS.sleep(time - System.currentTimeMillis());
    }
}

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.iotdb.rpc.IoTDBConnectionException;
import org.apache.iotdb.rpc.StatementExecutionException;

/**
 * The fault run's writer, links and judge in one process, which answers each line of stdin with one line:
 *
 * <pre>
 * write N          make N changes now
 * resume, pause    go on making changes, or stop
 * deletes          let changes be deletes too
 * clock            the newest time of a series that only grows, by one
 * reached TIME     "yes" if the target holds that series up to TIME
 * compare          "N points are equal", or the first differences
 * cut SIDE BYTES   cut the link to the "source" or the "target" after that many bytes
 * struck SIDE      "yes" if that has happened
 * mend SIDE        call it off, and tell the bytes since the last "mend"
 * </pre>
 *
 * Every statement goes to stderr. Both servers may go away for a while at any time.
 */
final class SoakJob {
    private static final long PAUSE_MS = 40;
    private static final long PATIENCE_MS = 300_000;

    private final ReentrantLock writing = new ReentrantLock(true);
    private final String sourcePort;
    private final String targetPort;
    private final String database;
    private final Rename rename;
    private final Churn churn;
    private final Map<String, Link> links;
    private Server writer;
    private boolean paused = true;
    private volatile long clock;

    private SoakJob(Arguments arguments) throws Exception {
        rename = Rename.from(arguments);
        long seed = arguments.number("--seed", 1);
        List<String> operands = arguments.operands(5, 5);
        database = operands.get(0);
        sourcePort = operands.get(1);
        targetPort = operands.get(2);
        churn = new Churn(database, seed);
        links = Map.of("source", new Link(Integer.parseInt(operands.get(3)), Integer.parseInt(sourcePort)),
            "target", new Link(Integer.parseInt(operands.get(4)), Integer.parseInt(targetPort)));
    }

    static void run(String[] words) throws Exception {
        SoakJob job = new SoakJob(new Arguments(words));
        new Thread(job::keepWriting).start();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null;) {
            System.out.println(job.answer(line.split(" ")));
        }
    }

    private Object answer(String[] words) throws Exception {
        return switch (words[0]) {
            case "clock" -> clock;
            case "reached" -> persist(() -> hasReached(Long.parseLong(words[1]))) ? "yes" : "no";
            case "compare" -> persist(this::compare);
            case "struck" -> links.get(words[1]).hasStruck() ? "yes" : "no";
            case "mend" -> links.get(words[1]).mend();
            case "cut" -> {
                links.get(words[1]).cutAfter(Long.parseLong(words[2]));
                yield "ok";
            }
            default -> steerWriter(words);
        };
    }

    private String steerWriter(String[] words) throws Exception {
        writing.lock();
        switch (words[0]) {
            case "pause" -> paused = true;
            case "resume" -> paused = false;
            case "deletes" -> churn.deletes = true;
            case "write" -> write(Integer.parseInt(words[1]));
            default -> throw new IllegalArgumentException("no command is named " + words[0]);
        }
        writing.unlock();
        return "ok";
    }

    private void keepWriting() {
        try {
            while (true) {
                writing.lock();
                if (!paused) {
                    write(1);
                }
                writing.unlock();
                Thread.sleep(PAUSE_MS);
            }
        } catch (Exception failure) {
            System.err.println("judge: " + failure);
            System.exit(2);
        }
    }

    private void write(int changes) throws Exception {
        for (int change = 0; change < changes; change++) {
            for (String statement : churn.next()) {
                execute(statement);
            }
        }
        execute("INSERT INTO " + database + ".clock(time, tick) VALUES (" + (clock + 1) + ", true)");
        clock++;
    }

    private void execute(String statement) throws Exception {
        System.err.println(System.currentTimeMillis() + " " + statement);
        persist(() -> {
            Server server = writer != null ? writer : new Server(sourcePort);
            writer = null;
            try {
                server.session.executeNonQueryStatement(statement);
            } catch (StatementExecutionException refusal) {
                if (!refusal.getMessage().contains("already exist")) { // only its answer was lost
                    server.session.close();
                    throw refusal;
                }
            }
            return writer = server;
        });
    }

    /** A source that is killed may lose ticks, so the target is held against those that it has. */
    private boolean hasReached(long time) throws Exception {
        String series = database + ".clock.tick";
        return countTicks(targetPort, rename.apply(series), time) == countTicks(sourcePort, series, time);
    }

    private static long countTicks(String port, String series, long time) throws Exception {
        Server server = new Server(port);
        try {
            return server.counts(List.of(series), new TimeRange(1, time)).getOrDefault(series, 0L);
        } finally {
            server.session.close();
        }
    }

    private String compare() throws Exception {
        Server source = new Server(sourcePort);
        Server target = new Server(targetPort);
        try {
            String pattern = database + ".**";
            return CompareJob.between(source, target, pattern, rename.apply(pattern), rename, TimeRange.ALL).verdict()
                .strip().replace('\n', ';');
        } finally {
            source.session.close();
            target.session.close();
        }
    }

    /** A server that has just come back may take connections before it answers. */
    private static <T> T persist(Callable<T> attempt) throws Exception {
        for (long deadline = System.currentTimeMillis() + PATIENCE_MS;; Thread.sleep(200)) {
            try {
                return attempt.call();
            } catch (IoTDBConnectionException | StatementExecutionException failure) {
                System.err.println(System.currentTimeMillis() + " failed: " + failure.getMessage());
                if (System.currentTimeMillis() > deadline) {
                    throw failure;
                }
            }
        }
    }
}

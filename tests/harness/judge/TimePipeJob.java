import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeoutException;

/**
 * Times IoTDB's own pipe, from CREATE PIPE until the target holds every point.
 *
 * Counting everything again and again would take the processor from the pipe. So this watches one series that is still
 * short, counts all only when that one is full, and leaves the last of those counts out of the time.
 */
final class TimePipeJob {
    private static final long POLL_MS = 25;
    private static final long PATIENCE_NS = 1_800_000_000_000L;

    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        TimeRange range = TimeRange.from(arguments);
        String compressor = arguments.text("--compressor", "");
        long relay = arguments.number("--through", 0);
        List<String> operands = arguments.operands(3, 3);
        Server source = new Server(operands.get(0));
        Server target = new Server(operands.get(1));
        String pattern = operands.get(2);

        Map<String, Long> expected = source.counts(List.copyOf(source.series(pattern).keySet()), range);
        if (expected.isEmpty()) {
            throw new IllegalArgumentException("no series matches " + pattern);
        }
        String times = range.isAll() ? "" : ", 'start-time'='" + range.start() + "', 'end-time'='" + range.end() + "'";
        String create = "CREATE PIPE timed WITH SOURCE ('path'='%s'%s) WITH SINK ('node-urls'='127.0.0.1:%d'%s)"
            .formatted(pattern.replace("'", "''"), times, relay > 0 ? relay : target.port,
                compressor.isEmpty() ? "" : ", 'compressor'='" + compressor + "'");

        long began = System.nanoTime();
        source.session.executeNonQueryStatement(create);
        try {
            System.out.println((awaitAll(target, expected, began + PATIENCE_NS) - began) / 1e9);
        } finally {
            // 2.0.12 splits a pipe in two.
            for (String name : List.of("timed", "timed_history", "timed_realtime")) {
                source.session.executeNonQueryStatement("DROP PIPE IF EXISTS " + name);
            }
        }
    }

    private static long awaitAll(Server target, Map<String, Long> expected, long deadline) throws Exception {
        SplittableRandom random = new SplittableRandom();
        List<String> lacking = List.copyOf(expected.keySet());
        while (true) {
            List<String> watched = List.of(lacking.get(random.nextInt(lacking.size())));
            while (!shortOf(expected, target, watched).isEmpty()) {
                if (System.nanoTime() - deadline > 0) {
                    throw new TimeoutException("the pipe never delivered all of " + watched.get(0));
                }
                Thread.sleep(POLL_MS);
            }
            long now = System.nanoTime();
            lacking = shortOf(expected, target, lacking);
            if (lacking.isEmpty()) {
                return now;
            }
        }
    }

    private static List<String> shortOf(Map<String, Long> expected, Server target, List<String> series)
        throws Exception {
        Map<String, Long> held = target.counts(series, TimeRange.ALL);
        return series.stream().filter(name -> held.getOrDefault(name, 0L) < expected.get(name)).toList();
    }
}

import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.iotdb.isession.SessionDataSet;

/** Times IoTDB's own pipe, from CREATE PIPE until the target has as many series as the source. */
final class TimeSchemaJob {
    private static final long POLL_MS = 100;
    private static final long PATIENCE_NS = 600_000_000_000L;

    static void run(String[] words) throws Exception {
        List<String> operands = new Arguments(words).operands(3, 3);
        Server source = new Server(operands.get(0));
        Server target = new Server(operands.get(1));
        String pattern = operands.get(2);
        long expected = count(source, pattern);

        long began = System.nanoTime();
        source.session.executeNonQueryStatement(
            "CREATE PIPE timed WITH SOURCE ('inclusion'='schema', 'path'='%s') WITH SINK ('node-urls'='127.0.0.1:%d')"
                .formatted(pattern.replace("'", "''"), target.port));
        try {
            while (count(target, pattern) < expected) {
                if (System.nanoTime() - began > PATIENCE_NS) {
                    throw new TimeoutException("the pipe never delivered every series");
                }
                Thread.sleep(POLL_MS);
            }
            System.out.println((System.nanoTime() - began) / 1e9);
        } finally {
            for (String name : List.of("timed", "timed_history", "timed_realtime")) {
                source.session.executeNonQueryStatement("DROP PIPE IF EXISTS " + name);
            }
        }
    }

    private static long count(Server server, String pattern) throws Exception {
        try (SessionDataSet result = server.query("COUNT TIMESERIES " + pattern)) {
            return result.hasNext() ? result.next().getFields().get(0).getLongV() : 0;
        }
    }
}

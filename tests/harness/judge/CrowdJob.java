import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iotdb.session.Session;

/** Twenty sessions insert 1,000 rows each, and flush now and then. Two share a device, so their rows are often late. */
final class CrowdJob {
    private static final int WRITERS = 20;
    private static final int INSERTS = 100;
    private static final int ROWS = 10;

    static void run(String[] words) throws Exception {
        List<String> operands = new Arguments(words).operands(2, 2);
        List<Callable<Void>> writers = IntStream.range(0, WRITERS)
            .mapToObj(writer -> (Callable<Void>) () -> write(operands.get(0), operands.get(1), writer)).toList();
        for (Future<Void> outcome : Executors.newFixedThreadPool(WRITERS).invokeAll(writers)) {
            outcome.get();
        }
    }

    private static Void write(String server, String database, int writer) throws Exception {
        Session session = new Server(server).session;
        String device = database + ".w" + writer / 2;
        for (int insert = 0; insert < INSERTS; insert++) {
            String rows = IntStream.range(insert * ROWS, (insert + 1) * ROWS)
                .mapToObj(row -> "(" + (Fixtures.START_MS + 2 * row + writer % 2) + ", " + row + ")")
                .collect(Collectors.joining(", "));
            session.executeNonQueryStatement("INSERT INTO " + device + "(time, v) VALUES " + rows);
            if (insert == writer * INSERTS / WRITERS) {
                session.executeNonQueryStatement("FLUSH " + database);
            }
            Thread.sleep(20);
        }
        return null;
    }
}

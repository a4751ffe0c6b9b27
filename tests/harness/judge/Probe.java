import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.apache.iotdb.isession.SessionDataSet;
import org.apache.tsfile.read.common.RowRecord;

/**
 * Asks a server, from a thread of its own, until it answers with what was written elsewhere.
 *
 * To leave the processor to what is measured, a probe that is "in order" asks only for the oldest write that it still
 * lacks. That, like the pause between two questions, can only make a delay look longer than it was.
 */
final class Probe {
    private static final double PATIENCE_SECONDS = 300;

    private record Write(long since, String cheapSql, int cheapValues, String fullSql, int fullValues) {
        double age() {
            return (System.nanoTime() - since) / 1e9;
        }
    }

    private final String name;
    private final Queue<Write> awaited = new ConcurrentLinkedQueue<>();
    private final List<Double> delays = new ArrayList<>();
    private final FutureTask<Void> watching;
    private volatile boolean finishing;

    Probe(String name, String address, long pauseMs, boolean inOrder) throws Exception {
        this.name = name;
        Server server = new Server(address);
        watching = new FutureTask<>(() -> {
            while (!finishing || !awaited.isEmpty()) {
                ask(server, inOrder);
                Thread.sleep(pauseMs);
            }
            server.session.close();
            return null;
        });
        new Thread(watching).start();
    }

    /** The write has arrived when both queries give that many values. The second may be null. */
    void await(String cheapSql, int cheapValues, String fullSql, int fullValues) {
        awaited.add(new Write(System.nanoTime(), cheapSql, cheapValues, fullSql, fullValues));
    }

    /** Waits for every write, and returns the line of results, or nothing if there was no write. */
    String finish() throws Exception {
        finishing = true;
        watching.get();
        delays.sort(null);
        return delays.isEmpty() ? "" : String.format(Locale.ROOT, "%s %d %.3f %.3f %.3f%n", name, delays.size(),
            percentile(50), percentile(99), percentile(100));
    }

    static int countValues(Server server, String sql) throws Exception {
        int values = 0;
        SessionDataSet result = server.query(sql);
        while (result.hasNext()) {
            RowRecord row = result.next();
            for (int column = 0; column < row.getFields().size(); column++) {
                values += Server.value(row, column) == null ? 0 : 1;
            }
        }
        result.close();
        return values;
    }

    private void ask(Server server, boolean inOrder) throws Exception {
        for (Iterator<Write> each = awaited.iterator(); each.hasNext();) {
            Write write = each.next();
            if (countValues(server, write.cheapSql) == write.cheapValues
                && (write.fullSql == null || countValues(server, write.fullSql) == write.fullValues)) {
                delays.add(write.age());
                each.remove();
            } else if (write.age() > PATIENCE_SECONDS) {
                throw new TimeoutException("the target never answered " + write.cheapSql);
            } else if (inOrder) {
                return;
            }
        }
    }

    private double percentile(int percent) {
        return delays.get((delays.size() * percent + 99) / 100 - 1);
    }
}

import java.io.Writer;
import java.util.List;

/** Prints how many points a server holds under a pattern. */
final class CountJob {
    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        TimeRange range = TimeRange.from(arguments);
        List<String> operands = arguments.operands(2, 2);

        Server server = new Server(operands.get(0));
        List<String> series = List.copyOf(server.series(operands.get(1)).keySet());
        try (Writer out = PointText.stdout()) {
            out.write(server.counts(series, range).values().stream().mapToLong(count -> count).sum() + "\n");
        }
    }
}

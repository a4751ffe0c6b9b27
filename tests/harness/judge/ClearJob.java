import java.util.ArrayList;
import java.util.List;
import org.apache.iotdb.isession.SessionDataSet;

/** Drops or empties the databases, except IoTDB's own. */
final class ClearJob {
    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        String kept = arguments.text("--keep", "");
        boolean keepRegions = arguments.flag("--keep-regions");
        for (String address : arguments.operands(1, Integer.MAX_VALUE)) {
            Server server = new Server(address);
            List<String> databases = new ArrayList<>();
            for (SessionDataSet.DataIterator row = server.query("SHOW DATABASES").iterator(); row.next();) {
                databases.add(row.getString("Database"));
            }
            databases.removeIf(name -> name.equals(kept) || name.startsWith("root.__"));
            if (keepRegions) {
                for (String database : databases) {
                    empty(server, database + ".**");
                }
            } else if (!databases.isEmpty()) {
                server.session.deleteDatabases(databases);
            }
            if (!keepRegions) {
                dropTableDatabases(new Server(address, "table"));
            }
        }
    }

    private static void dropTableDatabases(Server server) throws Exception {
        List<String> databases = new ArrayList<>();
        for (SessionDataSet.DataIterator row = server.query("SHOW DATABASES").iterator(); row.next();) {
            databases.add(row.getString("Database"));
        }
        databases.removeAll(List.of("information_schema", "__audit"));
        for (String database : databases) {
            server.session.executeNonQueryStatement("DROP DATABASE \"" + database + "\"");
        }
    }

    /** Deleting all of a database's points first removes its files; dropping series alone would only add mods. */
    private static void empty(Server server, String everything) throws Exception {
        if (!server.series(everything).isEmpty()) {
            server.session.executeNonQueryStatement("FLUSH");
            server.session.executeNonQueryStatement("DELETE FROM " + everything);
            server.session.executeNonQueryStatement("DELETE TIMESERIES " + everything);
        }
    }
}

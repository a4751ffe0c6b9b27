import java.util.ArrayList;
import java.util.List;
import org.apache.iotdb.isession.SessionDataSet;

/** Drops the databases of the tree model, except IoTDB's own. */
final class ClearJob {
    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        String kept = arguments.text("--keep", "");
        for (String address : arguments.operands(1, Integer.MAX_VALUE)) {
            Server server = new Server(address);
            List<String> databases = new ArrayList<>();
            for (SessionDataSet.DataIterator row = server.query("SHOW DATABASES").iterator(); row.next();) {
                databases.add(row.getString("Database"));
            }
            databases.removeIf(name -> name.equals(kept) || name.startsWith("root.__"));
            if (!databases.isEmpty()) {
                server.session.deleteDatabases(databases);
            }
        }
    }
}

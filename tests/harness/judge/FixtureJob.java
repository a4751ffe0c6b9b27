import java.util.ArrayList;
import java.util.List;
import org.apache.iotdb.session.Session;
import org.apache.tsfile.enums.TSDataType;
import org.apache.tsfile.file.metadata.enums.CompressionType;
import org.apache.tsfile.file.metadata.enums.TSEncoding;
import org.apache.tsfile.utils.Binary;
import org.apache.tsfile.write.record.Tablet;
import org.apache.tsfile.write.schema.IMeasurementSchema;
import org.apache.tsfile.write.schema.MeasurementSchema;

/** Inserts fixtures into a server, which then writes the files. Nothing is flushed. */
final class FixtureJob {
    private static final int TABLET_ROWS = 10_000;
    private static final int TABLET_BYTES = 4 << 20;
    private static final int TABLET_CELLS = 1_000_000;

    static void run(String[] words) throws Exception {
        List<String> operands = new Arguments(words).operands(3, Integer.MAX_VALUE);
        Server server = new Server(operands.get(0));
        boolean hasCamel = !server.query("SHOW VERSION").next().getFields().get(0).toString().startsWith("2.0.1-");
        for (String name : operands.subList(2, operands.size())) {
            for (Device device : Fixtures.named(operands.get(1), name)) {
                List<Device.Column> columns =
                    device.columns().stream().filter(column -> hasCamel || !column.encoding().equals("CAMEL")).toList();
                create(server.session, device, columns);
                insert(server.session, device, columns);
            }
        }
    }

    private static void create(Session session, Device device, List<Device.Column> columns) throws Exception {
        List<String> names = columns.stream().map(Device.Column::name).toList();
        List<TSDataType> types = columns.stream().map(column -> TSDataType.valueOf(column.type())).toList();
        List<TSEncoding> encodings = columns.stream().map(column -> TSEncoding.valueOf(column.encoding())).toList();
        List<CompressionType> compressions =
            columns.stream().map(column -> CompressionType.valueOf(column.compression())).toList();
        if (device.aligned()) {
            session.createAlignedTimeseries(device.path(), names, types, encodings, compressions, null);
        } else {
            List<String> paths = names.stream().map(name -> device.path() + "." + name).toList();
            session.createMultiTimeseries(paths, types, encodings, compressions, null, null, null, null);
        }
    }

    private static void insert(Session session, Device device, List<Device.Column> columns) throws Exception {
        List<IMeasurementSchema> schemas = new ArrayList<>();
        columns.forEach(column -> schemas.add(new MeasurementSchema(column.name(), TSDataType.valueOf(column.type()))));
        int tabletRows = Math.min(TABLET_ROWS, TABLET_CELLS / columns.size());
        for (int row = 0; row < device.rows();) {
            Tablet tablet = new Tablet(device.path(), schemas, Math.min(tabletRows, device.rows()));
            int end = Math.min(device.rows(), row + tabletRows);
            for (int bytes = 0; row < end && bytes < TABLET_BYTES; row++) {
                int slot = tablet.getRowSize();
                tablet.addTimestamp(slot, device.timeOfRow().applyAsLong(row));
                for (Device.Column column : columns) {
                    Object value = column.valueOfRow().apply(row);
                    if (value instanceof byte[] content) {
                        bytes += content.length;
                        value = new Binary(content);
                    }
                    tablet.addValue(column.name(), slot, value);
                }
            }
            if (device.aligned()) {
                session.insertAlignedTablet(tablet, true);
            } else {
                session.insertTablet(tablet, true);
            }
        }
    }
}

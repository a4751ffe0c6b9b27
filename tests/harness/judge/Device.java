import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;

/** A device of a fixture, in terms of neither library. Types, encodings and compressions go by IoTDB's names. */
record Device(String path, boolean aligned, int rows, IntToLongFunction timeOfRow, List<Device.Column> columns) {
    /** A value is a boxed number or boolean, a LocalDate, bytes, or null. */
    record Column(String name, String type, String encoding, String compression, IntFunction<Object> valueOfRow) {
        Column(String name, String type, IntFunction<Object> valueOfRow) {
            this(name, type, "PLAIN", "LZ4", valueOfRow);
        }
    }
}

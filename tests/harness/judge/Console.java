import java.io.BufferedInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What a job has of its caller: an input, an output, and the things to close when it ends. Its threads inherit it. */
final class Console {
    private static final InheritableThreadLocal<Console> CURRENT = new InheritableThreadLocal<>() {
        @Override
        protected Console initialValue() {
            return new Console(null, new FileOutputStream(FileDescriptor.out));
        }
    };

    private final String inputPath;
    private final OutputStream output;
    private final Queue<AutoCloseable> opened = new ConcurrentLinkedQueue<>();

    private Console(String inputPath, OutputStream output) {
        this.inputPath = inputPath;
        this.output = output;
    }

    static void begin(String inputPath, OutputStream output) {
        CURRENT.set(new Console(inputPath, output));
    }

    /** Buffered, since a bare FileInputStream seeks, which a pipe refuses. */
    static InputStream in() throws IOException {
        String path = CURRENT.get().inputPath;
        return path == null ? System.in : closeAtEnd(new BufferedInputStream(new FileInputStream(path)));
    }

    static OutputStream out() {
        return CURRENT.get().output;
    }

    static <T extends AutoCloseable> T closeAtEnd(T thing) {
        CURRENT.get().opened.add(thing);
        return thing;
    }

    static void end() {
        for (AutoCloseable thing : CURRENT.get().opened) {
            try {
                thing.close();
            } catch (Exception gone) {
                // A test may have killed the server.
            }
        }
    }
}

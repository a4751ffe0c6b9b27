import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;

/** Runs the job whose class the first argument names, and turns its failure into one line and status 2. */
final class Main {
    public static void main(String[] words) throws ReflectiveOperationException {
        silenceLibraryLogging();
        try {
            Class.forName(words[0])
                .getDeclaredMethod("run", String[].class)
                .invoke(null, (Object) Arrays.copyOfRange(words, 1, words.length));
        } catch (InvocationTargetException failure) {
            System.err.println("judge: " + failure.getCause());
            if (failure.getCause() instanceof Error || failure.getCause() instanceof NullPointerException) {
                failure.getCause().printStackTrace();
            }
            System.exit(2);
        }
        System.exit(0); // the client leaves threads behind
    }

    /** SLF4J has no setting that stops it from announcing its back end. */
    private static void silenceLibraryLogging() {
        PrintStream stderr = System.err;
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        org.slf4j.LoggerFactory.getILoggerFactory();
        System.setErr(stderr);
    }
}

import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;

/** Runs the job whose class the first argument names, and turns its failure into one line and status 2. */
final class Main {
    record Outcome(int status, String message) {}

    /** Ends a job with status 1 and no message. */
    static final class Disagreement extends Exception {
        private static final long serialVersionUID = 1;
    }

    public static void main(String[] words) throws ReflectiveOperationException {
        silenceLibraryLogging();
        Outcome outcome = runJob(words);
        System.err.print(outcome.message());
        System.exit(outcome.status()); // the client leaves threads behind
    }

    static Outcome runJob(String[] words) throws ReflectiveOperationException {
        try {
            Class.forName(words[0])
                .getDeclaredMethod("run", String[].class)
                .invoke(null, (Object) Arrays.copyOfRange(words, 1, words.length));
            return new Outcome(0, "");
        } catch (InvocationTargetException failure) {
            Throwable cause = failure.getCause();
            boolean ours = cause instanceof Error || cause instanceof NullPointerException;
            String place = ours ? " at " + Arrays.toString(cause.getStackTrace()) : "";
            return cause instanceof Disagreement ? new Outcome(1, "") : new Outcome(2, "judge: " + cause + place + "\n");
        }
    }

    /** SLF4J has no setting that stops it from announcing its back end. */
    private static void silenceLibraryLogging() {
        PrintStream stderr = System.err;
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        org.slf4j.LoggerFactory.getILoggerFactory();
        System.setErr(stderr);
    }
}

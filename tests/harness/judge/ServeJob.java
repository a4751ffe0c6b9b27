import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Runs other jobs on request, which spares each the start of a JVM. FOLDER/address gets "PORT KEY".
 * A request is words that end in NUL: the key, the caller's process id, a count, and then so many of the job's class
 * and arguments. The job reads that process's stdin and writes to the socket. FOLDER/ID then holds "STATUS MESSAGE".
 */
final class ServeJob {
    static void run(String[] words) throws Exception {
        Path folder = Path.of(new Arguments(words).operands(1, 1).get(0));
        String key = UUID.randomUUID().toString();
        try (ServerSocket door = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Path draft = Files.writeString(folder.resolve("draft"), door.getLocalPort() + " " + key + "\n");
            Files.move(draft, folder.resolve("address"));
            for (;;) {
                Socket caller = door.accept();
                new Thread(() -> answer(caller, key, folder)).start();
            }
        }
    }

    private static void answer(Socket caller, String key, Path folder) {
        try (caller) {
            InputStream request = new BufferedInputStream(caller.getInputStream());
            if (!readWord(request).equals(key)) {
                return;
            }
            String id = readWord(request);
            String[] words = new String[Integer.parseInt(readWord(request))];
            for (int at = 0; at < words.length; at++) {
                words[at] = readWord(request);
            }
            Console.begin("/proc/" + id + "/fd/0", keptOpen(caller.getOutputStream()));
            Main.Outcome outcome = Main.runJob(words);
            Console.end();
            Files.writeString(folder.resolve(id), outcome.status() + " " + outcome.message());
        } catch (IOException | ReflectiveOperationException fault) {
            fault.printStackTrace();
        }
    }

    private static String readWord(InputStream request) throws IOException {
        ByteArrayOutputStream word = new ByteArrayOutputStream();
        for (int next = request.read(); next != 0; next = request.read()) {
            if (next < 0) {
                throw new EOFException("the request is cut short");
            }
            word.write(next);
        }
        return word.toString(UTF_8);
    }

    /** The caller takes the end of the output as the sign that the outcome is there. */
    private static OutputStream keptOpen(OutputStream socket) {
        return new FilterOutputStream(socket) {
            @Override
            public void write(byte[] bytes, int start, int size) throws IOException {
                out.write(bytes, start, size);
            }

            @Override
            public void close() {}
        };
    }
}

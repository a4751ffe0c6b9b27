import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Gives each request the first reply that is left in FOLDER/replies, or 204, and keeps it. Prints "listening". */
final class HttpFaultsJob {
    static void run(String[] words) throws IOException {
        List<String> operands = new Arguments(words).operands(2, 2);
        Path folder = Path.of(operands.get(1));
        try (ServerSocket listener =
                 new ServerSocket(Integer.parseInt(operands.get(0)), 50, InetAddress.getByName("127.0.0.1"))) {
            System.out.println("listening");
            for (int number = 1000;; number++) {
                try (Socket client = listener.accept()) {
                    keep(new BufferedInputStream(client.getInputStream()), folder, number);
                    client.getOutputStream().write(nextReply(folder.resolve("replies")).getBytes(ISO_8859_1));
                } catch (IOException closed) {
                    // The client has gone.
                }
            }
        }
    }

    private static void keep(InputStream in, Path folder, int number) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            int next = in.read();
            if (next < 0) {
                throw new IOException("cut");
            }
            head.append((char) next);
        }
        int length = head.toString().lines().filter(line -> line.startsWith("Content-Length: "))
            .mapToInt(line -> Integer.parseInt(line.split(" ")[1])).sum();
        Files.write(folder.resolve(number + ".body"), in.readNBytes(length));
        Files.writeString(folder.resolve(number + ".head"),
            head.toString().replace("\r", "") + "at " + System.currentTimeMillis() + "\n", ISO_8859_1);
    }

    /** A line is "cut", or STATUS[|HEADER[|BODY]]. */
    private static String nextReply(Path script) throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(script));
        String[] parts = ((lines.isEmpty() ? "204" : lines.remove(0)) + "||").split("\\|", -1);
        Files.write(script, lines);
        return parts[0].equals("cut") ? ""
            : "HTTP/1.1 " + parts[0] + " X\r\n" + (parts[1].isEmpty() ? "" : parts[1] + "\r\n")
                + "Connection: close\r\nContent-Length: " + parts[2].length() + "\r\n\r\n" + parts[2];
    }
}

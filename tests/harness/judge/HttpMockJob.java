import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** What a user reaches by giving a web server's port. Prints "listening". */
final class HttpMockJob {
    private static final String REPLY = "HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

    static void run(String[] words) throws IOException {
        int port = Integer.parseInt(new Arguments(words).operands(1, 1).get(0));
        try (ServerSocket listener = new ServerSocket(port, 50, InetAddress.getByName("127.0.0.1"))) {
            System.out.println("listening");
            while (true) {
                Socket client = listener.accept();
                new Thread(() -> answer(client)).start();
            }
        }
    }

    private static void answer(Socket client) {
        try (client) {
            client.getInputStream().read();
            client.getOutputStream().write(REPLY.getBytes(US_ASCII));
            client.shutdownOutput();
            // Closing with unread input would reset the connection, and the reply might be lost.
            client.getInputStream().transferTo(OutputStream.nullOutputStream());
        } catch (IOException closed) {
            // The client has gone.
        }
    }
}

/** Allocates arrays and keeps the latest, so that the JVM has something to log. */
public class Churn {
    /** Arguments: the bytes in an array, how many to keep, and how many to make. */
    public static void main(String[] arguments) {
        int bytes = Integer.parseInt(arguments[0]);
        byte[][] kept = new byte[Integer.parseInt(arguments[1])][];
        int count = Integer.parseInt(arguments[2]);
        for (int i = 0; i < count; i++) {
            kept[i % kept.length] = new byte[bytes];
            if (i % (count / 50) == 0) {
                System.out.print("[main] step " + i + "... ");
            }
        }
        System.gc();
    }
}

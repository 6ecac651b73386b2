import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The workloads of tools/workloads for HotSpot: the same algorithms, objects and checksums, under
 * the same names. It compiles on Java 8. Give it a workload and every one of its size options.
 */
public final class Workloads {
    static final long MEGABYTE = 1L << 20;
    static final int SHALLOWEST_TREE = 4;

    static final Map<String, String> options = new HashMap<>();
    static final StringJoiner report = new StringJoiner(", ", "{", "}");

    public static void main(String[] arguments) throws Exception {
        for (int i = 1; i + 1 < arguments.length; i += 2) {
            options.put(arguments[i], arguments[i + 1]);
        }
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            try {
                System.err.println(failure);
            } finally {
                Runtime.getRuntime().halt(1);
            }
        });
        switch (arguments[0]) {
            case "binary-trees": BinaryTrees.run(); break;
            case "gcbench": GcBench.run(); break;
            case "splay": Splay.run(); break;
            case "persistent-map": PersistentMap.run(); break;
            case "window": Window.run(); break;
            case "cache": Cache.run(); break;
            case "fragger": Fragger.run(); break;
            default: throw new IllegalArgumentException("unknown workload " + arguments[0]);
        }
        put("version", "\"Java " + System.getProperty("java.version") + "\"");
        System.out.println(report);
    }

    static double number(String option) {
        if (!options.containsKey(option)) {
            throw new IllegalArgumentException(option + " is required");
        }
        return Double.parseDouble(options.get(option));
    }

    static int whole(String option) { return (int) number(option); }

    static int perThread(long total) { return (int) Math.max(1, total / whole("--threads")); }

    static void put(String key, Object value) { report.add("\"" + key + "\": " + value); }

    static long statusBytes(String label) {
        try {
            for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
                if (line.startsWith(label)) {
                    return Long.parseLong(line.split("\\s+")[1]) * 1024;
                }
            }
            throw new IOException("no " + label + " in /proc/self/status");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static long mix(long value) {
        value = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
        value = (value ^ (value >>> 27)) * 0x94d049bb133111ebL;
        return value ^ (value >>> 31);
    }

    static long fold(long checksum, long value) { return mix(checksum + value); }

    static long[] makeWords(int length, long first) {
        long[] words = new long[length];
        for (int i = 0; i < length; i++) {
            words[i] = first + i;
        }
        return words;
    }

    static long sumOf(long[] words) {
        long sum = 0;
        for (long word : words) {
            sum += word;
        }
        return sum;
    }

    static final class Random {
        long state;

        Random(long seed) { state = mix(seed + 1); }

        long next() { return mix(state += 0x9e3779b97f4a7c15L); }

        int below(int bound) { return (int) ((next() >>> 32) * bound >>> 32); }
    }

    interface Work {
        long checksum(int member) throws Exception;
    }

    /** The threads of one run. What lies between the two barriers is timed. */
    static final class Crew {
        final int size;
        final CyclicBarrier start, stop;
        long startNanos, startCpuNanos, startCollections;

        Crew(int size) {
            this.size = size;
            start = new CyclicBarrier(size, () -> {
                startCollections = oldCollections();
                startCpuNanos = cpuNanos();
                startNanos = System.nanoTime();
            });
            stop = new CyclicBarrier(size, () -> {
                long nanos = System.nanoTime() - startNanos;
                put("cpu_seconds", (cpuNanos() - startCpuNanos) / 1e9);
                put("seconds", nanos / 1e9);
                put("old_collections", oldCollections() - startCollections);
                put("peak_resident_bytes", statusBytes("VmHWM:"));
            });
        }

        void run(Work work) throws InterruptedException {
            AtomicLong checksum = new AtomicLong();
            Thread[] threads = new Thread[size];
            for (int i = 0; i < size; i++) {
                int member = i;
                threads[i] = new Thread(() -> {
                    try {
                        checksum.addAndGet(work.checksum(member));
                    } catch (Exception failure) {
                        throw new IllegalStateException(failure);
                    }
                });
                threads[i].start();
            }
            for (Thread thread : threads) {
                thread.join();
            }
            put("checksum", String.format("\"%016x\"", checksum.get()));
        }

        static long cpuNanos() {
            return ((com.sun.management.OperatingSystemMXBean)
                    ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime();
        }

        /** G1 has no counter of cycles, only of their pauses: remark and cleanup. */
        static long oldCollections() {
            long count = 0;
            for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
                if (bean.getName().matches(".*MarkSweep.*|G1 Old.*|ZGC (Major )?Cycles")) {
                    count += bean.getCollectionCount();
                } else if (bean.getName().equals("G1 Concurrent GC")) {
                    count += bean.getCollectionCount() / 2;
                }
            }
            return count;
        }
    }

    static final class BinaryTrees {
        static final class Node {
            final Node left, right;

            Node(Node left, Node right) {
                this.left = left;
                this.right = right;
            }
        }

        static Node buildBottomUp(int depth) {
            if (depth == 0) {
                return new Node(null, null);
            }
            Node left = buildBottomUp(depth - 1);
            Node right = buildBottomUp(depth - 1);
            return new Node(left, right);
        }

        static long countNodes(Node tree) {
            return tree.left == null ? 1 : 1 + countNodes(tree.left) + countNodes(tree.right);
        }

        static long buildAndWalk(int depth) { return countNodes(buildBottomUp(depth)); }

        static void run() throws InterruptedException {
            int deepest = whole("--depth");
            Crew crew = new Crew(whole("--threads"));
            crew.run(member -> {
                crew.start.await();
                long nodes = member == 0 ? buildAndWalk(deepest + 1) : 0;
                Node longLived = member == 0 ? buildBottomUp(deepest) : null;
                for (int depth = SHALLOWEST_TREE; depth <= deepest; depth += 2) {
                    int trees = 1 << (deepest - depth + SHALLOWEST_TREE);
                    for (int tree = member; tree < trees; tree += crew.size) {
                        nodes += buildAndWalk(depth);
                    }
                }
                nodes += member == 0 ? countNodes(longLived) : 0;
                crew.stop.await();
                return nodes;
            });
        }
    }

    static final class GcBench {
        static final class Node {
            Node left, right;
            int i, j;

            Node() {}

            Node(Node left, Node right) {
                this.left = left;
                this.right = right;
            }
        }

        static long nodesInTree(int depth) { return (2L << depth) - 1; }

        static void populate(Node node, int depth) {
            if (depth > 0) {
                node.left = new Node();
                node.right = new Node();
                populate(node.left, depth - 1);
                populate(node.right, depth - 1);
            }
        }

        static Node buildTopDown(int depth) {
            Node tree = new Node();
            populate(tree, depth);
            return tree;
        }

        static Node buildBottomUp(int depth) {
            if (depth == 0) {
                return new Node();
            }
            Node left = buildBottomUp(depth - 1);
            Node right = buildBottomUp(depth - 1);
            return new Node(left, right);
        }

        static long height(Node tree) { return tree == null ? 0 : 1 + height(tree.left); }

        static long countNodes(Node tree) {
            return tree == null ? 0 : 1 + countNodes(tree.left) + countNodes(tree.right);
        }

        static long work(Crew crew, int stretchDepth) throws Exception {
            int longLivedDepth = stretchDepth - 2;
            crew.start.await();
            long checksum = height(buildBottomUp(stretchDepth));

            Node longLived = buildTopDown(longLivedDepth);
            double[] numbers = new double[(int) (4 * nodesInTree(longLivedDepth))];
            for (int i = 0; i < numbers.length / 2; i++) {
                numbers[i] = 1.0 / (i + 1);
            }

            for (int depth = SHALLOWEST_TREE; depth <= longLivedDepth; depth += 2) {
                long trees = 2 * nodesInTree(stretchDepth) / nodesInTree(depth);
                for (long tree = 0; tree < trees; tree++) {
                    checksum += height(buildTopDown(depth));
                }
                for (long tree = 0; tree < trees; tree++) {
                    checksum += height(buildBottomUp(depth));
                }
            }
            crew.stop.await();

            checksum = fold(checksum, countNodes(longLived));
            for (int i = 0; i < numbers.length / 2; i++) {
                checksum += Double.doubleToRawLongBits(numbers[i]);
            }
            return checksum;
        }

        static void run() throws InterruptedException {
            Crew crew = new Crew(whole("--threads"));
            crew.run(member -> work(crew, whole("--depth")));
        }
    }

    static final class Splay {
        static final int PAYLOAD_DEPTH = 4, LEAF_WORDS = 10;
        static final long BYTES_PER_NODE = 40 + 31 * 32 + 16 * 96;

        static final class Payload {
            final Payload left, right;
            final long[] words;

            Payload(Payload left, Payload right, long[] words) {
                this.left = left;
                this.right = right;
                this.words = words;
            }
        }

        static final class Node {
            Node left, right;
            final Payload payload;
            final long key;

            Node(long key, Payload payload) {
                this.key = key;
                this.payload = payload;
            }
        }

        static Payload makePayload(int depth, long seed) {
            if (depth == 0) {
                long[] words = makeWords(LEAF_WORDS, seed);
                return new Payload(null, null, words);
            }
            Payload left = makePayload(depth - 1, 2 * seed);
            Payload right = makePayload(depth - 1, 2 * seed + 1);
            return new Payload(left, right, null);
        }

        static Node splay(Node tree, long key) {
            Node smaller = null, lastSmaller = null, larger = null, lastLarger = null;
            while (key != tree.key) {
                boolean goLeft = key < tree.key;
                Node child = goLeft ? tree.left : tree.right;
                if (child != null && goLeft && key < child.key) {
                    tree.left = child.right;
                    child.right = tree;
                    tree = child;
                } else if (child != null && !goLeft && key > child.key) {
                    tree.right = child.left;
                    child.left = tree;
                    tree = child;
                }
                Node next = goLeft ? tree.left : tree.right;
                if (next == null) {
                    break;
                }
                if (goLeft) {
                    lastLarger = lastLarger == null ? (larger = tree) : (lastLarger.left = tree);
                } else {
                    lastSmaller =
                        lastSmaller == null ? (smaller = tree) : (lastSmaller.right = tree);
                }
                tree = next;
            }
            if (lastSmaller != null) {
                lastSmaller.right = tree.left;
                tree.left = smaller;
            }
            if (lastLarger != null) {
                lastLarger.left = tree.right;
                tree.right = larger;
            }
            return tree;
        }

        static Node insert(Node tree, long key) {
            Payload payload = makePayload(PAYLOAD_DEPTH, key);
            Node node = new Node(key, payload);
            if (tree == null) {
                return node;
            }
            tree = splay(tree, key);
            if (key < tree.key) {
                node.left = tree.left;
                tree.left = null;
                node.right = tree;
            } else {
                node.right = tree.right;
                tree.right = null;
                node.left = tree;
            }
            return node;
        }

        static Node removeRoot(Node tree) {
            Node left = tree.left, right = tree.right;
            tree.left = null;
            tree.right = null;
            if (left == null) {
                return right;
            }
            left = splay(left, tree.key);
            left.right = right;
            return left;
        }

        static long sumPayload(Payload payload) {
            return payload.left == null ? sumOf(payload.words)
                                        : sumPayload(payload.left) + sumPayload(payload.right);
        }

        static long foldInOrder(long checksum, Node node) {
            for (; node != null; node = node.right) {
                checksum = fold(foldInOrder(checksum, node.left), sumPayload(node.payload));
            }
            return checksum;
        }

        static void run() throws InterruptedException {
            int nodes = perThread(whole("--live-mb") * MEGABYTE / BYTES_PER_NODE);
            int operations = perThread(whole("--operations"));
            Crew crew = new Crew(whole("--threads"));
            crew.run(member -> {
                Random random = new Random(member);
                long checksum = 0;
                Node tree = null;
                crew.start.await();
                for (int i = 0; i < nodes; i++) {
                    tree = insert(tree, random.next());
                }
                for (int i = 0; i < operations; i++) {
                    tree = insert(tree, random.next());
                    tree = splay(tree, random.next());
                    checksum = fold(checksum, tree.key);
                    tree = removeRoot(tree);
                }
                crew.stop.await();
                return foldInOrder(checksum, tree);
            });
        }
    }

    static final class PersistentMap {
        static final int BITS_PER_LEVEL = 5, VALUE_WORDS = 32;
        static final int KEPT_VERSIONS = 16, VERSIONS_PER_TURNOVER = 256;
        static final long BYTES_PER_KEY = 24 + 272 + 28 + 36;
        static final Node EMPTY = new Node(0, new Entry[0], 0, new Node[0]);

        static final class Entry {
            final long key;
            final long[] value;

            Entry(long key, long[] value) {
                this.key = key;
                this.value = value;
            }
        }

        static final class Node {
            final int entryPlaces, childPlaces;
            final Entry[] entries;
            final Node[] children;

            Node(int entryPlaces, Entry[] entries, int childPlaces, Node[] children) {
                this.entryPlaces = entryPlaces;
                this.childPlaces = childPlaces;
                this.entries = entries;
                this.children = children;
            }

            Node with(Entry entry, int shift) {
                int place = 1 << (int) (entry.key >>> shift & ((1 << BITS_PER_LEVEL) - 1));
                int below = shift + BITS_PER_LEVEL;
                int childIndex = Integer.bitCount(childPlaces & (place - 1));
                if ((childPlaces & place) != 0) {
                    Node child = children[childIndex].with(entry, below);
                    Node[] copy = children.clone();
                    copy[childIndex] = child;
                    return new Node(entryPlaces, entries, childPlaces, copy);
                }
                int index = Integer.bitCount(entryPlaces & (place - 1));
                if ((entryPlaces & place) == 0) {
                    Entry[] more = inserted(entries, index, entry);
                    return new Node(entryPlaces | place, more, childPlaces, children);
                }
                if (entries[index].key == entry.key) {
                    Entry[] copy = entries.clone();
                    copy[index] = entry;
                    return new Node(entryPlaces, copy, childPlaces, children);
                }
                Node child = EMPTY.with(entries[index], below).with(entry, below);
                Entry[] fewer = removed(entries, index);
                Node[] more = inserted(children, childIndex, child);
                return new Node(entryPlaces & ~place, fewer, childPlaces | place, more);
            }
        }

        static <T> T[] inserted(T[] items, int index, T item) {
            T[] copy = Arrays.copyOf(items, items.length + 1);
            System.arraycopy(items, index, copy, index + 1, items.length - index);
            copy[index] = item;
            return copy;
        }

        static <T> T[] removed(T[] items, int index) {
            T[] copy = Arrays.copyOf(items, items.length - 1);
            System.arraycopy(items, index + 1, copy, index, copy.length - index);
            return copy;
        }

        static Node update(Node map, int id, Random random) {
            long[] value = makeWords(VALUE_WORDS, random.next());
            return map.with(new Entry(mix(id), value), 0);
        }

        static long foldTrie(long checksum, Node node) {
            for (Entry entry : node.entries) {
                checksum = fold(checksum, entry.key + sumOf(entry.value));
            }
            for (Node child : node.children) {
                checksum = foldTrie(checksum, child);
            }
            return checksum;
        }

        static void run() throws InterruptedException {
            int keys = perThread(whole("--live-mb") * MEGABYTE / BYTES_PER_KEY);
            int operations = perThread(whole("--operations"));
            int updatesPerVersion = 1 + keys / VERSIONS_PER_TURNOVER;
            Crew crew = new Crew(whole("--threads"));
            crew.run(member -> {
                Random random = new Random(member);
                crew.start.await();
                Node map = EMPTY;
                for (int id = 0; id < keys; id++) {
                    map = update(map, id, random);
                }
                Node[] versions = new Node[KEPT_VERSIONS];
                Arrays.fill(versions, map);
                int oldest = 0;
                for (int i = 1; i <= operations; i++) {
                    map = update(map, random.below(keys), random);
                    if (i % updatesPerVersion == 0) {
                        versions[oldest] = map;
                        oldest = (oldest + 1) % KEPT_VERSIONS;
                    }
                }
                crew.stop.await();
                return foldTrie(foldTrie(0, versions[oldest]), map);
            });
        }
    }

    static final class Window {
        static final int MESSAGE_WORDS = 128;
        static final long BYTES_PER_MESSAGE = 8 + 16 + 8 * MESSAGE_WORDS;

        static void run() throws InterruptedException {
            int length = perThread(whole("--live-mb") * MEGABYTE / BYTES_PER_MESSAGE);
            int operations = perThread(whole("--operations"));
            Crew crew = new Crew(whole("--threads"));
            crew.run(member -> {
                Random random = new Random(member);
                long checksum = 0;
                crew.start.await();
                long[][] ring = new long[length][];
                for (int i = 0; i < length; i++) {
                    ring[i] = makeWords(MESSAGE_WORDS, random.next());
                }
                int oldest = 0;
                for (int i = 0; i < operations; i++) {
                    checksum = fold(checksum, ring[oldest][MESSAGE_WORDS - 1]);
                    ring[oldest] = makeWords(MESSAGE_WORDS, random.next());
                    oldest = oldest + 1 == length ? 0 : oldest + 1;
                }
                crew.stop.await();

                for (long[] message : ring) {
                    checksum = fold(checksum, sumOf(message));
                }
                return checksum;
            });
        }
    }

    static final class Shop {
        static final long BYTES_PER_CART = 8 + 32 + 144 + 16 * (32 + 80);
        static final int ITEMS_PER_CART = 16, DESCRIPTION_WORDS = 8, LINE_WORDS = 24;

        static final class Item {
            final long[] description;
            final long product;
            final int price, quantity;

            Item(long[] description, long code) {
                this.description = description;
                product = code;
                price = (int) (code & 0xffff);
                quantity = (int) (code >>> 61) + 1;
            }
        }

        static final class Cart {
            Cart next;
            final Item[] items;
            final long id;

            Cart(Item[] items, long id) {
                this.items = items;
                this.id = id;
            }
        }

        static final class Line {
            final Line next;
            final long[] text;
            final long amount;

            Line(Line next, long[] text, long amount) {
                this.next = next;
                this.text = text;
                this.amount = amount;
            }
        }

        final Random random;
        final int carts;
        final Cart[] buckets;

        Shop(int carts, long seed) {
            random = new Random(seed);
            this.carts = carts;
            buckets = new Cart[Integer.highestOneBit(2 * carts - 1)];
            for (int id = 0; id < carts; id++) {
                Cart cart = makeCart(id);
                cart.next = buckets[bucket(id)];
                buckets[bucket(id)] = cart;
            }
        }

        int bucket(int id) { return (int) mix(id) & (buckets.length - 1); }

        Cart makeCart(int id) {
            Item[] items = new Item[ITEMS_PER_CART];
            for (int i = 0; i < ITEMS_PER_CART; i++) {
                long code = random.next();
                long[] description = makeWords(DESCRIPTION_WORDS, code);
                items[i] = new Item(description, code);
            }
            return new Cart(items, id);
        }

        long serveRequest() {
            int id = random.below(carts);
            Cart previous = null, cart = buckets[bucket(id)];
            for (; cart.id != id; cart = cart.next) {
                previous = cart;
            }
            if (random.below(10) == 0) {
                Cart next = cart.next;
                cart = makeCart(id);
                cart.next = next;
                if (previous == null) {
                    buckets[bucket(id)] = cart;
                } else {
                    previous.next = cart;
                }
            }
            return digest(render(cart));
        }

        static Line render(Cart cart) {
            Line response = null;
            for (Item item : cart.items) {
                long[] text = makeWords(LINE_WORDS, item.product + sumOf(item.description));
                response = new Line(response, text, (long) item.price * item.quantity);
            }
            return response;
        }

        static long digest(Line line) {
            long sum = 0;
            for (; line != null; line = line.next) {
                sum += line.amount + sumOf(line.text);
            }
            return sum;
        }
    }

    static final class Cache {
        static final int WARM_UP_DIVISOR = 5;
        static final double CURVE_STEPS_PER_NINE = 5;

        final int threads = whole("--threads"), collections = whole("--collections");
        final int requests = perThread(Math.round(number("--rate") * number("--seconds")));
        final double intervalNanos = 1e9 * threads / number("--rate");
        final Crew crew = new Crew(threads + (collections > 0 ? 1 : 0));

        // Outside the heap, as in C++.
        final FloatBuffer latencies = ByteBuffer.allocateDirect(Float.BYTES * requests * threads)
                                          .order(ByteOrder.nativeOrder()).asFloatBuffer();

        // A method of its own, so that the warm-up leaves it compiled.
        long serveAt(long intended, Shop shop, int sample) {
            while (System.nanoTime() - intended < 0) {
                // A sleep would wake later than most requests take.
            }
            long digest = shop.serveRequest();
            latencies.put(sample, (System.nanoTime() - intended) / 1e6f);
            return digest;
        }

        long serve(Shop shop, int firstSample, int count) {
            long checksum = 0;
            long start = System.nanoTime();
            for (int i = 0; i < count; i++) {
                long intended = start + (long) (intervalNanos * i);
                checksum = fold(checksum, serveAt(intended, shop, firstSample + i));
            }
            return checksum;
        }

        long work(int member) throws Exception {
            long carts = whole("--live-mb") * MEGABYTE / Shop.BYTES_PER_CART;
            Shop shop = new Shop(perThread(carts), member);
            serve(shop, member * requests, requests / WARM_UP_DIVISOR);
            crew.start.await();
            long checksum = serve(shop, member * requests, requests);
            crew.stop.await();
            return checksum;
        }

        long requestCollections() throws Exception {
            long gap = (long) (1e9 * number("--seconds") / (collections + 1));
            crew.start.await();
            long start = System.nanoTime();
            for (int i = 1; i <= collections; i++) {
                TimeUnit.NANOSECONDS.sleep(start + gap * i - System.nanoTime());
                System.gc();
            }
            crew.stop.await();
            return 0;
        }

        static float at(float[] sorted, long inTenThousand) {
            return sorted[(int) ((sorted.length * inTenThousand + 9_999) / 10_000) - 1];
        }

        static List<Float> curveOf(float[] sorted) {
            List<Float> curve = new ArrayList<>();
            for (int above = sorted.length - 1;;) {
                curve.add(sorted[sorted.length - above - 1]);
                if (above == 0) {
                    return curve;
                }
                above = (int) (sorted.length / Math.pow(10, curve.size() / CURVE_STEPS_PER_NINE));
            }
        }

        static void run() throws InterruptedException {
            Cache cache = new Cache();
            cache.crew.run(
                member -> member < cache.threads ? cache.work(member) : cache.requestCollections());
            float[] all = new float[cache.latencies.capacity()];
            cache.latencies.get(all);
            Arrays.sort(all);
            put("latency_ms", String.format(
                "{\"count\": %s, \"p50\": %s, \"p99\": %s, \"p99_9\": %s, \"p99_99\": %s, "
                    + "\"max\": %s, \"curve\": %s}",
                all.length, at(all, 5_000), at(all, 9_900), at(all, 9_990), at(all, 9_999),
                at(all, 10_000), curveOf(all)));
        }
    }

    static final class Fragger {
        static final int FEWEST_WORDS = 2, MOST_WORDS = 64;
        static final int FULL_SHELF = 1000, THINNED_SHELF = FULL_SHELF / 10;
        static final long MEAN_SHELF_BYTES = 8L * FULL_SHELF * (FEWEST_WORDS + MOST_WORDS) / 2;

        static long[][] fillShelf(Random random) {
            long[][] shelf = new long[FULL_SHELF][];
            for (int i = 0; i < FULL_SHELF; i++) {
                int length = FEWEST_WORDS + random.below(MOST_WORDS - FEWEST_WORDS + 1);
                shelf[i] = makeWords(length, random.next());
                shelf[i][0] = length;
            }
            return shelf;
        }

        static long[][] thinOut(long[][] blocks, Random random) {
            long[][] shelf = new long[THINNED_SHELF][];
            int kept = 0;
            for (int i = 0; i < FULL_SHELF; i++) {
                if (random.below(FULL_SHELF - i) < THINNED_SHELF - kept) {
                    shelf[kept++] = blocks[i];
                }
            }
            return shelf;
        }

        static void run() throws InterruptedException {
            int count = perThread(whole("--fill-mb") * MEGABYTE / MEAN_SHELF_BYTES);
            AtomicLong live = new AtomicLong();
            Crew crew = new Crew(whole("--threads"));
            CyclicBarrier thinned = new CyclicBarrier(crew.size, () -> {
                System.gc();
                System.gc();
                put("resident_bytes", statusBytes("VmRSS:"));
            });
            crew.run(member -> {
                Random random = new Random(member);
                crew.start.await();
                long[][][] shelves = new long[count][][];
                for (int i = 0; i < count; i++) {
                    shelves[i] = fillShelf(random);
                }
                for (int i = 0; i < count; i++) {
                    shelves[i] = thinOut(shelves[i], random);
                }
                thinned.await();
                crew.stop.await();

                long checksum = 0;
                for (long[][] shelf : shelves) {
                    for (long[] block : shelf) {
                        checksum = fold(checksum, sumOf(block));
                        live.addAndGet(block[0] * Long.BYTES);
                    }
                }
                return checksum;
            });
            put("live_bytes", live.get());
        }
    }
}

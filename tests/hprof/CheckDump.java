import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.PrimitiveArrayInstance;

/** Has the program write_dump, its argument, dump each collector's heap, and reads the dumps. */
public class CheckDump {
    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createTempDirectory("tenure-hprof");
        try {
            for (String name : List.of(arguments).subList(1, arguments.length)) {
                System.out.println(name);
                File dump = folder.resolve(name + ".hprof").toFile();
                String flags = "-Xmx32m -XX:+Use" + name + "GC";
                var writer = new ProcessBuilder(arguments[0], flags, dump.getPath()).inheritIO();
                expect(0, writer.start().waitFor());
                check(HeapFactory.createHeap(dump));
            }
        } finally {
            try (var files = Files.walk(folder)) {
                files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
            }
        }
    }

    static void check(Heap heap) {
        expect(1000, heap.getJavaClassByName("app::Link").getInstancesCount());
        expect(6, heap.getJavaClassByName("app::Leaf").getInstancesCount());
        Instance shop = only(heap, "app::Shop<double>");
        checkData(shop);
        checkWeakEdges(shop);

        expect("Root \"shop\"[]", typeOf(shop.getNearestGCRootPointer()));
        String stack = typeOf(only(heap, "app::Local").getNearestGCRootPointer());
        expect("stack of thread \"keeper\" (id N)[]", stack.replaceAll("[0-9]+", "N"));
        Instance chain = field(shop, "chain");
        expect(true, chain.getRetainedSize() >= 1000 * chain.getSize());
    }

    static void checkData(Instance shop) {
        expect(-42L, shop.getValueOfField("data@8"));
        expect(2L, valueOf(field(shop, "edges[1].target")));
        expect(field(shop, "chain"), field(shop, "value"));
        expect("116", numbers(field(shop, "data@56")).get(0));
        expect("1.5", numbers(field(shop, "numbers")).get(99_999));
        expect("tenure::Ref<app::Leaf>[]", typeOf(field(shop, "leaves")));
        expect(3L, valueOf(element(field(shop, "leaves"), 2)));

        Instance edge = element(field(shop, "many_edges"), 3);
        expect(7L, valueOf(edge));
        expect(4L, valueOf(field(edge, "target")));

        Instance points = field(shop, "points");
        expect("tenure::Array<app::Point>", typeOf(points));
        expect(5L, points.getValueOfField("size"));
        expect("2", numbers(field(points, "elements")).get(9));
        expect(5L, valueOf(element(field(field(shop, "wide"), "references"), 2999)));
    }

    /** Three weak edges are shorter ways to the leaf at the end of the chain. */
    static void checkWeakEdges(Instance shop) {
        Instance far = field(field(shop, "weak"), "referent");
        expect(1L, valueOf(far));
        expect(far, field(field(shop, "soft"), "referent"));
        Instance entry = element(field(field(shop, "labels"), "entries"), 0);
        expect(far, field(entry, "referent"));
        expect(6L, valueOf(field(entry, "second")));
        expect("app::Link", typeOf(far.getNearestGCRootPointer()));
        expect(null, field(field(shop, "weak_only"), "referent"));
    }

    static Instance only(Heap heap, String type) {
        expect(1, heap.getJavaClassByName(type).getInstancesCount());
        return (Instance) heap.getJavaClassByName(type).getInstances().get(0);
    }

    static String typeOf(Instance object) {
        return object.getJavaClass().getName();
    }

    static Object valueOf(Instance object) {
        return object.getValueOfField("data@0");
    }

    static Instance field(Instance object, String name) {
        return (Instance) object.getValueOfField(name);
    }

    static Instance element(Instance array, int index) {
        return (Instance) ((ObjectArrayInstance) array).getValues().get(index);
    }

    static List<?> numbers(Instance array) {
        return ((PrimitiveArrayInstance) array).getValues();
    }

    static void expect(Object wanted, Object found) {
        if (!java.util.Objects.equals(wanted, found)) {
            throw new AssertionError("expected " + wanted + ", found " + found);
        }
    }
}

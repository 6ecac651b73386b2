// Asymptote's compiler, structures, closures, paths and pictures. Its arrays are freed explicitly
// as they grow, and its files are closed by finalizers.

int scale;
usersetting();

struct Node {
  Node left, right;
  string text;
  real[] numbers;
  int later();
}

Node tree(int depth, int n) {
  Node node;
  if (depth == 0) {
    node.text = string(n);
    for (int i = 0; i < n % 9; ++i)
      node.numbers.push(i);
    node.later = new int() { return n % 7; };
  } else {
    node.left = tree(depth - 1, n + 1);
    node.right = tree(depth - 1, n + 2);
  }
  return node;
}

int weigh(Node node) {
  if (node.left == null)
    return (int) node.text + round(sum(node.numbers)) + node.later();
  return weigh(node.left) + weigh(node.right);
}

// Swapping branches hides an old object behind one that may have been marked already.
Node[] forest = sequence(new Node(int n) { return tree(3, n); }, 31);
forest.cyclic = true;
int total = 0;
for (int i = 0; i < 100 * scale; ++i) {
  forest[i].left = forest[7 * i].right;
  forest[7 * i].right = tree(2, i);
  total += weigh(forest[i]);
}
write("trees: ", total);

picture drawing;
int crossings = 0;
for (int i = 0; i < 5 * scale; ++i) {
  guide wave;
  for (int x = 0; x < 12; ++x)
    wave = wave..(x, sin(x + i));
  path turned = rotate(i) * wave;
  crossings += intersections(turned, circle((0, 0), 5)).length;
  draw(drawing, turned, rgb(i % 2, 0, 1) + linewidth(1 + i % 3));
}
frame fitted = drawing.fit(200, 200);
write("paths: ", crossings);
write("picture: ", max(fitted) - min(fitted));

for (int i = 0; i < 2 * scale; ++i)
  eval("total += weigh(tree(2, " + string(i) + "));", true);
write("compiled: ", total);

file kept = output("kept.txt");
for (int i = 0; i < 5 * scale; ++i) {
  file dropped = output("dropped.txt");
  write(dropped, i);
  write(kept, weigh(tree(4, i)), endl);
}
close(kept);
int[] weights = input("kept.txt");
write("files: ", sum(weights));

// A contour map: a triangulated terrain is eroded in places, and its contours are traced again.

int side = 240;
int stormCount = 15;
int stormSide = 40;

int seed = 1;
int below(int limit) {
  seed = seed * 48271 % 2147483647;
  return seed % limit;
}

struct Vertex {
  triple position;
}

struct Face {
  Vertex[] corners;
  path outline;
  path[] contours;
}

pair flat(triple point) { return (point.x, point.y); }

void trace(Face face) {
  triple[] points = sequence(new triple(int i) { return face.corners[i].position; }, 3);
  points.cyclic = true;
  real[] heights = {points[0].z, points[1].z, points[2].z};
  face.outline = flat(points[0])--flat(points[1])--flat(points[2])--cycle;
  face.contours = new path[];
  for (int level = ceil(min(heights)); level < max(heights); ++level) {
    guide line;
    for (int i = 0; i < 3; ++i) {
      triple start = points[i], end = points[i + 1];
      if ((start.z <= level) != (end.z <= level))
        line = line--flat(interp(start, end, (level - start.z) / (end.z - start.z)));
    }
    face.contours.push(line);
  }
}

Vertex[][] vertices = new Vertex[side + 1][side + 1];
for (int x = 0; x <= side; ++x) {
  for (int y = 0; y <= side; ++y) {
    vertices[x][y] = new Vertex;
    vertices[x][y].position = (x, y, 9 * sin(x / 17) * cos(y / 23) + below(100) / 200);
  }
}

Face triangle(... Vertex[] corners) {
  Face face;
  face.corners = corners;
  trace(face);
  return face;
}

Face[][][] squares = new Face[side][side][];
for (int x = 0; x < side; ++x) {
  for (int y = 0; y < side; ++y) {
    Vertex near = vertices[x][y], far = vertices[x + 1][y + 1];
    squares[x][y] = new Face[] {triangle(near, vertices[x + 1][y], far),
                                triangle(near, far, vertices[x][y + 1])};
  }
}

// Returns how many contours cross the eroded part, once it is placed on the page.
int erode(int left, int bottom) {
  for (int x = left + 1; x < left + stormSide; ++x)
    for (int y = bottom + 1; y < bottom + stormSide; ++y)
      vertices[x][y].position -= (0, 0, below(100) / 400);
  path[] drawing;
  for (int x = left; x < left + stormSide; ++x) {
    for (int y = bottom; y < bottom + stormSide; ++y) {
      for (Face face : squares[x][y]) {
        trace(face);
        drawing.append(rotate(30) * scale(2) * face.contours);
      }
    }
  }
  return drawing.length;
}

int drawn = 0;
for (int storm = 0; storm < stormCount; ++storm)
  drawn += erode(below(side - stormSide), below(side - stormSide));

real total = 0;
for (Face[][] column : squares)
  for (Face[] square : column)
    for (Face face : square)
      for (path line : face.contours)
        total += abs(point(line, 1) - point(line, 0));
write("drawn ", drawn);
write("length ", total);

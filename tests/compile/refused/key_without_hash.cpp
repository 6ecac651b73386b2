// says: Specialise std::hash
#include <tenure/hash_map.hpp>

struct Point {
    int x, y;
    bool operator==(const Point&) const = default;
};

void work(tenure::HashMap<Point, int>& heights) { heights[{1, 2}] = 3; }

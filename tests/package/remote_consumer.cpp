#include <tenure/remote.hpp>

struct Session {
    int user = 0;
};

int main() {
    tenure::Heap heap;
    tenure::remote::Exporter exporter{heap};
    return exporter.find<Session>(exporter.share(tenure::make<Session>(7)))->user == 7 ? 0 : 1;
}

// Closes each file after its object has died, on a thread and at a time of the program's choosing.

#include <tenure/tenure.hpp>

#include <cstdio>
#include <iostream>

using tenure::Ref;

struct File {
    std::FILE* stream;
};

/// Has what is needed to clean up, since the File itself is gone by then.
struct Closer : tenure::Phantom<File> {
    Closer(File* file, tenure::ReferenceQueue* queue)
        : Phantom{file, queue}, stream{file->stream} {}

    std::FILE* stream;
    using Fields = Phantom::Fields::extend<Closer>;
};

struct OpenFiles {
    /// Returns null if the system refuses.
    File* open_temporary() {
        std::FILE* const stream = std::tmpfile();
        if (stream == nullptr) {
            return nullptr;
        }
        File* const file = tenure::make<File>(stream);
        // A reference is queued only if it is still reachable itself.
        closers.emplace(tenure::make<Closer>(file, queue), true);
        return file;
    }

    void close_dead() {
        while (auto* const closer = static_cast<Closer*>(queue->poll())) {
            std::fclose(closer->stream);
            closers.erase(closer);
        }
    }

    Ref<tenure::ReferenceQueue> queue = tenure::make<tenure::ReferenceQueue>();
    tenure::HashMap<Ref<Closer>, bool> closers;
    using Fields = tenure::Fields<OpenFiles, &OpenFiles::queue, &OpenFiles::closers>;
};

int main() {
    tenure::Heap heap;
    const tenure::Root files = tenure::make<OpenFiles>();
    const tenure::Root kept = files->open_temporary();
    for (int i = 0; i < 20; ++i) {
        files->open_temporary();
    }
    std::cout << files->closers.size() << " open\n"; // prints: 21 open

    heap.collect(tenure::Stacks::ignore);
    files->close_dead();
    std::cout << files->closers.size() << " still open\n"; // prints: 1 still open
}

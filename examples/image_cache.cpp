// A cache that takes all the memory that is to spare, and gives it back when the program needs it.

#include <tenure/tenure.hpp>

#include <iostream>

using tenure::Ref;

using Image = tenure::Array<std::uint32_t>;

class ImageCache {
public:
    Image* find(int number) {
        Ref<tenure::Soft<Image>>& entry = images_[number];
        Image* image = entry == nullptr ? nullptr : entry->get();
        if (image == nullptr) {
            image = render(number);
            entry = tenure::make<tenure::Soft<Image>>(image);
            ++misses;
        }
        return image;
    }

    int misses = 0;

private:
    static Image* render(int number) {
        Image* const image = tenure::make_array<std::uint32_t>(std::size_t{256} * 256);
        std::ranges::fill(*image, number);
        return image;
    }

    tenure::HashMap<int, Ref<tenure::Soft<Image>>> images_;

public:
    using Fields = tenure::Fields<ImageCache, &ImageCache::images_>;
};

int main() {
    tenure::Heap heap{"-Xmx32m"};
    auto* const cache = tenure::make<ImageCache>();

    for (int round = 0; round < 5; ++round) {
        for (int number = 0; number < 10; ++number) {
            cache->find(number);
        }
        heap.collect();
    }
    std::cout << cache->misses << " misses for 10 images\n"; // prints: 10 misses for 10 images

    // Eight times what the heap holds.
    int correct = 0;
    for (int number = 0; number < 1000; ++number) {
        correct += cache->find(number)->at(0) == static_cast<std::uint32_t>(number) ? 1 : 0;
    }
    std::cout << correct << " images served\n"; // prints: 1000 images served
}

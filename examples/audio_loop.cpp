// An audio loop with a period of 1 ms, beside the Serial collector's full pauses.
//
// A real-time thread mixes each period in a scope. It takes notes from the main thread, and sends
// levels back, through immortal queues. A second thread keeps the same period and has no heap at
// all: the first should be no later than that.
//
// Usage: audio_loop [SECONDS [LIVE_MB]]

#include <tenure/tenure.hpp>

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using tenure::Ref;

/// For one sender and one receiver. Neither ever waits.
template <class T>
class Queue {
public:
    bool try_push(T item) {
        if (pushed_ - popped_ == items_.size()) {
            return false;
        }
        items_[pushed_ % items_.size()] = item;
        ++pushed_;
        return true;
    }

    std::optional<T> try_pop() {
        if (pushed_ == popped_) {
            return std::nullopt;
        }
        const T item = items_[popped_ % items_.size()];
        ++popped_;
        return item;
    }

private:
    std::array<T, 1024> items_{};
    std::atomic<std::size_t> pushed_{0};
    std::atomic<std::size_t> popped_{0};

public:
    using Fields = tenure::Fields<Queue>;
};

struct Instrument {
    float loudness;
};

struct Desk {
    Queue<float> pitches; ///< to the audio thread
    Queue<float> levels;  ///< and back
    tenure::AtomicRef<Instrument> instrument;
    std::array<float, 8> playing{};
    std::size_t notes = 0;
    using Fields = tenure::Fields<Desk, &Desk::instrument>;
};

struct Voice {
    Ref<tenure::Array<float>> samples;
    Ref<Voice> next;
};

/// Everything that this makes is freed as it returns.
void mix(Desk& desk, std::size_t period) {
    constexpr std::size_t samples_in_period = 48;
    while (const auto pitch = desk.pitches.try_pop()) {
        desk.playing.at(desk.notes++ % desk.playing.size()) = *pitch;
    }
    Voice* voices = nullptr;
    for (const float pitch : desk.playing) {
        voices = tenure::make<Voice>(tenure::make_array<float>(samples_in_period), voices);
        for (auto time = static_cast<float>(period * samples_in_period);
             float& sample : *voices->samples) {
            sample = std::sin(2 * std::numbers::pi_v<float> * pitch * ++time / 48'000);
        }
    }
    float level = 0;
    for (const Voice* voice = voices; voice != nullptr; voice = voice->next) {
        level += std::ranges::max(*voice->samples) * desk.instrument.load()->loudness;
    }
    desk.levels.try_push(level);
}

/// Calls `work` once in each period, and notes by how much it ended after the period's start.
template <class Work>
void keep_time(std::vector<Clock::duration>& lateness, Clock::time_point start, Work work) {
    // Where the system allows it. Both threads get the same.
    const sched_param priority{.sched_priority = 10};
    pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority);
    for (std::size_t period = 0; period < lateness.size(); ++period) {
        const Clock::time_point due = start + period * 1ms;
        std::this_thread::sleep_until(due);
        work(period);
        lateness[period] = Clock::now() - due;
    }
}

double milliseconds(Clock::duration duration) {
    return std::chrono::duration<double, std::milli>{duration}.count();
}

void print(const char* name, std::vector<Clock::duration> lateness) {
    std::ranges::sort(lateness);
    const auto at = [&](std::size_t permille) {
        return milliseconds(lateness[(lateness.size() - 1) * permille / 1000]);
    };
    std::printf("%-10s median %.3f ms, 99%% %.3f, 99.9%% %.3f, latest %.3f\n", name, at(500),
                at(990), at(999), at(1000));
}

int main(int count, char** arguments) {
    const std::size_t periods =
        std::max(1L, std::lround(1000 * (count > 1 ? std::stod(arguments[1]) : 10)));
    const std::size_t live_mb = count > 2 ? std::stoul(arguments[2]) : 400;
    tenure::Heap heap{"-XX:+UseSerialGC -Xmx" + std::to_string(2 * live_mb + 16) + "m"};

    // What makes the full pauses long.
    tenure::Root<Voice> recordings;
    for (std::size_t index = 0; index < (live_mb << 20U) / (sizeof(Voice) + 8); ++index) {
        recordings = tenure::make<Voice>(nullptr, recordings);
    }
    const std::array instruments{tenure::make_immortal<Instrument>(0.5F),
                                 tenure::make_immortal<Instrument>(1.0F)};
    Desk* const desk = tenure::make_immortal<Desk>();
    desk->instrument.store(instruments[0]);

    std::vector<Clock::duration> audio_lateness(periods);
    std::vector<Clock::duration> bare_lateness(periods);
    std::atomic<Clock::time_point> start{};
    std::jthread audio{[&] {
        const tenure::RealTime real_time{heap, 64 << 10};
        start = Clock::now() + 10ms;
        keep_time(audio_lateness, start,
                  [&](std::size_t period) { tenure::scoped([&] { mix(*desk, period); }); });
    }};
    while (start.load() == Clock::time_point{}) {
        std::this_thread::sleep_for(1ms);
    }
    std::jthread bare{[&] { keep_time(bare_lateness, start.load() + 500us, [](std::size_t) {}); }};

    std::size_t levels = 0;
    for (std::size_t turn = 0; Clock::now() < start.load() + periods * 1ms; ++turn) {
        desk->pitches.try_push(220.0F * static_cast<float>(1 + turn % 4));
        desk->instrument.store(instruments.at(turn % 2));
        heap.collect();
        while (desk->levels.try_pop()) {
            ++levels;
        }
    }
    audio.join();
    bare.join();

    const tenure::Stats stats = heap.stats();
    std::printf("%llu pauses, the longest of %.0f ms; %zu levels came back\n",
                static_cast<unsigned long long>(stats.pause_count), milliseconds(stats.max_pause),
                levels);
    print("real-time", audio_lateness);
    print("no heap", bare_lateness);
}

#include "observe/perf_sampler.hpp"

#include "os/output.hpp"

namespace tenure::detail {
namespace {

constexpr std::chrono::milliseconds perf_sampling_interval{50};

bool counter_file_in_use(int directory, const std::string& name) {
    const os::OwnedDescriptor file{
        openat(directory, name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
    return file && perf::has_writer(file.get());
}

} // namespace

std::unique_ptr<PerfSampler> PerfSampler::start(const PerfCounters& counters) {
    try {
        return std::make_unique<PerfSampler>(counters);
    } catch (const std::runtime_error& error) {
        ProcessFile::warn_once(ProcessFile::Kind::counters, error.what());
        return nullptr;
    }
}

PerfSampler::PerfSampler(PerfCounters counters)
    : counters_{std::move(counters)}, name_{std::in_place, ProcessFile::Kind::counters,
                                            counter_file_in_use} {
    const std::string path = name_->path();
    // O_EXCL follows no link.
    file_ = os::OwnedDescriptor{
        os::checked_call(openat(name_->directory(), name_->name().c_str(),
                                O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR),
                         path)};
    os::checked_call(flock(file_.get(), LOCK_EX | LOCK_NB), path);
    write_sample(false);
    write_sample(true);
    thread_.start();
}

PerfSampler::~PerfSampler() {
    ending_ = 1;
    os::wake_all(ending_);
}

void PerfSampler::write_sample(bool ready) {
    const std::string bytes = counters_.sample().file(ready);
    const int error =
        lseek(file_.get(), 0, SEEK_SET) == 0 ? os::write_all(file_.get(), bytes) : errno;
    if (error != 0) {
        throw std::system_error{error, std::generic_category(), name_->path()};
    }
}

void PerfSampler::keep_sampling() {
    for (;;) {
        os::wait_while_equal(ending_, 0, perf_sampling_interval);
        if (ending_ != 0) {
            return;
        }
        try {
            write_sample(true);
        } catch (const std::bad_alloc&) {
            continue; // the next sample makes up for it
        } catch (const std::system_error& error) {
            // The file is removed, since counters that no longer change would mislead their
            // readers.
            name_.reset();
            ProcessFile::warn_once(ProcessFile::Kind::counters, error.what());
            return;
        }
    }
}

} // namespace tenure::detail

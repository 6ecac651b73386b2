// The linker sends the static library's calls of these functions here, so no lock goes uncounted.

#include "ledger.hpp"

#include <pthread.h>

namespace {

scaling::Ledger* ledger() {
    return static_cast<scaling::Ledger*>(scaling::Ledger::installed.load());
}

template <class Lock>
int take(int (*real)(Lock*), Lock* lock, const scaling::CallSite& site) {
    int error = 0;
    {
        const tenure::detail::ProbedWaiting waiting;
        error = real(lock);
    }
    if (error == 0 && ledger() != nullptr) {
        ledger()->has_locked(lock, site);
    }
    return error;
}

template <class Lock>
int release(int (*real)(Lock*), Lock* lock) {
    if (ledger() != nullptr) {
        ledger()->will_unlock(lock);
    }
    return real(lock);
}

} // namespace

#define WRAP_TAKING(function, Lock)                                                                \
    extern "C" int __real_##function(Lock*);                                                       \
    extern "C" int __wrap_##function(Lock* lock) {                                                 \
        return take(__real_##function, lock, scaling::call_site());                                \
    }

#define WRAP_RELEASING(function, Lock)                                                             \
    extern "C" int __real_##function(Lock*);                                                       \
    extern "C" int __wrap_##function(Lock* lock) { return release(__real_##function, lock); }

WRAP_TAKING(pthread_mutex_lock, pthread_mutex_t)
WRAP_TAKING(pthread_mutex_trylock, pthread_mutex_t)
WRAP_RELEASING(pthread_mutex_unlock, pthread_mutex_t)
WRAP_TAKING(pthread_rwlock_rdlock, pthread_rwlock_t)
WRAP_TAKING(pthread_rwlock_wrlock, pthread_rwlock_t)
WRAP_RELEASING(pthread_rwlock_unlock, pthread_rwlock_t)

/* The collector's cycle, as in ConcurrentCollector::run_young(). */

#define MEMBER(object) (current[object] != 0 -> ONLY(object) : 0)
#define ALLOCATED (MEMBER(1) | MEMBER(2) | MEMBER(3))
#define FIRST_OF(set) (HAS(set, 1) -> 1 : (HAS(set, 2) -> 2 : 3))

inline ask(flipped_pair) {
    epochs = epochs ^ flipped_pair;
    flushing = flipped_pair == 0;
    asked = 3
}

/* YoungFollower, on the slot of `holder`. The last relocation has settled every entry. */
inline follow() {
    if
    :: d_step { !STALE(slot[holder], epochs, MARK_PAIR) -> holder = 0 }
    :: d_step { STALE(slot[holder], epochs, MARK_PAIR) -> word = slot[holder] }
        d_step {
            target = ADDRESS(word);
#ifndef WITHOUT_REMAP_IN_MARKING
            if
            :: STALE(word, epochs, REMAP_PAIR) -> look_up()
            :: else
            fi;
#endif
            repair(current[holder], epochs);
            work = work | (ONLY(target) & predates_marking & ~marked);
            holder = 0;
            word = 0;
            target = 0
        }
    fi
}

/* Marker::drain(), then the handshake of try_end_marking(). */
inline drain_and_ask() {
    do
    :: d_step {
            (work & ~marked) != 0 ->
            holder = FIRST_OF(work & ~marked);
            marked = marked | ONLY(holder)
        }
        follow()
    :: atomic { (work & ~marked) == 0 -> work = 0; ask(0) } break
    od
}

inline mark() {
    atomic { predates_marking = ALLOCATED; marking = true; ask(MARK_PAIR) }
#ifdef WITHOUT_WAIT_BEFORE_TRACING
    follow();
#endif
    d_step {
        asked == 0 ->
#ifndef WITHOUT_STACK_MARKING
        work = work | (stacks & predates_marking);
#endif
        stacks = 0
    }
#ifndef WITHOUT_WAIT_BEFORE_TRACING
    follow(); /* the Root */
#endif
    do
    :: drain_and_ask();
        if
#ifdef WITHOUT_QUIET_ROUND
        :: asked == 0 -> break
#else
        :: asked == 0 && work != 0
        :: asked == 0 && work == 0 -> break
#endif
        fi
    od
}

/* Frees the unmarked, and replaces the relocation set with all that are marked. */
inline select_regions() {
    atomic {
        marking = false;
        markings++;
        check_unreachable(predates_marking & ~marked);
        for (each : 1 .. 3) {
            if
            :: HAS(predates_marking & ~marked, each) -> current[each] = 0; slot[each] = 0
            :: else
            fi;
            moved_from[each] = (HAS(marked, each) -> current[each] : 0)
        }
        unsettled = marked;
        marked = 0;
        predates_marking = 0;
#ifdef WITHOUT_LOAD_PINNING
        copying = true
#else
        copying = false
#endif
    }
}

inline relocate() {
    atomic { ask(REMAP_PAIR) }
    d_step {
        asked == 0 ->
#ifndef WITHOUT_STACK_PINNING
        unsettled = unsettled & ~stacks;
#endif
        stacks = 0
    }
    copying = true;
    do
    :: d_step { unsettled != 0 -> target = moved_from[FIRST_OF(unsettled)] }
        forward(true)
    :: atomic { unsettled == 0 -> target = 0 } break
    od
}

active proctype collector() {
    byte holder, word, target;

    mark();
    select_regions();
    relocate();
    mark();
    select_regions();
    relocate()
}

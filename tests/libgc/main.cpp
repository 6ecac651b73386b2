#include "support.hpp"

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    if (!tenure::test::is_own_process()) {
        GC_set_handle_fork(1);
        GC_INIT();
    }
    return RUN_ALL_TESTS();
}

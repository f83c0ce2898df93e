// Runs a grid on one CPU thread. It is compiled once, and linked with each kernel.
// A CUDA thread runs until it ends or reaches __syncthreads(). There it keeps its own stack, a
// fiber, and the next thread starts. A kernel with no barrier needs only one fiber.

#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
extern "C" {
void *ConvertThreadToFiber(void *), *CreateFiberEx(size_t, size_t, unsigned long, void (*)(void *), void *);
void SwitchToFiber(void *);
int ConvertFiberToThread();
}
#else
#include <setjmp.h>
#include <ucontext.h>
#endif

struct dim3 { unsigned x, y, z; };
// Aligned, so that none of them lies just past the end of a shared array.
extern "C" { alignas(4096) dim3 threadIdx, blockIdx, blockDim, gridDim; }

namespace simulator {
typedef unsigned long long Count;
const size_t STACK_BYTES = 1 << 16;
static void work(void *);

#ifdef _WIN32
struct Fiber { void *handle; int line; };
static void jump(Fiber &, Fiber &to) {
    if (!to.handle) to.handle = CreateFiberEx(0, STACK_BYTES, 0, work, 0);
    SwitchToFiber(to.handle);
}
#else
struct Fiber { jmp_buf place; bool begun; int line; };
static void begin() { work(0); }
// A context only starts a fiber: swapcontext would make a system call at every switch.
static __attribute__((noinline)) void jump(Fiber &from, Fiber &to) {
    from.begun = true;
    if (_setjmp(from.place)) return;
    if (to.begun) _longjmp(to.place, 1);
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = malloc(STACK_BYTES);
    context.uc_stack.ss_size = STACK_BYTES;
    memset((char *)context.uc_stack.ss_sp + STACK_BYTES - 4096, 0xff, 4096);  // Unset locals: NaN.
    makecontext(&context, begin, 0);
    setcontext(&context);
}
#endif

struct Shared { const char *name; char *memory; size_t bytes, item; };

static Fiber home, fibers[1024], *running;  // A fiber's `line` is its barrier's, or 0.
static void (*kernel)(void **);
static void **arguments;
static unsigned started, count;
static Shared shared[64];  // What the running block has declared.
static unsigned shared_count;
static Count phase;  // It goes up when a block starts, and when it passes a barrier.
static bool atomic;

void set_atomic(bool now) { atomic = now; }

// A GPU does not clear shared memory. Fill it with NaN for each block, so that relying on it shows.
void share(const char *name, const volatile void *memory, size_t bytes, size_t item) {
    for (unsigned i = 0; i < shared_count; i++)
        if (shared[i].memory == memory) return;
    if (shared_count == sizeof shared / sizeof *shared) return;
    shared[shared_count++] = {name, (char *)memory, bytes, item};
    memset((void *)memory, 0xff, bytes);
}

void barrier(int line) {
    dim3 mine = threadIdx;
    running->line = line;
    jump(*running, home);
    threadIdx = mine;
}

static dim3 position(Count i, const dim3 &size) {
    if (size.y == 1 && size.z == 1) return {unsigned(i), 0, 0};
    return {unsigned(i % size.x), unsigned(i / size.x % size.y), unsigned(i / size.x / size.y)};
}

static void work(void *) {
    for (;;) {
        while (started < count) {
            threadIdx = position(started++, blockDim);
            kernel(arguments);
        }
        barrier(0);
    }
}

static int resume(Fiber &fiber) {
    jump(home, *(running = &fiber));
    return fiber.line;
}

// Returns the line of a barrier that only some threads reached, or 0.
static int run_block() {
    unsigned parked = 0;
    phase++, shared_count = 0;
    for (started = 0; started < count;)
        if (resume(fibers[parked])) parked++;
    for (;;) {
        unsigned together = 0;
        int line = 0;
        for (unsigned i = 0; i < parked; i++) {
            if (!line) line = fibers[i].line;
            together += fibers[i].line == line;
        }
        if (!line) return 0;
        if (together != count) {
            memset((void *)fibers, 0, sizeof fibers);  // They are left where they wait.
            return line;
        }
        phase++;
        for (unsigned i = 0; i < parked; i++) resume(fibers[i]);
    }
}

// `shape` is the grid's three sizes and the block's three. The result is that of `run_block`.
int launch(void (*entry)(void **), const unsigned *shape, void **values) {
    kernel = entry, arguments = values;
    gridDim = {shape[0], shape[1], shape[2]}, blockDim = {shape[3], shape[4], shape[5]};
    count = blockDim.x * blockDim.y * blockDim.z;
    int broken = 0;
#ifdef _WIN32
    home.handle = ConvertThreadToFiber(0);
#endif
    for (Count i = 0; !broken && i < 1ULL * gridDim.x * gridDim.y * gridDim.z; i++) {
        blockIdx = position(i, gridDim);
        broken = run_block();
    }
#ifdef _WIN32
    ConvertFiberToThread();
#endif
    return broken;
}
}  // namespace simulator

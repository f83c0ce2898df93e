// Runs a grid on one CPU thread. It comes after the kernel's source.
// A CUDA thread runs until it ends or reaches __syncthreads(). There it keeps its own stack, a
// fiber, and the next thread starts. A kernel with no barrier needs only one fiber.

#ifdef _WIN32
#define EXPORT extern "C" __declspec(dllexport)
extern "C" {
void *ConvertThreadToFiber(void *), *CreateFiberEx(size_t, size_t, unsigned long, void (*)(void *), void *);
void SwitchToFiber(void *);
int ConvertFiberToThread();
}
#else
#define EXPORT extern "C" __attribute__((visibility("default")))
#include <setjmp.h>
#include <ucontext.h>
#endif

namespace simulator {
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
    context.uc_stack.ss_sp = __builtin_malloc(STACK_BYTES);
    context.uc_stack.ss_size = STACK_BYTES;
    makecontext(&context, begin, 0);
    setcontext(&context);
}
#endif

static Fiber home, fibers[1024], *running;  // A fiber's `line` is its barrier's, or 0.
static void (*kernel)(void **);
static void **arguments;
static unsigned started, count;
static bool backwards;

static dim3 position(unsigned long long i, const dim3 &size) {
    if (backwards) i = 1ULL * size.x * size.y * size.z - 1 - i;
    if (size.y == 1 && size.z == 1) return {unsigned(i), 0, 0};
    return {unsigned(i % size.x), unsigned(i / size.x % size.y), unsigned(i / size.x / size.y)};
}

static void work(void *) {
    for (;;) {
        while (started < count) {
            thread = position(started++, threads);
            kernel(arguments);
        }
        barrier(0);
    }
}

static void barrier(int line) {
    dim3 mine = thread;
    running->line = line;
    jump(*running, home);
    thread = mine;
}

static int resume(Fiber &fiber) {
    jump(home, *(running = &fiber));
    return fiber.line;
}

// Returns the line of a barrier that only some threads reached, or 0.
static int run_block() {
    unsigned parked = 0;
    int broken = 0;
    for (started = 0; started < count;)
        if (resume(fibers[parked])) parked++;
    for (;;) {
        unsigned together = 0;
        int line = 0;
        for (unsigned i = 0; i < parked; i++) {
            if (!line) line = fibers[i].line;
            together += fibers[i].line == line;
        }
        if (!line) return broken;
        if (together != count && !broken) broken = line;
        for (unsigned i = 0; i < parked; i++)
            if (fibers[i].line) resume(fibers[i]);
    }
}

// `shape` is the grid's three sizes, the block's three, and whether to take both from the end.
static int launch(void (*entry)(void **), const unsigned *shape, void **values) {
    kernel = entry, arguments = values, backwards = shape[6];
    blocks = {shape[0], shape[1], shape[2]}, threads = {shape[3], shape[4], shape[5]};
    count = threads.x * threads.y * threads.z;
    int broken = 0;
#ifdef _WIN32
    home.handle = ConvertThreadToFiber(0);
#endif
    for (unsigned long long i = 0; !broken && i < 1ULL * blocks.x * blocks.y * blocks.z; i++) {
        block = position(i, blocks);
        blocks_begun++;
        broken = run_block();
    }
#ifdef _WIN32
    ConvertFiberToThread();
#endif
    return broken;
}

// Calls a kernel with what `values` points to, taking one parameter's type at a time.
template <class... Rest> struct Caller {
    template <class F, class... Done> static void call(F f, void **, Done... done) { f(done...); }
};
template <class Next, class... Rest> struct Caller<Next, Rest...> {
    template <class F, class... Done> static void call(F f, void **values, Done... done) {
        Caller<Rest...>::call(f, values + 1, done..., *(Next *)*values);
    }
};
template <class... A> static void call(void (*f)(A...), void **values) { Caller<A...>::call(f, values); }

// Three characters a parameter: "*f4" is a float array, " i8" a long long, "*??" any array.
template <class T> struct Type { enum { form = ' ', kind = T(0.5) == T(0.25) ? 'i' : 'f', size = '0' + sizeof(T) }; };
template <class T> struct Type<T *> : Type<T> { enum { form = '*' }; };
template <class T> struct Type<const T> : Type<T> {};
template <> struct Type<void> { enum { kind = '?', size = '?' }; };
template <class... A> static const char *describe(void (*)(A...)) {
    static const char text[][3] = {{Type<A>::form, Type<A>::kind, Type<A>::size}..., {}};
    return text[0];
}
}  // namespace simulator

#define SIMULATE(name) \
    EXPORT const char *parameters_of_##name() { return simulator::describe(name); } \
    EXPORT int launch_of_##name(const unsigned *shape, void **values) { \
        return simulator::launch([](void **v) { simulator::call(name, v); }, shape, values); }

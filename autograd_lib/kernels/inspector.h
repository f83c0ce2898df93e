// A program that runs one kernel and watches all that it does. It comes after scheduler.h.
// The kernel is compiled with -fsanitize=thread, so it calls a __tsan function before each use of
// memory. Those are defined here, not by the sanitizer's own library. inspector.py talks to it.

#include <stdarg.h>
#include <stdio.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

extern "C" const char *parameters_of_kernel();
extern "C" int launch_of_kernel(const unsigned *shape, void **values);

namespace simulator {
enum Use { READ, WRITE, ATOMIC };
const int MANY = -1;
const long long SLACK = 1 << 14;  // Bytes on each side of an array, so that a kernel can run on.
const unsigned MOST_ARGUMENTS = 32;

// Who last used one element in one way. `phase` is 0 if nobody has.
struct Visit { Count phase; int block, thread; };
typedef Visit History[3];

struct Array { char *memory; long long bytes, item; History *histories; bool written; };
static Array arrays[MOST_ARGUMENTS], blockwide[sizeof shared / sizeof *shared];
static unsigned array_count;
alignas(4096) static struct { void *pointers[MOST_ARGUMENTS]; Count values[MOST_ARGUMENTS]; } passed;

static Count uses[3], *uses_by_thread, busiest, steps, most_steps = 1000;
static long long timed_block;
static long long furthest;
static char fault[400], printed[2000];

static void reply(bool with_arrays) {
    printf("{%s\"reads\": %llu, \"writes\": %llu, \"atomics\": %llu, \"busiest\": %llu, "
           "\"furthest\": %lld, \"printed\": %u, \"written\": [",
           fault, uses[READ], uses[WRITE], uses[ATOMIC], busiest, furthest, (unsigned)strlen(printed));
    for (unsigned i = 0; i < array_count; i++) printf("%s%d", i ? ", " : "", arrays[i].written);
    printf("]}\n%s", printed);
    for (unsigned i = 0; with_arrays && i < array_count; i++)
        if (arrays[i].written) fwrite(arrays[i].memory, 1, arrays[i].bytes, stdout);
    fflush(stdout);
}

// Keeps the first fault. `array` is a shared array's name, or else `argument` says which it is.
static void note(const char *kind, int line = 0, const char *array = "", int argument = -1,
                 long long index = 0, int use = 0, int other_use = 0, Visit other = {}) {
    if (*fault) return;
    snprintf(fault, sizeof fault,
             "\"fault\": [\"%s\", %d, \"%.60s\", %d, %lld, %d, %u, %u, %d, %d, %d], ", kind, line,
             array, argument, index, use, blockIdx.x, threadIdx.x, other_use, other.block, other.thread);
}

static void stop() { reply(false), _Exit(0); }

// Two uses clash if different threads make them, no barrier lies between, and they are not alike.
static void visit(Array &array, long long index, Use use, const char *name, int argument) {
    History &history = array.histories[index];
    int block = blockIdx.x, thread = threadIdx.x;
    for (int kind = READ; kind <= ATOMIC; kind++) {
        Visit &last = history[kind];
        bool by_other_block = !*name && last.phase && last.block != block;
        bool by_other_thread = last.phase == phase && last.thread != thread;
        if ((by_other_block || by_other_thread) && (kind != use || use == WRITE))
            note("race", 0, name, argument, index, use, kind, last), stop();
        if (kind == use) last = {phase, by_other_block ? MANY : block, by_other_thread ? MANY : thread};
    }
}

static bool within(const void *at, const void *start, size_t bytes) {
    return (size_t)at - (size_t)start < bytes;
}

static long long floor_divide(long long a, long long b) { return a / b - (a % b < 0); }

static void touch(const char *at, long long bytes, Use use) {
    if (atomic && use == READ) return;  // Its write follows.
    if (atomic) use = ATOMIC;
    for (unsigned i = 0; i < array_count; i++) {
        Array &array = arrays[i];
        if (!array.item || !within(at, array.memory - SLACK, array.bytes + 2 * SLACK - bytes)) continue;
        long long offset = at - array.memory, index = floor_divide(offset, array.item);
        if (offset < 0 || offset + bytes > array.bytes) {
            note("outside", 0, "", i, index, use);
            if (index > furthest) furthest = index;
            return;
        }
        array.written |= use != READ;
        uses[use]++;
        Count &mine = uses_by_thread[1ULL * blockIdx.x * blockDim.x + threadIdx.x];
        if (++mine > busiest) busiest = mine;
        return visit(array, index, use, "", i);
    }
    const Shared *near = 0;
    for (unsigned i = 0; i < shared_count; i++) {
        const Shared &each = shared[i];
        if (within(at, each.memory, each.bytes)) {
            Array &array = blockwide[i];
            if (array.bytes < (long long)each.bytes)
                array.histories = (History *)calloc(array.bytes = each.bytes, sizeof(History));
            return visit(array, (at - each.memory) / each.item, use, each.name, -1);
        }
        if (within(at, each.memory - 1024, each.bytes + 3072)) near = &each;
    }
    if (within(at, __builtin_frame_address(0), STACK_BYTES)) return;
    const dim3 *indices[] = {&threadIdx, &blockIdx, &blockDim, &gridDim};
    for (const dim3 *index : indices)
        if (use == READ && within(at, index, sizeof *index)) return;
    if (use == READ && within(at, &passed, sizeof passed)) return;
    if (near) note("outside", 0, near->name, -1, floor_divide(at - near->memory, near->item), use);
    note("wild", 0, "", -1, 0, use), stop();
}

// A block's loop rounds and calls are counted and not timed, so that a busy machine changes nothing.
bool out_of_time(int line) {
    if (timed_block != blockIdx.x) timed_block = blockIdx.x, steps = 0;
    if (++steps > most_steps) note("endless", line), stop();
    return false;
}

static Count receive() {
    Count number;
    if (!fread(&number, sizeof number, 1, stdin)) _Exit(0);
    return number;
}

static void serve_one_launch() {
    unsigned shape[] = {(unsigned)receive(), 1, 1, (unsigned)receive(), 1, 1};
    most_steps = receive(), array_count = receive();
    for (unsigned i = 0; i < array_count; i++) {
        long long item = receive(), bytes = receive();  // A scalar has an `item` of 0.
        passed.pointers[i] = &passed.values[i];
        char *memory = item ? (char *)calloc(bytes + 2 * SLACK, 1) + SLACK : (char *)&passed.values[i];
        arrays[i] = {memory, bytes, item, item ? (History *)calloc(bytes / item, sizeof(History)) : 0};
        if (item) passed.values[i] = (size_t)memory;
        if (fread(memory, 1, bytes, stdin) != (size_t)bytes) _Exit(0);
    }
    uses_by_thread = (Count *)calloc(1ULL * shape[0] * shape[3], sizeof(Count));
    uses[READ] = uses[WRITE] = uses[ATOMIC] = busiest = steps = furthest = *printed = 0;
    if (int line = launch_of_kernel(shape, passed.pointers)) note("barrier", line);
    if (*fault) stop();
    reply(true);
    free(uses_by_thread);
    for (unsigned i = 0; i < array_count; i++)
        if (arrays[i].item) free(arrays[i].memory - SLACK), free(arrays[i].histories);
}
}  // namespace simulator

using namespace simulator;

extern "C" {
#define HOOKS(size) \
    void __tsan_read##size(const char *at) { touch(at, size, READ); } \
    void __tsan_write##size(const char *at) { touch(at, size, WRITE); } \
    void __tsan_unaligned_read##size(const char *at) { touch(at, size, READ); } \
    void __tsan_unaligned_write##size(const char *at) { touch(at, size, WRITE); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
void __tsan_read_range(const char *at, size_t size) { touch(at, size, READ); }
void __tsan_write_range(const char *at, size_t size) { touch(at, size, WRITE); }
void *__tsan_memcpy(void *to, const void *from, size_t size) { return memcpy(to, from, size); }
void *__tsan_memmove(void *to, const void *from, size_t size) { return memmove(to, from, size); }
void *__tsan_memset(void *to, int byte, size_t size) { return memset(to, byte, size); }
void __tsan_init() {}
void __tsan_func_entry(void *) { out_of_time(0); }
void __tsan_func_exit() {}

int inspected_printf(const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t used = strlen(printed);
    int length = vsnprintf(printed + used, sizeof printed - used, format, values);
    va_end(values);
    return length;
}
}

int main() {
#ifdef _WIN32
    _setmode(0, _O_BINARY), _setmode(1, _O_BINARY);
#endif
    printf("%s\n", parameters_of_kernel());
    fflush(stdout);
    for (;;) serve_one_launch();
}

// What CUDA gives a kernel, for a host C++ compiler. It comes before the kernel's source.
// It includes nothing: NVRTC has no standard headers either, and the build stays quick.

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
// Blocks run one after another, so one copy serves them all. The gaps show a step past an end.
#define __shared__ static __attribute__((aligned(4096)))
#define __syncthreads() simulator::barrier(__LINE__)

typedef __SIZE_TYPE__ size_t;
struct dim3 { unsigned x, y, z; };
extern "C" const dim3 threadIdx, blockIdx, blockDim, gridDim;
const int warpSize = 32;

namespace simulator {  // See scheduler.h.
void barrier(int line), share(const char *name, const volatile void *memory, size_t bytes, size_t item);
void set_atomic(bool);
int launch(void (*kernel)(void **), const unsigned *shape, void **values);
struct Atomic { Atomic() { set_atomic(true); } ~Atomic() { set_atomic(false); } };
template <class T> struct Item { enum { size = sizeof(T) }; };
template <class T, size_t n> struct Item<T[n]> : Item<T> {};
}
#define SHARE(name) simulator::share(#name, &name, sizeof name, simulator::Item<decltype(name)>::size);

// Only one thread runs at a time, so these need no lock.
#define ATOMIC(T, name, next) \
    static inline T name(T *at, T value) { simulator::Atomic _; T old = *at; *at = next; return old; }
#define INTEGER_ATOMICS(T) \
    ATOMIC(T, atomicAdd, old + value) ATOMIC(T, atomicExch, value) \
    ATOMIC(T, atomicMax, old > value ? old : value) ATOMIC(T, atomicMin, old < value ? old : value) \
    static inline T atomicCAS(T *at, T expected, T value) { \
        simulator::Atomic _; T old = *at; if (old == expected) *at = value; return old; }
INTEGER_ATOMICS(int) INTEGER_ATOMICS(unsigned) INTEGER_ATOMICS(unsigned long long)
ATOMIC(float, atomicAdd, old + value) ATOMIC(double, atomicAdd, old + value)
ATOMIC(float, atomicExch, value)
static inline void __threadfence() {}

// Each function has three forms: exp(double), exp(float) and expf(float). The overloads are CUDA's
// and no more, so a call that NVRTC finds ambiguous, such as pow(1.0f, 0.5), fails here too.
#define UNARY(name) \
    extern "C" { double name(double); float name##f(float); } \
    static inline float name(float x) { return name##f(x); }
#define BINARY(name) \
    extern "C" { double name(double, double); float name##f(float, float); } \
    static inline float name(float x, float y) { return name##f(x, y); }
UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sqrt) UNARY(cbrt) UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(erf) UNARY(erfc) UNARY(fabs)
UNARY(floor) UNARY(ceil) UNARY(round) UNARY(rint) UNARY(trunc)
BINARY(pow) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(atan2) BINARY(hypot) BINARY(copysign)
extern "C" { double fma(double, double, double); float fmaf(float, float, float); }
static inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
static inline float pow(float x, int y) { return powf(x, y); }
static inline double pow(double x, int y) { return pow(x, (double)y); }

// Some C libraries have these and some do not, so ours keep out of their way.
#define DERIVED(name, formula) \
    namespace simulator { namespace maths { \
    static inline double name(double x) { return formula; } \
    static inline float name(float x) { return name((double)x); } \
    static inline float name##f(float x) { return name(x); } } }
DERIVED(rsqrt, 1 / sqrt(x))
DERIVED(sinpi, sin(3.141592653589793 * x)) DERIVED(cospi, cos(3.141592653589793 * x))
using namespace simulator::maths;
#define __expf expf
#define __logf logf

#define FLOATING(T) \
    static inline bool isnan(T x) { return __builtin_isnan(x); } \
    static inline bool isinf(T x) { return __builtin_isinf(x); } \
    static inline bool isfinite(T x) { return __builtin_isfinite(x); } \
    static inline T abs(T x) { return fabs(x); }
FLOATING(float) FLOATING(double)
extern "C" { int abs(int); int printf(const char *, ...); }
static inline long long abs(long long x) { return x < 0 ? -x : x; }
#define EXTREMES(T, A, B) \
    static inline T max(A a, B b) { return b != b || (T)a > (T)b ? (T)a : (T)b; } \
    static inline T min(A a, B b) { return b != b || (T)a < (T)b ? (T)a : (T)b; }
#define PAIRS(T, Wider) \
    EXTREMES(T, T, T) EXTREMES(Wider, Wider, Wider) EXTREMES(Wider, T, Wider) EXTREMES(Wider, Wider, T)
PAIRS(int, unsigned) PAIRS(long, unsigned long) PAIRS(long long, unsigned long long) PAIRS(float, double)

#define REINTERPRET(name, From, To) \
    static inline To name(From x) { To y; __builtin_memcpy(&y, &x, sizeof y); return y; }
REINTERPRET(__float_as_int, float, int) REINTERPRET(__int_as_float, int, float)
REINTERPRET(__float_as_uint, float, unsigned) REINTERPRET(__uint_as_float, unsigned, float)
REINTERPRET(__double_as_longlong, double, long long)
REINTERPRET(__longlong_as_double, long long, double)
static inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
template <class T> static inline T __ldg(const T *at) { return *at; }

namespace simulator {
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


#ifdef _WIN32
#define EXPORT extern "C" __declspec(dllexport)
#else
#define EXPORT extern "C" __attribute__((visibility("default")))
#endif
#define SIMULATE(kernel, name) \
    EXPORT const char *parameters_of_##name() { return simulator::describe(kernel); } \
    EXPORT int launch_of_##name(const unsigned *shape, void **values) { \
        return simulator::launch([](void **v) { simulator::call(kernel, v); }, shape, values); }

#ifdef INSPECTED  // See inspector.h.
namespace simulator { bool out_of_time(int line); }
#define for(...) for (__VA_ARGS__) if (simulator::out_of_time(__LINE__)) {} else
#define while(...) while (!simulator::out_of_time(__LINE__) && (__VA_ARGS__))
#define goto if (simulator::out_of_time(__LINE__)) {} else goto
extern "C" int inspected_printf(const char *, ...);
#define printf inspected_printf
#endif

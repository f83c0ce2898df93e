// What CUDA gives a kernel, for a host C++ compiler. It comes before the kernel's source.
// It includes nothing: NVRTC has no standard headers either, and the build stays quick.

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static  // Blocks run one after another, so one copy serves them all.
#define __syncthreads() simulator::barrier(__LINE__)

typedef __SIZE_TYPE__ size_t;
struct dim3 { unsigned x, y, z; };

namespace simulator {
static dim3 thread, block, threads, blocks;
static unsigned long long blocks_begun;
static void barrier(int line);

// A GPU does not clear shared memory. Fill it with NaN for each block, so that relying on it shows.
static void spoil(unsigned long long &last, const volatile void *memory, size_t size) {
    if (last != blocks_begun) __builtin_memset((void *)memory, 0xff, size);
    last = blocks_begun;
}
}  // namespace simulator

static const dim3 &threadIdx = simulator::thread, &blockIdx = simulator::block;
static const dim3 &blockDim = simulator::threads, &gridDim = simulator::blocks;

// Only one thread runs at a time, so these need no lock.
#define ATOMIC(T, name, next) \
    static inline T name(T *at, T value) { T old = *at; *at = next; return old; }
#define INTEGER_ATOMICS(T) \
    ATOMIC(T, atomicAdd, old + value) ATOMIC(T, atomicExch, value) \
    ATOMIC(T, atomicMax, old > value ? old : value) ATOMIC(T, atomicMin, old < value ? old : value) \
    static inline T atomicCAS(T *at, T expected, T value) { \
        T old = *at; if (old == expected) *at = value; return old; }
INTEGER_ATOMICS(int) INTEGER_ATOMICS(unsigned) INTEGER_ATOMICS(unsigned long long)
ATOMIC(float, atomicAdd, old + value) ATOMIC(double, atomicAdd, old + value)
ATOMIC(float, atomicExch, value)
static inline void __threadfence() {}

// Each function has three forms: exp(double), exp(float) and expf(float).
#define UNARY(name) \
    extern "C" { double name(double); float name##f(float); } \
    static inline float name(float x) { return name##f(x); }
#define BINARY(name) \
    extern "C" { double name(double, double); float name##f(float, float); } \
    static inline float name(float x, float y) { return name##f(x, y); } \
    static inline double name(float x, double y) { return name((double)x, y); } \
    static inline double name(double x, float y) { return name(x, (double)y); }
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
#define EXTREME(name, sign) \
    template <class A, class B> static inline auto name(A a, B b) -> decltype(a + b) { \
        return b != b || a sign b ? a : b; }
EXTREME(max, >) EXTREME(min, <)

#define REINTERPRET(name, From, To) \
    static inline To name(From x) { To y; __builtin_memcpy(&y, &x, sizeof y); return y; }
REINTERPRET(__float_as_int, float, int) REINTERPRET(__int_as_float, int, float)
REINTERPRET(__float_as_uint, float, unsigned) REINTERPRET(__uint_as_float, unsigned, float)
REINTERPRET(__double_as_longlong, double, long long)
REINTERPRET(__longlong_as_double, long long, double)
static inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
template <class T> static inline T __ldg(const T *at) { return *at; }

// What the library's kernels share. `real` is float or double.

typedef long long count_t;

#define KERNEL extern "C" __global__ void

// Begins a kernel that has one thread for each of n elements.
#define ELEMENT(i, n)                                           \
    count_t i = (count_t)blockIdx.x * blockDim.x + threadIdx.x; \
    if (i >= n) return

// Shares out n elements among the threads of one block.
#define IN_BLOCK(i, n) for (count_t i = threadIdx.x; i < n; i += blockDim.x)

// Gives every thread of a block the sum, or the largest, of their values.
// The block's size is a power of two, and at most 256.
__device__ inline real across_block(real value, bool largest = false) {
    __shared__ real values[256];
    __syncthreads();  // An earlier result may still be unread.
    values[threadIdx.x] = value;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half) {
            real a = values[threadIdx.x], b = values[threadIdx.x + half];
            values[threadIdx.x] = largest ? fmax(a, b) : a + b;
        }
        __syncthreads();
    }
    return values[0];
}

// Leaves a note for the host, which ranges.py reads.
__device__ inline void note_outside(count_t* note, count_t kind, count_t index, count_t size) {
    note[0] = kind;
    note[1] = index;
    note[2] = size;
}

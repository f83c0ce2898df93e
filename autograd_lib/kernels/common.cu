// What the library's kernels share. `real` is float or double.

typedef long long count_t;

#define KERNEL extern "C" __global__ void

// Begins a kernel that has one thread for each of n elements.
#define ELEMENT(i, n)                                           \
    count_t i = (count_t)blockIdx.x * blockDim.x + threadIdx.x; \
    if (i >= n) return

// Shares out n elements among the threads of one block.
#define IN_BLOCK(i, n) for (count_t i = threadIdx.x; i < n; i += blockDim.x)

// The sum, or the largest, of every `step`th of n values.
__device__ inline real combined(const real* values, unsigned n, unsigned step, bool largest) {
    real result = values[0];
    for (unsigned i = step; i < n; i += step) {
        result = largest ? fmax(result, values[i]) : result + values[i];
    }
    return result;
}

// Gives every thread of a block the sum, or the largest, of their values. Sixteen threads each
// combine a sixteenth. The block's size is a multiple of 32, and at most 256.
__device__ inline real across_block(real value, bool largest = false) {
    __shared__ real values[256], parts[16];
    values[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x < 16) {
        parts[threadIdx.x] = combined(values + threadIdx.x, blockDim.x, 16, largest);
    }
    __syncthreads();
    return combined(parts, 16, 1, largest);
}

// Leaves a note for the host, which ranges.py reads.
__device__ inline void note_outside(count_t* note, count_t kind, count_t index, count_t size) {
    note[0] = kind;
    note[1] = index;
    note[2] = size;
}

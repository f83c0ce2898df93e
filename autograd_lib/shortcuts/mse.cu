// Each block adds up its part of the squared errors, divided by `divisor`.
KERNEL squared_errors(
    count_t n, const real* x, const real* target, real* errors, real* parts, real divisor
) {
    real total = 0;
    count_t stride = (count_t)gridDim.x * blockDim.x;
    for (count_t i = (count_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
        real error = errors[i] = x[i] - target[i];
        total += error * error;
    }
    total = across_block(total);
    if (threadIdx.x == 0) parts[blockIdx.x] = total / divisor;
}

KERNEL scaled_errors(count_t n, const real* errors, const real* grad, real factor, real* out) {
    ELEMENT(i, n);
    out[i] = errors[i] * (*grad * factor);
}

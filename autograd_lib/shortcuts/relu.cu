KERNEL relu_gradient(count_t n, const real* grad, const real* result, real* out) {
    ELEMENT(i, n);
    out[i] = result[i] <= 0 ? 0 : grad[i];
}
